#include "coordinator/incidents/raising.h"

#include "common/base/memory.h"

/* A sensor that was caught while there were others is still the suspect when only two are left. */
static bool dispute_has_suspect(const Incidents *incidents, uint32_t subject, uint32_t rival, Epoch epoch)
{
    uint32_t other = monitor_of(incidents, subject)->members[rival].first_subject;
    const Track *ours = &incidents->cases[subject].tracks[INCIDENT_DISAGREES];
    const Track *theirs = &incidents->cases[other].tracks[INCIDENT_DISAGREES];
    return ours->open || theirs->open || later(ours->closed, theirs->closed) >= epoch;
}

static int64_t longest_age_ms(const Incidents *incidents, uint32_t subject)
{
    const FleetMonitor *monitor = monitor_of(incidents, subject);
    const FleetMember *member = &monitor->members[incidents->fleet->subjects[subject].member];
    int64_t age_ms = 0;
    for (uint32_t i = 0; i < monitor->quantity_count; i++)
        age_ms = later(age_ms, incidents->fleet->inputs[member->inputs[i]].settings.max_age_ms);
    return age_ms;
}

static Held find_bad(const Signs *signs, Epoch first, int64_t hold_ms)
{
    return signs_hold(signs, first, (Hold){.sign = SIGN_BAD, .epochs = hold_epochs(signs->fleet, hold_ms)});
}

/* After its node starts, a sensor that seldom reports has its whole maximum age for the first reading. */
Held raising_find(const Incidents *incidents, const Signs *signs, Epoch first)
{
    int64_t hold_ms = monitor_of(incidents, signs->subject)->raise_after_ms;
    Held held = find_bad(signs, first, hold_ms);
    if (held.met == EPOCH_NEVER || signs_from(signs, held.met).reason != REASON_NEVER_READ)
        return held;
    Held patient = find_bad(signs, first, later(hold_ms, longest_age_ms(incidents, signs->subject)));
    while (held.met < patient.met && signs_from(signs, held.met).reason == REASON_NEVER_READ) {
        Epoch last = signs_from(signs, held.met).last;
        held = last == EPOCH_NEVER ? patient : find_bad(signs, last + 1, hold_ms);
    }
    Epoch resume = earlier(held.resume, patient.resume);
    held = held.met < patient.met ? held : patient;
    return (Held){held.first, held.met, resume};
}

/* Silence is backdated to the last vouch, so a short outage looks like a long one at first: its hold time
 * runs from when it was noticed. A cut link waits for the coordinator to miss the neighbor too. */
static Epoch end_of_grace(const Incidents *incidents, const Signs *signs)
{
    int64_t epochs = hold_epochs(incidents->fleet, monitor_of(incidents, signs->subject)->raise_after_ms) - 1;
    if (signs->kind < INCIDENT_UNREACHABLE || incidents->finished)
        return EPOCH_DAWN;
    return incidents->cases[signs->subject].noticed + epochs +
           (signs->kind == INCIDENT_UNKNOWN ? incidents->lost_epochs : 0);
}

/* The first epoch after `epoch` that is not bad; EPOCH_NEVER if it goes on. */
static Epoch end_of_spell(const Signs *signs, Epoch epoch)
{
    Stretch stretch = signs_from(signs, epoch);
    for (; stretch.sign == SIGN_BAD && stretch.last != EPOCH_NEVER; stretch = signs_from(signs, epoch))
        epoch = stretch.last + 1;
    return stretch.sign == SIGN_BAD ? EPOCH_NEVER : epoch;
}

/* The first epoch that may raise this kind. After a reboot, the nodes were only down with the coordinator. */
static Epoch end_of_start(const Incidents *incidents, const Signs *signs)
{
    int64_t epochs = hold_epochs(incidents->fleet, monitor_of(incidents, signs->subject)->raise_after_ms) - 1;
    return signs->kind < INCIDENT_UNREACHABLE ? EPOCH_DAWN : incidents->started + later(1, epochs);
}

static bool is_blameless(const Incidents *incidents, const Signs *signs, Epoch epoch, uint32_t rival)
{
    const FleetMonitor *monitor = monitor_of(incidents, signs->subject);
    if (signs->kind == INCIDENT_DISPUTE)
        return dispute_has_suspect(incidents, signs->subject, rival, epoch);
    if (signs->kind != INCIDENT_DISAGREES || monitor->pairs)
        return false;
    Evidence evidence = cases_evidence(incidents, signs->subject, epoch);
    return support_is_in_proportion(&monitor->members[incidents->fleet->subjects[signs->subject].member],
                                    &evidence);
}

static void open_incident(Incidents *incidents, const Signs *signs, Held held, Stretch stretch)
{
    Track *track = track_of(incidents, signs);
    track->upheld = false;
    track->open = memory_new(1, sizeof *track->open);
    *track->open = (Incident){
        .id = incidents->next_id++,
        .subject = signs->subject,
        .rival = stretch.rival,
        .kind = signs->kind,
        .reason = stretch.reason,
        .since_ms = held.first * incidents->fleet->epoch_ms,
        .raised_ms = held.met * incidents->fleet->epoch_ms,
        .evidence = cases_evidence(incidents, signs->subject, held.met),
    };
    /* An episode that is reported late comes with the numbers of a later time. */
    if (signs_from(signs, track->open->evidence.epoch).sign != SIGN_BAD)
        track->open->evidence = (Evidence){.epoch = held.met};
    cases_tell(incidents, NEWS_RAISED, track->open);
}

Epoch raising_step(Incidents *incidents, const Signs *signs)
{
    Track *track = track_of(incidents, signs);
    Held held = raising_find(incidents, signs, track->resume);
    track->resume = held.resume;
    if (held.met > incidents->now)
        return held.met;
    if (incidents->hooks.awaited && incidents->hooks.awaited(incidents->hooks.context, signs->subject))
        return incidents->now + 1;

    Epoch earliest = end_of_start(incidents, signs);
    if (earliest > incidents->now)
        return earliest;
    /* A node that is back wakes nobody, and nor does a link that was cut only while the fleet came up. */
    bool may_be_over = (signs->kind == INCIDENT_UNREACHABLE && !incidents->finished) || held.met < earliest;
    Epoch back = may_be_over ? end_of_spell(signs, held.met) : EPOCH_NEVER;
    if (back != EPOCH_NEVER) {
        track->resume = back;
        return incidents->now;
    }

    Stretch stretch = signs_from(signs, held.met);
    if (!stretch.confirmed && end_of_grace(incidents, signs) > incidents->now)
        return end_of_grace(incidents, signs);
    track->resume = held.met + 1;
    if (!is_blameless(incidents, signs, held.met, stretch.rival))
        open_incident(incidents, signs, held, stretch);
    return incidents->now;
}
