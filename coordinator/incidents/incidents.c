#include "coordinator/incidents/incidents.h"

#include "common/base/memory.h"
#include "common/fleet/timing.h"
#include "coordinator/incidents/signs.h"

enum {
    /* A sensor that agrees only narrowly must do so for this many hold times, or each swing would raise. */
    NARROW_HOLDS = 12,
};

typedef struct {
    Epoch resume;   /* earlier epochs cannot raise the next incident, or close the open one */
    Incident *open; /* or NULL */
    Epoch closed;   /* when the last one was, or 0 */
    bool upheld;    /* no revision can withdraw the open one */
} Track;

typedef struct {
    Track tracks[INCIDENT_KIND_COUNT];
    Epoch asked;   /* for confirmation */
    Epoch noticed; /* when it last became unreachable or unknown */
    bool leads_node;
} Case;

struct Incidents {
    const Fleet *fleet;
    IncidentHooks hooks;
    int64_t next_id;
    Timeline *timelines;
    Case *cases;
    Epoch *due; /* for each subject */
    Epoch deadline, now, started;
    int64_t lost_epochs; /* the longest that a dead node goes unnoticed */
    Incident *record;    /* every incident, kept only for finished timelines */
    size_t record_count;
    bool finished;
};

static const FleetMonitor *monitor_of(const Incidents *incidents, uint32_t subject)
{
    return &incidents->fleet->monitors[incidents->fleet->subjects[subject].monitor];
}

/* Readings that span the hold time: one more than fit into it. */
static int64_t hold_epochs(const Fleet *fleet, int64_t hold_ms)
{
    return (hold_ms + fleet->epoch_ms - 1) / fleet->epoch_ms + 1;
}

static Track *track_of(const Incidents *incidents, const Signs *signs)
{
    return &incidents->cases[signs->subject].tracks[signs->kind];
}

static void tell(Incidents *incidents, IncidentNews news, const Incident *incident)
{
    if (incidents->finished && news == NEWS_RAISED)
        *APPEND(incidents->record, incidents->record_count) = *incident;
    else if (incidents->finished)
        incidents->record[incident->id - 1] = *incident;
    if (incidents->hooks.news)
        incidents->hooks.news(incidents->hooks.context, news, incident);
}

static Evidence evidence_at(const Incidents *incidents, uint32_t subject, Epoch epoch)
{
    Evidence evidence = {.epoch = epoch};
    if (incidents->hooks.evidence)
        incidents->hooks.evidence(incidents->hooks.context, subject, epoch, &evidence);
    return evidence;
}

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
static Held find_raise(const Incidents *incidents, const Signs *signs, Epoch first)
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
    Evidence evidence = evidence_at(incidents, signs->subject, epoch);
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
        .evidence = evidence_at(incidents, signs->subject, held.met),
    };
    /* An episode that is reported late comes with the numbers of a later time. */
    if (signs_from(signs, track->open->evidence.epoch).sign != SIGN_BAD)
        track->open->evidence = (Evidence){.epoch = held.met};
    tell(incidents, NEWS_RAISED, track->open);
}

/* The step functions return when they are due again; at once if that is not after `now`. */
static Epoch step_quiet(Incidents *incidents, const Signs *signs)
{
    Track *track = track_of(incidents, signs);
    Held held = find_raise(incidents, signs, track->resume);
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

static Epoch close_incident(Incidents *incidents, Track *track, Standing standing, Epoch until, Epoch closed)
{
    track->open->standing = standing;
    track->open->until_ms = until * incidents->fleet->epoch_ms;
    track->open->closed_ms = closed * incidents->fleet->epoch_ms;
    tell(incidents, NEWS_CLOSED, track->open);
    free(track->open);
    *track = (Track){.resume = closed + 1, .closed = closed};
    return incidents->now;
}

static bool is_narrow(const Incidents *incidents, const Signs *signs, Epoch epoch)
{
    if (signs->kind > INCIDENT_DISPUTE)
        return false;
    Evidence evidence = evidence_at(incidents, signs->subject, epoch);
    return agreement_is_narrow(monitor_of(incidents, signs->subject), &evidence);
}

static Held find_clear(const Incidents *incidents, const Signs *signs, bool confirmed_only)
{
    int64_t epochs = hold_epochs(incidents->fleet, monitor_of(incidents, signs->subject)->clear_after_ms);
    Hold once = {.sign = SIGN_GOOD, .epochs = epochs, .confirmed_only = confirmed_only};
    Held held = signs_hold(signs, track_of(incidents, signs)->resume, once);
    for (int holds = 1;
         held.met <= incidents->now && holds < NARROW_HOLDS && is_narrow(incidents, signs, held.met);) {
        Hold longer = {SIGN_GOOD, ++holds * (epochs - 1) + 1, confirmed_only, .one_try = true};
        Held extended = signs_hold(signs, held.first, longer);
        if (extended.met != EPOCH_NEVER) {
            held.met = extended.met;
            continue;
        }
        /* That good spell ended too soon. The next is judged afresh. */
        bool ended_for_good = held.resume == held.first && extended.resume > held.met;
        Epoch resume = held.resume;
        held = signs_hold(signs, held.met + 1, once);
        held.resume = ended_for_good ? held.resume : resume;
        holds = 1;
    }
    return held;
}

/* What has become of the epochs that raised an incident. */
typedef struct {
    bool doubted;  /* some are good now, provisionally */
    Epoch refuted; /* the first that is confirmed as good, or EPOCH_NEVER */
} Grounds;

static Grounds review_grounds(const Incidents *incidents, const Signs *signs)
{
    Track *track = track_of(incidents, signs);
    Grounds grounds = {.refuted = EPOCH_NEVER};
    Epoch last = track->open->raised_ms / incidents->fleet->epoch_ms;
    bool confirmed = true;
    for (Epoch first = track->open->since_ms / incidents->fleet->epoch_ms; !track->upheld && first <= last;) {
        Stretch stretch = signs_from(signs, first);
        confirmed &= stretch.confirmed;
        grounds.doubted |= stretch.sign == SIGN_GOOD && !stretch.confirmed;
        if (stretch.sign == SIGN_GOOD && stretch.confirmed)
            grounds.refuted = earlier(grounds.refuted, first);
        first = stretch.last + 1;
    }
    track->upheld = confirmed && grounds.refuted == EPOCH_NEVER;
    return grounds;
}

/* The incident goes on if later epochs raise it as well, so that a revision by one epoch wakes nobody. */
static Epoch step_refuted(Incidents *incidents, const Signs *signs, Epoch refuted, Epoch cleared)
{
    Track *track = track_of(incidents, signs);
    Held again = find_raise(incidents, signs, refuted);
    if (again.met == EPOCH_NEVER || again.met > cleared) {
        Epoch raised = track->open->raised_ms / incidents->fleet->epoch_ms;
        return close_incident(incidents, track, STANDING_WITHDRAWN, refuted, raised);
    }
    if (again.met > incidents->now)
        return again.met;
    track->open->since_ms = again.first * incidents->fleet->epoch_ms;
    track->open->raised_ms = again.met * incidents->fleet->epoch_ms;
    track->resume = later(track->resume, again.met + 1);
    tell(incidents, NEWS_UPDATED, track->open);
    return incidents->now;
}

static Epoch ask_for_confirmation(Incidents *incidents, uint32_t subject)
{
    Epoch *asked = &incidents->cases[subject].asked;
    int64_t pause =
        later(1, hold_epochs(incidents->fleet, monitor_of(incidents, subject)->clear_after_ms) - 1);
    if (*asked + pause <= incidents->now && incidents->hooks.confirm)
        incidents->hooks.confirm(incidents->hooks.context, subject);
    if (*asked + pause <= incidents->now)
        *asked = incidents->now;
    return *asked + pause;
}

static Epoch update_standing(Incidents *incidents, const Signs *signs)
{
    static const Standing standings[] = {
        [SIGN_NONE] = STANDING_UNCONFIRMED,
        [SIGN_BAD] = STANDING_ONGOING,
        [SIGN_GOOD] = STANDING_RECOVERING,
    };
    Incident *incident = track_of(incidents, signs)->open;
    Stretch stretch = signs_from(signs, incidents->now);
    if (incident->standing != standings[stretch.sign]) {
        incident->standing = standings[stretch.sign];
        tell(incidents, NEWS_UPDATED, incident);
    }
    return earlier(stretch.last + 1, EPOCH_NEVER);
}

static Epoch step_open(Incidents *incidents, const Signs *signs)
{
    Track *track = track_of(incidents, signs);
    Held clear = find_clear(incidents, signs, true);
    Grounds grounds = review_grounds(incidents, signs);
    if (grounds.refuted != EPOCH_NEVER)
        return step_refuted(incidents, signs, grounds.refuted, clear.met);
    if (clear.met <= incidents->now)
        return close_incident(incidents, track, STANDING_CLEARED, clear.first, clear.met);
    track->resume = clear.resume;

    Epoch hoped = find_clear(incidents, signs, false).met;
    if (grounds.doubted || hoped <= incidents->now)
        hoped = ask_for_confirmation(incidents, signs->subject);
    return earlier(earlier(clear.met, hoped), update_standing(incidents, signs));
}

static Epoch first_needed(const Incidents *incidents, uint32_t subject)
{
    Epoch first = EPOCH_NEVER;
    for (IncidentKind kind = 0; kind < INCIDENT_KIND_COUNT; kind++) {
        const Track *track = &incidents->cases[subject].tracks[kind];
        if (kind != INCIDENT_UNREACHABLE || incidents->cases[subject].leads_node)
            first = earlier(first, track->resume);
        if (track->open && !track->upheld)
            first = earlier(first, track->open->since_ms / incidents->fleet->epoch_ms);
    }
    return first;
}

/* The subjects whose signs depend on this one's verdicts are its member's neighbors; a pair has none. */
static uint32_t dependent_count(const Incidents *incidents, uint32_t subject)
{
    const FleetMonitor *monitor = monitor_of(incidents, subject);
    return monitor->pairs ? 0 : monitor->members[incidents->fleet->subjects[subject].member].neighbor_count;
}

static uint32_t dependent(const Incidents *incidents, uint32_t subject, uint32_t position)
{
    const FleetMember *members = monitor_of(incidents, subject)->members;
    return members[members[incidents->fleet->subjects[subject].member].neighbors[position]].first_subject;
}

static void trim(Incidents *incidents, uint32_t subject)
{
    Epoch first = first_needed(incidents, subject);
    for (uint32_t i = 0; i < dependent_count(incidents, subject); i++)
        first = earlier(first, first_needed(incidents, dependent(incidents, subject, i)));
    timeline_trim(&incidents->timelines[subject], first);
}

static Epoch review(Incidents *incidents, uint32_t subject)
{
    Epoch due = EPOCH_NEVER;
    for (IncidentKind kind = 0; kind < INCIDENT_KIND_COUNT; kind++) {
        if (kind == INCIDENT_UNREACHABLE && !incidents->cases[subject].leads_node)
            continue;
        Signs signs = {incidents->fleet, incidents->timelines, subject, kind};
        Epoch next;
        do
            next = track_of(incidents, &signs)->open ? step_open(incidents, &signs)
                                                     : step_quiet(incidents, &signs);
        while (next <= incidents->now);
        due = earlier(due, next);
    }
    if (!incidents->finished)
        trim(incidents, subject);
    return due;
}

void incidents_advance(Incidents *incidents, Epoch now)
{
    incidents->now = now;
    if (now < incidents->deadline)
        return;
    incidents->deadline = EPOCH_NEVER;
    for (uint32_t subject = 0; subject < incidents->fleet->subject_count; subject++) {
        if (incidents->due[subject] <= now)
            incidents->due[subject] = review(incidents, subject);
        incidents->deadline = earlier(incidents->deadline, incidents->due[subject]);
    }
}

Epoch incidents_deadline(const Incidents *incidents)
{
    return incidents->deadline;
}

void incidents_change(Incidents *incidents, const Change *change)
{
    timeline_set(&incidents->timelines[change->subject], change->first, change->last, &change->is);
    incidents->deadline = incidents->due[change->subject] = EPOCH_DAWN;
    if (change->was.state == change->is.state && change->was.reason == change->is.reason)
        return;
    if (change->is.state == STATE_UNREACHABLE || change->is.state == STATE_UNKNOWN)
        incidents->cases[change->subject].noticed = incidents->now;
    for (uint32_t i = 0; i < dependent_count(incidents, change->subject); i++)
        incidents->due[dependent(incidents, change->subject, i)] = EPOCH_DAWN;
}

void incidents_start(Incidents *incidents, Epoch started)
{
    incidents->started = started;
}

int64_t incidents_lookback_ms(const Fleet *fleet, uint32_t monitor)
{
    const FleetMonitor *settings = &fleet->monitors[monitor];
    return 2 * (settings->raise_after_ms + NARROW_HOLDS * settings->clear_after_ms + fleet->epoch_ms);
}

void incidents_restore(Incidents *incidents, const Incident *incident, Epoch now)
{
    Track *track = &incidents->cases[incident->subject].tracks[incident->kind];
    free(track->open);
    int64_t done_ms = incident_open(incident) ? incident->raised_ms : incident->closed_ms;
    Epoch done = done_ms / incidents->fleet->epoch_ms;
    /* One from a clock that was ahead must not hold up the next, nor be judged by epochs yet to come. */
    *track = (Track){.resume = earlier(done, now) + 1, .closed = earlier(done, now), .upheld = done > now};
    if (incident_open(incident)) {
        track->open = memory_new(1, sizeof *track->open);
        *track->open = *incident;
    }
}

const Incident *incidents_find(const Incidents *incidents, uint32_t subject, IncidentKind kind)
{
    return incidents->cases[subject].tracks[kind].open;
}

Incidents *incidents_new(const Fleet *fleet, int64_t next_id, const IncidentHooks *hooks)
{
    Incidents *incidents = memory_new(1, sizeof *incidents);
    *incidents = (Incidents){
        .fleet = fleet,
        .hooks = *hooks,
        .next_id = next_id,
        .lost_epochs = timing_of(fleet).lost_ms / fleet->epoch_ms + 1,
        .timelines = memory_new(fleet->subject_count, sizeof(Timeline)),
        .cases = memory_new(fleet->subject_count, sizeof(Case)),
        .due = memory_new(fleet->subject_count, sizeof(Epoch)),
        .deadline = EPOCH_DAWN,
        .started = EPOCH_DAWN,
    };
    for (uint32_t subject = 0; subject < fleet->subject_count; subject++) {
        timeline_start(&incidents->timelines[subject], EPOCH_DAWN, &(Verdict){.reason = REASON_NO_RECORD});
        incidents->due[subject] = incidents->cases[subject].asked = EPOCH_DAWN;
        for (IncidentKind kind = 0; kind < INCIDENT_KIND_COUNT; kind++)
            incidents->cases[subject].tracks[kind].resume = EPOCH_DAWN;
    }
    for (uint32_t node = 0; node < fleet->node_count; node++)
        if (node_lead_subject(fleet, node) != FLEET_NONE)
            incidents->cases[node_lead_subject(fleet, node)].leads_node = true;
    return incidents;
}

void incidents_free(Incidents *incidents)
{
    if (!incidents)
        return;
    for (uint32_t subject = 0; subject < incidents->fleet->subject_count; subject++) {
        timeline_free(&incidents->timelines[subject]);
        for (IncidentKind kind = 0; kind < INCIDENT_KIND_COUNT; kind++)
            free(incidents->cases[subject].tracks[kind].open);
    }
    free(incidents->timelines);
    free(incidents->cases);
    free(incidents->due);
    free(incidents);
}

Incident *incidents_of_timelines(const Fleet *fleet, const Timeline *timelines, Epoch last,
                                 const IncidentHooks *hooks, size_t *count)
{
    Incidents *incidents = incidents_new(fleet, 1, hooks);
    incidents->finished = true;
    for (uint32_t subject = 0; subject < fleet->subject_count; subject++) {
        incidents->timelines[subject].runs[0].verdict.certainty =
            CERTAINTY_CONFIRMED; /* or no scan moves on */
        const Timeline *timeline = &timelines[subject];
        for (const Run *run = timeline->runs; run < timeline->runs + timeline->count && run->first <= last;
             run++) {
            Verdict verdict = {run->verdict.state, run->verdict.reason, CERTAINTY_CONFIRMED};
            timeline_set(&incidents->timelines[subject], run->first, EPOCH_NEVER, &verdict);
        }
    }
    while (incidents->deadline <= last)
        incidents_advance(incidents, incidents->deadline);
    Incident *record = incidents->record;
    *count = incidents->record_count;
    incidents_free(incidents);
    return record;
}
