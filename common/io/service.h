/* The frame of both daemons: options, fleet file, log, sockets, clock, signals and queries, around a core.
 *
 *   open  start  (receive | advance)...  stop  close
 *
 * A step of the clock stops the core and starts a new one. A reload that changes anything goes through
 * `close` and `open` as well. If the new fleet cannot be opened, the old one is opened again. */
#pragma once

#include "common/io/alarm.h"
#include "common/io/clock.h"
#include "common/io/journal.h"
#include "common/io/loaded_fleet.h"
#include "common/io/query.h"
#include "common/io/query_guard.h"
#include "common/io/transport.h"

enum {
    LINGER_MS = 5000, /* the longest wait for a core to leave */
};

typedef struct Service Service;

/* All but `open` get the context that `open` returned. */
typedef struct {
    Program program;
    /* Optional: where to listen instead of the party's address. No host for no such place. */
    const HostPort *(*listen)(const Fleet *fleet);
    /* Takes what `service->fleet` needs besides UDP. NULL on failure. */
    void *(*open)(Service *service, Error *error);
    /* Handles may finish closing later, but must not use the fleet then. */
    void (*close)(void *context);
    /* Makes a core, and frees it. */
    void (*start)(void *context, int64_t now_ms, const BootSeed *seed, const Shell *shell);
    void (*stop)(void *context);
    void (*receive)(void *context, int64_t now_ms, const uint8_t *datagram, size_t size,
                    const Origin *origin);
    /* Called before the loop sleeps, whatever woke it: so once after a batch of datagrams. It does what is
     * due and returns the next deadline, or TIME_NEVER. */
    int64_t (*advance)(void *context, int64_t now_ms);
    /* Optional: called after `advance` once a clean stop is wanted, until it says that the core has left. */
    bool (*leave)(void *context, int64_t now_ms);
    const Traffic *(*traffic)(void *context);
    /* Appends peers and subjects, in the same order each time. */
    void (*describe)(void *context, Description *description);
} ServiceHooks;

struct Service {
    /* For the hooks. */
    uv_loop_t loop;
    Options options;
    Log *log;
    const Fleet *fleet;
    uint32_t party;
    Journal journal;
    Clock clock; /* `now_ms` is the time that the core was last given */

    /* The frame's own. */
    const ServiceHooks *hooks;
    void *context;
    LoadedFleet current, next;
    Transport *transport;
    Alarm *alarm;
    uv_prepare_t before_sleep;
    uv_signal_t signals[3];
    bool stopping;
    int64_t leave_by_ms; /* in elapsed time; TIME_NEVER while the core is to stay */
    int exit_status;
    int64_t started_ms; /* in elapsed time */
    Traffic retired;    /* of earlier cores, and dropped queries */
    QueryGuard guard;
    RateLimit foreign_keys;
};

/* The whole of a daemon's main function. */
int service_main(const ServiceHooks *hooks, int argc, char **argv);

/* The time for a call into the core from a handle of your own. After a step of the clock there is a new
 * core when this returns, so do not call it from within a hook or a core. */
int64_t service_now(Service *service);

/* Stops the core without leaving, and starts another. Not from within a core. */
void service_restart_core(Service *service);

/* Logs the error and ends the daemon with its status, before the loop sleeps again. */
void service_fail(Service *service, const Error *error);

/* Since the process started. */
Traffic service_traffic(const Service *service);
