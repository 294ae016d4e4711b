#include "coordinator/core/resolution.h"

/* A verdict, and the last epoch for which it is sure to be the same. */
typedef struct {
    Verdict verdict;
    Epoch last;
} Stretch;

static Verdict no_vote(const Coordinator *coordinator, uint32_t subject, Reason reason)
{
    bool pair = coordinator->fleet->subjects[subject].peer != FLEET_NONE;
    return (Verdict){pair ? STATE_UNKNOWN : (uint8_t)reason_state(reason), (uint8_t)reason};
}

/* Why silence from this node does not mean "no change" in this epoch; REASON_NONE if it does. */
static Reason distrust(const Coordinator *coordinator, uint32_t subject, Epoch epoch, Stretch *stretch)
{
    const Author *author = &coordinator->authors[subject_node(coordinator->fleet, subject)];
    if (author->reach == REACH_WRONG_CLOCK && epoch >= author->misdated)
        return REASON_WRONG_CLOCK;
    if (author->reach == REACH_WRONG_CLOCK)
        stretch->last = earlier(stretch->last, author->misdated - 1);
    if (epoch > author->last)
        return REASON_STOPPED;
    stretch->last = earlier(stretch->last, author->last);

    /* Of the time before the coordinator, a node that it has not met may yet tell, or never have run. */
    Epoch start = coordinator->endpoint.first_epoch;
    if (epoch < start && (stretch->verdict.reason == REASON_NO_RECORD || author->reach == REACH_AWAITED)) {
        stretch->last = earlier(stretch->last, start - 1);
        return REASON_NONE;
    }
    if (author->reach == REACH_AWAITED)
        return coordinator->roll_calls > 1 && stretch->verdict.state != STATE_UNREACHABLE ? REASON_NO_RECORD
                                                                                          : REASON_NONE;
    if (author->reach == REACH_SILENT || author->reach == REACH_WRONG_CLOCK || author->gone)
        return stretch->verdict.reason == REASON_STOPPED ? REASON_STOPPED : REASON_SILENT;
    return REASON_NONE;
}

/* What the node reported, unless it had not vouched for that and cannot be relied on now. */
static Stretch believed(const Coordinator *coordinator, uint32_t subject, Epoch epoch)
{
    const Timeline *reported = &coordinator->records[subject].reported;
    if (epoch < reported->runs[0].first)
        return (Stretch){{STATE_UNKNOWN, REASON_HISTORY_GAP, CERTAINTY_CONFIRMED},
                         reported->runs[0].first - 1};
    uint32_t run = timeline_find(reported, epoch);
    Stretch stretch = {reported->runs[run].verdict, timeline_run_last(reported, run)};
    Reason reason = stretch.verdict.certainty == CERTAINTY_PROVISIONAL
                        ? distrust(coordinator, subject, epoch, &stretch)
                        : REASON_NONE;
    if (reason)
        stretch.verdict = no_vote(coordinator, subject, reason);
    return stretch;
}

/* Having no record shows that a node was not running only if the coordinator was listening. */
static bool may_have_vote(const Coordinator *coordinator, Epoch epoch, Stretch *stretch)
{
    const Verdict *verdict = &stretch->verdict;
    Epoch start = coordinator->endpoint.first_epoch;
    if (verdict->reason == REASON_NO_RECORD && epoch < start)
        stretch->last = earlier(stretch->last, start - 1);
    if (verdict->reason == REASON_NO_RECORD)
        return verdict->certainty != CERTAINTY_CONFIRMED || epoch < start;
    return verdict->state < STATE_INVALID && verdict->reason != REASON_WARMING_UP;
}

/* A neighbor that the node misses but the coordinator does not is behind a cut link: it may be the support.
 */
static void resolve_doubt(const Coordinator *coordinator, uint32_t subject, Epoch epoch, Stretch *stretch)
{
    const FleetSubject *about = &coordinator->fleet->subjects[subject];
    const FleetMonitor *monitor = &coordinator->fleet->monitors[about->monitor];
    const FleetMember *member = &monitor->members[about->member];
    Verdict *verdict = &stretch->verdict;
    uint32_t open = 0;
    for (uint32_t i = 0; i < member->neighbor_count; i++) {
        if (!neighbor_set_has(&verdict->links, i))
            continue;
        Stretch neighbor = believed(coordinator, monitor->members[member->neighbors[i]].first_subject, epoch);
        open += may_have_vote(coordinator, epoch, &neighbor);
        stretch->last = earlier(stretch->last, neighbor.last);
        if (neighbor.verdict.certainty == CERTAINTY_PROVISIONAL)
            verdict->certainty = CERTAINTY_PROVISIONAL;
    }
    verdict->state =
        (uint8_t)state_from_support(member->min_support, verdict->similar, verdict->usable, open);
    if (verdict->state != STATE_UNKNOWN)
        verdict->reason = REASON_NONE;
}

static Stretch resolved(const Coordinator *coordinator, uint32_t subject, Epoch epoch)
{
    Stretch stretch = believed(coordinator, subject, epoch);
    if (stretch.verdict.in_doubt && coordinator->fleet->subjects[subject].peer == FLEET_NONE)
        resolve_doubt(coordinator, subject, epoch, &stretch);
    bool confirmed = stretch.verdict.certainty == CERTAINTY_CONFIRMED;
    stretch.verdict = (Verdict){stretch.verdict.state, stretch.verdict.reason,
                                confirmed ? CERTAINTY_CONFIRMED : CERTAINTY_PROVISIONAL};
    return stretch;
}

static void publish(Coordinator *coordinator, const Change *change)
{
    timeline_set(&coordinator->records[change->subject].resolved, change->first, change->last, &change->is);
    coordinator->observer.changed(coordinator->observer.context, change);
}

static void resolve_alone(Coordinator *coordinator, uint32_t subject, Epoch first)
{
    Timeline *timeline = &coordinator->records[subject].resolved;
    Change pending = {.first = EPOCH_NEVER};
    for (Epoch epoch = later(first, timeline_first_open(timeline)); epoch < EPOCH_NEVER;) {
        uint32_t run = timeline_find(timeline, epoch);
        Stretch stretch = resolved(coordinator, subject, epoch);
        Change change = {subject, epoch, earlier(stretch.last, timeline_run_last(timeline, run)),
                         timeline->runs[run].verdict, stretch.verdict};
        epoch = change.last + 1;
        if (change.was.certainty == CERTAINTY_CONFIRMED || verdict_equal(&change.was, &change.is))
            continue;
        if (change.first == pending.last + 1 && pending.first != EPOCH_NEVER &&
            verdict_equal(&change.was, &pending.was) && verdict_equal(&change.is, &pending.is)) {
            pending.last = change.last;
            continue;
        }
        if (pending.first != EPOCH_NEVER)
            publish(coordinator, &pending);
        pending = change;
    }
    if (pending.first != EPOCH_NEVER)
        publish(coordinator, &pending);
    timeline_trim(timeline, timeline_first_open(timeline) - 1);
}

void resolve_subject(Coordinator *coordinator, uint32_t subject, Epoch first)
{
    resolve_alone(coordinator, subject, first);
    const FleetSubject *about = &coordinator->fleet->subjects[subject];
    const FleetMonitor *monitor = &coordinator->fleet->monitors[about->monitor];
    const FleetMember *member = &monitor->members[about->member];
    for (uint32_t i = 0; !monitor->pairs && i < member->neighbor_count; i++) {
        uint32_t neighbor = monitor->members[member->neighbors[i]].first_subject;
        if (coordinator->records[neighbor].doubted >= first)
            resolve_alone(coordinator, neighbor, first);
    }
}

static bool never_reported(const Timeline *reported, Epoch epoch)
{
    for (uint32_t run = 0; run < reported->count && reported->runs[run].first <= epoch; run++)
        if (reported->runs[run].verdict.reason != REASON_NO_RECORD)
            return false;
    return true;
}

/* What stands in place of a provisional verdict that no report will ever confirm. */
static void abandon(const Coordinator *coordinator, uint32_t subject, Epoch epoch, Stretch *stretch)
{
    const Author *author = &coordinator->authors[subject_node(coordinator->fleet, subject)];
    Epoch boot = author->session->first_epoch, start = coordinator->endpoint.first_epoch;
    stretch->last = earlier(stretch->last, earlier(epoch < boot ? boot - 1 : EPOCH_NEVER,
                                                   epoch < start ? start - 1 : EPOCH_NEVER));
    bool in_this_boot = author->introduced && epoch >= boot;
    Reason reason = (Reason)stretch->verdict.reason;
    if ((reason_state(reason) == STATE_UNREACHABLE && !(in_this_boot && author->reach == REACH_GOOD)) ||
        (reason == REASON_SETTINGS_DIFFER && !stretch->verdict.in_doubt) ||
        (reason == REASON_NO_RECORD && !in_this_boot &&
         never_reported(&coordinator->records[subject].reported, epoch)))
        return;
    /* A node was not lost if it is still running, or if nobody was listening. */
    stretch->verdict = in_this_boot || epoch < start ? (Verdict){STATE_UNKNOWN, REASON_HISTORY_GAP}
                                                     : no_vote(coordinator, subject, REASON_SILENT);
}

void seal_subject(Coordinator *coordinator, uint32_t subject, Epoch end)
{
    Timeline *reported = &coordinator->records[subject].reported;
    Epoch first = timeline_first_open(reported);
    for (Epoch epoch = first; epoch < end;) {
        Stretch stretch = believed(coordinator, subject, epoch);
        if (stretch.verdict.certainty == CERTAINTY_PROVISIONAL)
            abandon(coordinator, subject, epoch, &stretch);
        stretch.verdict.certainty = CERTAINTY_CONFIRMED;
        timeline_set(reported, epoch, earlier(stretch.last, end - 1), &stretch.verdict);
        epoch = stretch.last + 1;
    }
    if (first < end)
        resolve_subject(coordinator, subject, first);
}

void for_each_subject(Coordinator *coordinator, uint32_t node, Epoch epoch,
                      void (*visit)(Coordinator *coordinator, uint32_t subject, Epoch epoch))
{
    const FleetNode *of = &coordinator->fleet->nodes[node];
    for (uint32_t i = 0; i < of->membership_count; i++) {
        const FleetMonitor *monitor = &coordinator->fleet->monitors[of->memberships[i].monitor];
        uint32_t member = of->memberships[i].member;
        for (uint32_t n = 0; n < monitor_subjects_of(monitor, member); n++)
            visit(coordinator, monitor->members[member].first_subject + n, epoch);
    }
}
