#include "cli/simulation/run.h"

#include "cli/simulation/testbed.h"
#include "cli/simulation/timeliness.h"
#include "common/base/memory.h"

enum {
    PROGRESS_STEPS = 200,
};

typedef struct {
    const RunJob *job;
    Testbed *testbed;
    Timeliness timeliness;
} Replay;

static void sample(void *context, uint32_t node, Epoch epoch, Reading *readings)
{
    const RunJob *job = ((const Replay *)context)->job;
    job->sample(job->context, node, epoch - job->first_epoch, readings);
}

static void changed(void *context, const Change *change)
{
    Replay *replay = context;
    timeliness_note(&replay->timeliness, replay->job, change, network_now(testbed_network(replay->testbed)));
}

void run_simulated(const RunJob *job, RunOutcome *outcome)
{
    const Fleet *fleet = job->fleet;
    Replay replay = {job};
    Testbed *testbed = replay.testbed =
        testbed_new(fleet, &job->faults, (job->first_epoch - 1) * fleet->epoch_ms,
                    job->first_epoch + job->epoch_count - 1, &(TestbedHooks){&replay, sample, changed});
    testbed_start(testbed, PARTY_COORDINATOR, 0);
    for (uint32_t node = 0; node < fleet->node_count; node++)
        testbed_start(testbed, node, 0);
    for (int64_t row = 0; job->progress && row < job->epoch_count;
         row += 1 + job->epoch_count / PROGRESS_STEPS) {
        testbed_run(testbed, (job->first_epoch + row) * fleet->epoch_ms);
        job->progress(job->context, row);
    }
    testbed_finish(testbed);

    *outcome = (RunOutcome){memory_new(fleet->subject_count, sizeof(Timeline)), fleet->subject_count,
                            testbed_traffic(testbed)};
    for (uint32_t i = 0; i < fleet->subject_count; i++) {
        Timeline *stored = &testbed_timelines(testbed)[i];
        timeline_trim(stored, job->first_epoch);
        outcome->timelines[i] = *stored;
        *stored = (Timeline){0};
    }
    testbed_free(testbed);
    timeliness_conclude(&replay.timeliness, job, outcome);
}

void run_outcome_free(RunOutcome *outcome)
{
    for (uint32_t i = 0; i < outcome->timeline_count; i++)
        timeline_free(&outcome->timelines[i]);
    free(outcome->timelines);
    *outcome = (RunOutcome){0};
}
