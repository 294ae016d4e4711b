/* The running coordinator's incidents: stored, muted, alerted and logged.
 *
 * An incident and its alert are written in the same commit as the verdicts behind them, and announced only
 * after it. So a crash neither loses one nor opens one twice. */
#pragma once

#include "common/io/log.h"
#include "coordinator/desk/mutes.h"
#include "coordinator/incidents/incidents.h"
#include "coordinator/store/store.h"

typedef struct {
    const Fleet *fleet;
    Store *store;
    Coordinator *core;
    Incidents *incidents;
    Mutes mutes;
    uint8_t *alerted;   /* for each subject, a bit for each kind whose open incident has had its alert */
    int64_t release_ms; /* when the next mute ends that holds an alert back */
    int64_t now_ms;
    int64_t delay_ms; /* from the start of an epoch until silence about it means that nothing has changed */
    json_t *news;     /* incidents with an `event`, not yet announced */
} Casebook;

/* Restores the open incidents. The caller then gives `incidents` the timelines, and checks the database. */
void casebook_open(Casebook *casebook, const Fleet *fleet, Database *database, Store *store,
                   Coordinator *core, int64_t now_ms);
void casebook_close(Casebook *casebook);

/* Returns the next deadline. */
int64_t casebook_advance(Casebook *casebook, int64_t now_ms);

/* Logs the news since the last call, and gives those of them that are alerts. The caller takes the list. */
json_t *casebook_announce(Casebook *casebook, Log *log);

bool casebook_mute(Casebook *casebook, const char *name, int64_t until_ms, Error *error);

/* The open incidents, the latest first. */
json_t *casebook_json(const Casebook *casebook, int64_t now_ms);
