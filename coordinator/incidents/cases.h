/* What is kept for each subject, shared by the rules that raise and close its incidents. */
#pragma once

#include "coordinator/incidents/incidents.h"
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

static inline const FleetMonitor *monitor_of(const Incidents *incidents, uint32_t subject)
{
    return &incidents->fleet->monitors[incidents->fleet->subjects[subject].monitor];
}

/* Readings that span the hold time: one more than fit into it. */
static inline int64_t hold_epochs(const Fleet *fleet, int64_t hold_ms)
{
    return (hold_ms + fleet->epoch_ms - 1) / fleet->epoch_ms + 1;
}

static inline Track *track_of(const Incidents *incidents, const Signs *signs)
{
    return &incidents->cases[signs->subject].tracks[signs->kind];
}

void cases_tell(Incidents *incidents, IncidentNews news, const Incident *incident);
Evidence cases_evidence(const Incidents *incidents, uint32_t subject, Epoch epoch);
