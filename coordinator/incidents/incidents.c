#include "coordinator/incidents/incidents.h"

#include "common/base/memory.h"
#include "common/fleet/timing.h"
#include "coordinator/incidents/closing.h"
#include "coordinator/incidents/raising.h"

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
            next = track_of(incidents, &signs)->open ? closing_step(incidents, &signs)
                                                     : raising_step(incidents, &signs);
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
        /* Or no scan moves on. */
        incidents->timelines[subject].runs[0].verdict.certainty = CERTAINTY_CONFIRMED;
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
