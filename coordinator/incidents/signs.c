#include "coordinator/incidents/signs.h"

#include <math.h>

static bool has_vote(const Verdict *verdict)
{
    return verdict->reason == REASON_NONE || verdict->reason == REASON_WAITING ||
           verdict->reason == REASON_CUT_LINK;
}

/* Narrows the stretch to the run of `subject` that holds `first`. */
static const Verdict *rest_on(const Signs *signs, uint32_t subject, Epoch first, Stretch *stretch)
{
    const Timeline *timeline = &signs->timelines[subject];
    uint32_t run = timeline_find(timeline, first);
    stretch->last = earlier(stretch->last, timeline_run_last(timeline, run));
    stretch->settled &= timeline->runs[run].verdict.certainty == CERTAINTY_CONFIRMED;
    return &timeline->runs[run].verdict;
}

/* Counts the member's neighbors that have a vote, up to `enough`. `voter` becomes the last of them. */
static uint32_t count_voters(const Signs *signs, uint32_t member, uint32_t enough, Epoch first,
                             Stretch *stretch, uint32_t *voter)
{
    const FleetMember *members =
        signs->fleet->monitors[signs->fleet->subjects[signs->subject].monitor].members;
    uint32_t voters = 0;
    for (uint32_t i = 0; i < members[member].neighbor_count && voters < enough; i++) {
        uint32_t neighbor = members[member].neighbors[i];
        if (has_vote(rest_on(signs, members[neighbor].first_subject, first, stretch))) {
            voters++;
            *voter = neighbor;
        }
    }
    return voters;
}

static uint32_t find_rival(const Signs *signs, Epoch first, Stretch *stretch)
{
    const FleetSubject *subject = &signs->fleet->subjects[signs->subject];
    uint32_t rival = FLEET_NONE, third = FLEET_NONE;
    if (subject->peer != FLEET_NONE || count_voters(signs, subject->member, 2, first, stretch, &rival) != 1)
        return FLEET_NONE;
    uint32_t rival_subject = signs->fleet->monitors[subject->monitor].members[rival].first_subject;
    bool backed = rest_on(signs, rival_subject, first, stretch)->state == STATE_AGREES &&
                  count_voters(signs, rival, 2, first, stretch, &third) == 2;
    return backed ? FLEET_NONE : rival;
}

static Sign sign_of_disagreement(const Signs *signs, const Verdict *verdict, Epoch first, Stretch *stretch)
{
    if (verdict->state != STATE_DISAGREES)
        return verdict->state == STATE_AGREES ? SIGN_GOOD : SIGN_NONE;
    stretch->rival = find_rival(signs, first, stretch);
    if (signs->kind == INCIDENT_DISAGREES)
        return stretch->rival == FLEET_NONE ? SIGN_BAD : SIGN_NONE;
    if (stretch->rival == FLEET_NONE)
        return SIGN_GOOD;
    /* The earlier member holds the dispute for both. */
    return signs->fleet->subjects[signs->subject].member < stretch->rival ? SIGN_BAD : SIGN_NONE;
}

static Sign sign_of_invalid(const Signs *signs, const Verdict *verdict, Epoch first, Stretch *stretch)
{
    if (verdict->state != STATE_INVALID)
        return has_vote(verdict) ? SIGN_GOOD : SIGN_NONE;
    const FleetSubject *subject = &signs->fleet->subjects[signs->subject];
    if (verdict->reason != REASON_UNDEFINED || subject->peer != FLEET_NONE)
        return SIGN_BAD;
    /* Panels that all read zero at night have no cosine. That is news only while most others have one. */
    uint32_t most =
        (signs->fleet->monitors[subject->monitor].members[subject->member].neighbor_count + 1) / 2;
    uint32_t voter;
    return count_voters(signs, subject->member, most, first, stretch, &voter) == most ? SIGN_BAD : SIGN_NONE;
}

static Sign sign_of(const Signs *signs, const Verdict *verdict, Epoch first, Stretch *stretch)
{
    Reason reason = verdict->reason;
    switch (signs->kind) {
    case INCIDENT_DISAGREES:
    case INCIDENT_DISPUTE:
        return sign_of_disagreement(signs, verdict, first, stretch);
    case INCIDENT_INVALID:
        return sign_of_invalid(signs, verdict, first, stretch);
    case INCIDENT_STALE:
        if (verdict->state == STATE_STALE)
            return SIGN_BAD;
        return has_vote(verdict) || verdict->state == STATE_INVALID ? SIGN_GOOD : SIGN_NONE;
    case INCIDENT_UNREACHABLE:
        if (verdict->state == STATE_UNREACHABLE)
            return SIGN_BAD;
        return reason == REASON_NO_RECORD || reason == REASON_HISTORY_GAP ? SIGN_NONE : SIGN_GOOD;
    default:
        if (reason == REASON_CUT_LINK || reason == REASON_SETTINGS_DIFFER ||
            reason == REASON_END_WITHOUT_VOTE)
            return SIGN_BAD;
        return reason == REASON_NONE ? SIGN_GOOD : SIGN_NONE;
    }
}

Stretch signs_from(const Signs *signs, Epoch first)
{
    Stretch stretch = {.last = EPOCH_NEVER, .rival = FLEET_NONE, .settled = true};
    const Verdict *verdict = rest_on(signs, signs->subject, first, &stretch);
    stretch.confirmed = stretch.settled;
    stretch.reason = verdict->reason;
    stretch.sign = sign_of(signs, verdict, first, &stretch);
    return stretch;
}

Held signs_hold(const Signs *signs, Epoch first, Hold hold)
{
    Held held = {.first = first, .met = EPOCH_NEVER, .resume = first};
    int64_t count = 0, gap = 0;
    bool settled = true;
    for (;;) {
        Stretch stretch = signs_from(signs, first);
        int64_t length = stretch.last - first + 1;
        if (stretch.sign == hold.sign && (stretch.confirmed || !hold.confirmed_only)) {
            held.first = count == 0 ? first : held.first;
            if (count + length >= hold.epochs) {
                held.met = first + (hold.epochs - count) - 1;
                return held;
            }
            count += length;
            gap = 0;
        } else {
            gap += length;
            if (gap > hold.epochs || (stretch.sign != SIGN_NONE && stretch.sign != hold.sign))
                count = 0;
        }
        if (stretch.last == EPOCH_NEVER)
            return held;
        first = stretch.last + 1;
        settled &= stretch.settled;
        if (settled && count == 0)
            held.resume = first;
        if (hold.one_try && count == 0)
            return held;
    }
}

bool support_is_in_proportion(const FleetMember *member, const Evidence *evidence)
{
    return evidence->has_values && evidence->similar > 0 && evidence->similar < member->min_support &&
           evidence->similar * member->neighbor_count >= member->min_support * evidence->compared;
}

bool agreement_is_narrow(const FleetMonitor *monitor, const Evidence *evidence)
{
    MeasureKind kind = monitor->measure.kind;
    if (kind > MEASURE_LK || !evidence->has_values || evidence->compared == 0)
        return false;
    /* The evidence holds the latest readings only, so the rest of the window is taken to be like them. */
    double order = kind == MEASURE_L1 ? 1 : kind == MEASURE_L2 ? 2 : monitor->measure.order;
    double widest = 0, sum = 0;
    for (uint32_t i = 0; i < monitor->quantity_count; i++) {
        double value = evidence->values[i];
        double gap = fmax(0, fmax(evidence->low[i] - value, value - evidence->high[i]));
        double share = gap / fmax(monitor->threshold, monitor->tolerance * fabs(value));
        widest = fmax(widest, share);
        sum += kind == MEASURE_LINF ? 0 : monitor->window * pow(share, order);
    }
    return (kind == MEASURE_LINF ? widest : pow(sum, 1 / order)) > 0.9;
}
