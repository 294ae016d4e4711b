#include "cli/simulation/run.h"

#include "cli/simulation/cluster.h"
#include "cli/simulation/timeliness.h"
#include "common/base/memory.h"

enum {
    PROGRESS_STEPS = 200,
};

typedef struct {
    const RunJob *job;
    Cluster *cluster;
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
    timeliness_note(&replay->timeliness, replay->job, change, network_now(cluster_network(replay->cluster)));
}

void run_simulated(const RunJob *job, RunOutcome *outcome)
{
    const Fleet *fleet = job->fleet;
    Replay replay = {job};
    Cluster *cluster = replay.cluster =
        cluster_new(fleet, &job->faults, (job->first_epoch - 1) * fleet->epoch_ms,
                    job->first_epoch + job->epoch_count - 1, &(ClusterHooks){&replay, sample, changed});
    cluster_start(cluster, PARTY_COORDINATOR, 0);
    for (uint32_t node = 0; node < fleet->node_count; node++)
        cluster_start(cluster, node, 0);
    for (int64_t row = 0; job->progress && row < job->epoch_count;
         row += 1 + job->epoch_count / PROGRESS_STEPS) {
        cluster_run(cluster, (job->first_epoch + row) * fleet->epoch_ms);
        job->progress(job->context, row);
    }
    cluster_finish(cluster);

    *outcome = (RunOutcome){memory_new(fleet->subject_count, sizeof(Timeline)), fleet->subject_count,
                            cluster_traffic(cluster)};
    for (uint32_t i = 0; i < fleet->subject_count; i++) {
        Timeline *stored = &cluster_timelines(cluster)[i];
        timeline_trim(stored, job->first_epoch);
        outcome->timelines[i] = *stored;
        *stored = (Timeline){0};
    }
    cluster_free(cluster);
    timeliness_conclude(&replay.timeliness, job, outcome);
}

void run_outcome_free(RunOutcome *outcome)
{
    for (uint32_t i = 0; i < outcome->timeline_count; i++)
        timeline_free(&outcome->timelines[i]);
    free(outcome->timelines);
    *outcome = (RunOutcome){0};
}
