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
    Epoch epoch;       /* of `readings` */
    Reading *readings; /* each node's in turn */
    uint32_t *starts;  /* where each node's begin, and where the last end */
} Replay;

/* All nodes' readings are fetched in one go: in a large fleet that waits far less for memory. */
static void sample(void *context, uint32_t node, Epoch epoch, Reading *readings)
{
    Replay *replay = context;
    const RunJob *job = replay->job;
    for (uint32_t i = 0; epoch != replay->epoch && i < job->fleet->node_count; i++)
        job->sample(job->context, i, epoch - job->first_epoch, replay->readings + replay->starts[i]);
    replay->epoch = epoch;
    for (uint32_t i = replay->starts[node]; i < replay->starts[node + 1]; i++)
        *readings++ = replay->readings[i];
}

static void changed(void *context, const Change *change)
{
    Replay *replay = context;
    timeliness_note(&replay->timeliness, replay->job, change, network_now(testbed_network(replay->testbed)));
}

void run_simulated(const RunJob *job, RunOutcome *outcome)
{
    const Fleet *fleet = job->fleet;
    Replay replay = {job, .readings = memory_new(fleet->input_count, sizeof(Reading)),
                     .starts = memory_new(fleet->node_count + 1, sizeof(uint32_t))};
    for (uint32_t node = 0; node < fleet->node_count; node++)
        replay.starts[node + 1] = replay.starts[node] + fleet->nodes[node].input_count;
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
    free(replay.readings);
    free(replay.starts);
    timeliness_conclude(&replay.timeliness, job, outcome);
}

void run_outcome_free(RunOutcome *outcome)
{
    for (uint32_t i = 0; i < outcome->timeline_count; i++)
        timeline_free(&outcome->timelines[i]);
    free(outcome->timelines);
    *outcome = (RunOutcome){0};
}
