/* Decides which authentic queries are new. A query has no session, so its time and its id must do. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    QUERY_MEMORY = 64,
    QUERY_CLOCK_MS = 30000, /* how far the time of an ordinary query may be from the daemon's */
};

typedef struct {
    int64_t floor_ms; /* no query that has been forgotten is later than this */
    int64_t times_ms[QUERY_MEMORY];
    uint64_t ids[QUERY_MEMORY];
} SeenQueries;

/* Queries for any clock are kept apart, so that times from a wrong clock lock out no ordinary ones. */
typedef struct {
    SeenQueries ordinary, any_clock;
} QueryGuard;

void query_guard_init(QueryGuard *guard, int64_t now_ms);

/* True at most once for each query. */
bool query_guard_admit(QueryGuard *guard, int64_t now_ms, uint64_t id, int64_t query_ms, bool any_clock);
