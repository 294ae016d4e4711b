/* The core with everything that it feeds: the log, the store, incidents and the traffic ledger. */
#pragma once

#include "coordinator/desk/casebook.h"
#include "coordinator/desk/gallery.h"
#include "coordinator/desk/ledger.h"
#include "coordinator/desk/verdict_log.h"

typedef struct {
    void *context;
    void (*changed)(void *context, const Change *change);
    /* After each try to commit. The list's alerts are in the store if `stored`, else they wait for it. */
    void (*committed)(void *context, const json_t *alerts, bool stored);
    /* Once, when the store begins to fail. */
    void (*store_failed)(void *context, const Error *error);
} DeskHooks;

typedef struct {
    const Fleet *fleet;
    Log *log;
    DeskHooks hooks;
    Database *database;
    Store *store;
    Error store_failure; /* ERROR_NONE while the store works */

    /* From desk_start to desk_stop. */
    Coordinator *core;
    Casebook casebook;
    Gallery gallery;
    Ledger *ledger;
    VerdictLog *lines;
    Evidence *last_values;            /* for each subject, the latest evidence of a usable reading */
    uint32_t *changed, changed_count; /* subjects, in the current call into the core */
    bool *is_changed;
    int64_t now_ms, started_ms;
    int64_t commit_due_ms, prune_due_ms;
} Desk;

/* A NULL path keeps the store in memory. Close the desk even if this fails. */
bool desk_open(Desk *desk, const Fleet *fleet, const char *path, Log *log, const DeskHooks *hooks,
               Error *error);
void desk_close(Desk *desk);

/* Makes a core and restores it from the store. Stop the desk even if this fails. */
bool desk_start(Desk *desk, int64_t now_ms, const BootSeed *seed, const Shell *shell, Error *error);
void desk_stop(Desk *desk);

void desk_receive(Desk *desk, int64_t now_ms, const uint8_t *datagram, size_t size, const Origin *origin);

/* Does what is due, commits, and then lets the nodes have their receipts. Returns the next deadline. */
int64_t desk_advance(Desk *desk, int64_t now_ms);

/* Of a sensor or a node. A time in the past unmutes it. */
bool desk_mute(Desk *desk, const char *name, int64_t until_ms, Error *error);

/* The latest evidence of a usable reading; NULL if there never was any. */
const Evidence *desk_last_values(const Desk *desk, uint32_t subject);
