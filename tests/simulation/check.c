/* Holds a trial's confirmed verdicts against the oracle. */
#include <check.h>
#include <inttypes.h>

#include "common/base/memory.h"
#include "tests/simulation/oracle.h"
#include "tests/simulation/trial.h"

typedef struct {
    uint32_t similar, dissimilar;
} Votes;

static State by_definition(uint32_t needed, uint32_t similar, uint32_t dissimilar)
{
    return similar >= needed                ? STATE_AGREES
           : similar + dissimilar >= needed ? STATE_DISAGREES
                                            : STATE_UNJUDGED;
}

static bool shown_without_node(const Verdict *verdict)
{
    return verdict->state == STATE_UNREACHABLE || verdict->reason == REASON_NO_RECORD;
}

/* Whether `state` is right. In an excused epoch, a neighbor that the timeline shows as unreachable may or
 * may not have been counted: it can have vouched to its neighbors for more than to the coordinator. */
static bool outlier_right(const Trial *trial, const FleetMonitor *monitor, uint32_t m, const Truth *truths,
                          int64_t row, State state)
{
    const FleetMember *member = &monitor->members[m];
    Votes sure = {0}, doubtful = {0};
    for (uint32_t i = 0; i < member->neighbor_count; i++) {
        uint32_t other = member->neighbors[i];
        if (truths[other].state != STATE_AGREES)
            continue;
        bool lost = trial->excused[row] &&
                    shown_without_node(trial_verdict(trial, monitor->members[other].first_subject, row));
        Votes *votes = lost ? &doubtful : &sure;
        ++*(oracle_similar(monitor, &truths[m], &truths[other]) ? &votes->similar : &votes->dissimilar);
    }
    for (uint32_t similar = 0; similar <= doubtful.similar; similar++)
        for (uint32_t dissimilar = 0; dissimilar <= doubtful.dissimilar; dissimilar++)
            if (state ==
                by_definition(member->min_support, sure.similar + similar, sure.dissimilar + dissimilar))
                return true;
    return false;
}

static bool right(const Trial *trial, uint32_t subject, const Truth *truths, int64_t row,
                  const Verdict *verdict)
{
    const FleetSubject *about = &trial->world.fleet->subjects[subject];
    const FleetMonitor *monitor = &trial->world.fleet->monitors[about->monitor];
    const Truth *own = &truths[about->member];
    bool may_be_lost =
        trial->ended[fleet_member_sensor(trial->world.fleet, about->monitor, about->member)->node];
    if (trial->excused[row] &&
        (verdict->state == STATE_UNKNOWN || (verdict->state == STATE_UNREACHABLE && may_be_lost)))
        return true;
    if (monitor->pairs && (own->state != STATE_AGREES || truths[about->peer].state != STATE_AGREES))
        return verdict->state == STATE_UNKNOWN;
    if (monitor->pairs)
        return verdict->state ==
               (oracle_similar(monitor, own, &truths[about->peer]) ? STATE_AGREES : STATE_DISAGREES);
    if (own->state == STATE_UNREACHABLE)
        return shown_without_node(verdict);
    if (own->state != STATE_AGREES)
        return verdict->state == own->state;
    return outlier_right(trial, monitor, about->member, truths, row, (State)verdict->state);
}

static void check_epoch(const Trial *trial, uint32_t index, int64_t row, Truth *truths)
{
    const Fleet *fleet = trial->world.fleet;
    const FleetMonitor *monitor = &fleet->monitors[index];
    for (uint32_t m = 0; m < monitor->member_count; m++) {
        Epoch boot = trial->boots[row * TRIAL_PARTIES + fleet_member_sensor(fleet, index, m)->node];
        oracle_truth(&trial->world, monitor, m, boot, trial->world.first + row, &truths[m]);
    }
    for (uint32_t subject = monitor->first_subject; subject < monitor->first_subject + monitor->subject_count;
         subject++) {
        const Verdict *verdict = trial_verdict(trial, subject, row);
        if (verdict->certainty == CERTAINTY_CONFIRMED && !right(trial, subject, truths, row, verdict))
            ck_abort_msg(
                "%s: subject %u (node %u) in row %" PRId64 " is wrongly confirmed as %s (%s)", trial->label,
                subject, fleet_member_sensor(fleet, index, fleet->subjects[subject].member)->node, row,
                state_name((State)verdict->state, monitor->pairs), reason_name((Reason)verdict->reason));
    }
}

void trial_check(const Trial *trial)
{
    const Fleet *fleet = trial->world.fleet;
    Truth *truths = memory_new(fleet->sensor_count, sizeof *truths);
    for (uint32_t monitor = 0; monitor < fleet->monitor_count; monitor++)
        for (int64_t row = 0; row < trial->world.epochs; row++)
            check_epoch(trial, monitor, row, truths);
    free(truths);
}
