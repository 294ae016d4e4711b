/* Turns timelines into incidents. It has no clock, socket or file.
 *
 * An incident is raised once its verdict has lasted for the monitor's hold time, provisional or not. Only
 * confirmed good epochs close it: lost data leaves it open. */
#pragma once

#include "coordinator/core/coordinator.h"
#include "coordinator/incidents/incident.h"

typedef struct Incidents Incidents;

typedef enum {
    NEWS_RAISED,
    NEWS_UPDATED, /* still open, with another standing or start */
    NEWS_CLOSED,
} IncidentNews;

/* Any of them may be NULL. */
typedef struct {
    void *context;
    /* Fills in the numbers at that epoch, or the nearest that are known. It starts with the epoch alone. */
    void (*evidence)(void *context, uint32_t subject, Epoch epoch, Evidence *evidence);
    void (*news)(void *context, IncidentNews news, const Incident *incident);
    /* An incident would close if the subject's verdicts were confirmed. */
    void (*confirm)(void *context, uint32_t subject);
    /* True while the subject's timeline is too old to raise anything. */
    bool (*awaited)(void *context, uint32_t subject);
} IncidentHooks;

/* All incidents of finished timelines (one for each subject) through the epoch `last`, in order of raising.
 * Those that have not closed by then are open. The caller frees the list. */
Incident *incidents_of_timelines(const Fleet *fleet, const Timeline *timelines, Epoch last,
                                 const IncidentHooks *hooks, size_t *count);

Incidents *incidents_new(const Fleet *fleet, int64_t next_id, const IncidentHooks *hooks);
void incidents_free(Incidents *incidents);

/* An outage from before this epoch raises nothing unless it goes on for the hold time from there. */
void incidents_start(Incidents *incidents, Epoch started);

/* How far before its first provisional epoch a monitor's timelines must be restored. */
int64_t incidents_lookback_ms(const Fleet *fleet, uint32_t monitor);
/* Takes over the latest incident of a subject and kind, open or closed. */
void incidents_restore(Incidents *incidents, const Incident *incident, Epoch now);

/* Also restores timelines; `was` may then be left zero. */
void incidents_change(Incidents *incidents, const Change *change);

/* `now` is the latest epoch whose reports should have arrived. */
void incidents_advance(Incidents *incidents, Epoch now);
/* The next `now` that has work to do. */
Epoch incidents_deadline(const Incidents *incidents);

/* NULL if the subject has no open incident of that kind. */
const Incident *incidents_find(const Incidents *incidents, uint32_t subject, IncidentKind kind);
