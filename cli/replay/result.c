#include "cli/replay/result.h"

#include <math.h>
#include <stdlib.h>

#include "cli/recording/progress.h"
#include "cli/run/live.h"
#include "coordinator/incidents/incidents.h"
#include "daemon/geometry/geometry.h"

enum {
    WORST_SEARCH_EPOCHS = 50,
};

typedef struct {
    Player *player;
    Progress progress;
} Performance;

static void sample_node(void *context, uint32_t node, int64_t row, Reading *readings)
{
    Player *player = ((Performance *)context)->player;
    const FleetNode *host = &player->fleet->nodes[node];
    for (uint32_t i = 0; i < host->input_count; i++)
        readings[i] = player_next(player, host->inputs[i], row);
}

static void show_progress(void *context, int64_t row)
{
    progress_show(&((Performance *)context)->progress, row);
}

static void add_neighbor(const Player *player, const FleetMonitor *monitor, uint32_t neighbor, int64_t row,
                         Evidence *evidence)
{
    for (uint32_t q = 0; q < monitor->quantity_count; q++) {
        double value = player_peek(player, monitor->members[neighbor].inputs[q], row).value;
        evidence->low[q] = evidence->compared ? fmin(evidence->low[q], value) : value;
        evidence->high[q] = evidence->compared ? fmax(evidence->high[q], value) : value;
    }
    evidence->compared++;
}

/* The coordinator of a running fleet knows only what was announced. Here all readings are at hand. */
static void evidence_at(const Player *player, uint32_t index, Epoch epoch, Evidence *evidence)
{
    const FleetSubject *subject = &player->fleet->subjects[index];
    const FleetMonitor *monitor = &player->fleet->monitors[subject->monitor];
    const FleetMember *member = &monitor->members[subject->member];
    int64_t row = later(0, earlier(epoch - player->first_epoch, player->epoch_count - 1));
    double own[MAX_DIMENSIONS], other[MAX_DIMENSIONS];
    evidence->epoch = player->first_epoch + row;
    evidence->has_values = player_vector(player, monitor, subject->member, row, own);
    if (!evidence->has_values)
        return;
    for (uint32_t q = 0; q < monitor->quantity_count; q++)
        evidence->values[q] = player_peek(player, member->inputs[q], row).value;
    Geometry geometry = geometry_of(monitor);
    const uint32_t *neighbors = monitor->pairs ? &subject->peer : member->neighbors;
    for (uint32_t i = 0; i < (monitor->pairs ? 1 : member->neighbor_count); i++)
        if (player_vector(player, monitor, neighbors[i], row, other)) {
            add_neighbor(player, monitor, neighbors[i], row, evidence);
            evidence->similar = (uint16_t)(evidence->similar + geometry_similar(&geometry, own, other));
        }
}

static void find_evidence(void *context, uint32_t subject, Epoch epoch, Evidence *evidence)
{
    evidence_at(context, subject, epoch, evidence);
}

static double excess_of(const Evidence *evidence)
{
    return fabs(evidence->values[0] - (evidence->low[0] + evidence->high[0]) / 2);
}

Evidence result_worst_evidence(const Result *result, const Incident *incident)
{
    int64_t epoch_ms = result->plan->fleet->epoch_ms;
    Epoch first = incident->since_ms / epoch_ms,
          last = result_incident_end_ms(result, incident) / epoch_ms - 1;
    Evidence worst = incident->evidence;
    for (Epoch epoch = last; epoch >= first; epoch -= (last - first) / WORST_SEARCH_EPOCHS + 1) {
        if (timeline_at(&result->outcome.timelines[incident->subject], epoch)->state != STATE_DISAGREES)
            continue;
        Evidence evidence = {0};
        evidence_at(&result->plan->player, incident->subject, epoch, &evidence);
        worst = evidence.compared && excess_of(&evidence) > excess_of(&worst) ? evidence : worst;
    }
    return worst;
}

static uint32_t first_verdict_run(const Result *result, uint32_t subject)
{
    const Fleet *fleet = result->plan->fleet;
    const Timeline *timeline = &result->outcome.timelines[subject];
    Epoch first =
        result->plan->player.first_epoch + fleet->monitors[fleet->subjects[subject].monitor].window - 1;
    uint32_t run = 0;
    while (run < timeline->count && timeline_run_last(timeline, run) < first)
        run++;
    return run;
}

static void count_verdicts(Result *result, uint32_t subject)
{
    const Timeline *timeline = &result->outcome.timelines[subject];
    uint32_t first_verdict = first_verdict_run(result, subject);
    for (uint32_t r = 0; r < timeline->count && timeline->runs[r].first <= result->last_epoch; r++) {
        const Run *run = &timeline->runs[r];
        Epoch first = later(run->first, result->plan->player.first_epoch);
        Epoch last = earlier(timeline_run_last(timeline, r), result->last_epoch);
        result->in_state[run->verdict.state] += (uint64_t)later(0, last - first + 1);
        result->changes += r > first_verdict && run->verdict.state != run[-1].verdict.state;
    }
}

bool result_run(Result *result, Plan *plan, const Request *request, Error *error)
{
    Player *player = &plan->player;
    *result = (Result){.plan = plan, .last_epoch = player->first_epoch + player->epoch_count - 1};
    Performance performance = {player, progress_start("Replaying", player->epoch_count)};
    RunJob job = {
        .fleet = plan->fleet,
        .first_epoch = player->first_epoch,
        .epoch_count = player->epoch_count,
        .faults = request->faults,
        .context = &performance,
        .sample = sample_node,
        .progress = show_progress,
    };
    player_rewind(player);
    bool ran = !request->live || run_live(&job, &result->outcome, error);
    if (!request->live)
        run_simulated(&job, &result->outcome);
    progress_end(&performance.progress);
    if (!ran)
        return false;
    IncidentHooks hooks = {.context = player, .evidence = find_evidence};
    result->incidents = incidents_of_timelines(plan->fleet, result->outcome.timelines, result->last_epoch,
                                               &hooks, &result->incident_count);
    for (uint32_t subject = 0; subject < plan->fleet->subject_count; subject++)
        count_verdicts(result, subject);
    const Traffic *traffic = &result->outcome.traffic;
    result->datagrams_to_send_all = plan->fleet->sensor_count * (uint64_t)player->epoch_count;
    result->ip_bytes = traffic_bytes(traffic) + IP_HEADER_BYTES * traffic_datagrams(traffic);
    return true;
}

void result_free(Result *result)
{
    run_outcome_free(&result->outcome);
    free(result->incidents);
}

int64_t result_incident_end_ms(const Result *result, const Incident *incident)
{
    return incident_open(incident) ? (result->last_epoch + 1) * result->plan->fleet->epoch_ms
                                   : incident->until_ms;
}

double result_timely_share(const Result *result)
{
    double verdicts = (double)result->plan->fleet->subject_count * (double)result->plan->player.epoch_count;
    return 1 - (double)result->outcome.late_verdicts / verdicts;
}
