/* Looking up past incidents, for the HTTP API and for `oddout history` while the coordinator is down. */
#pragma once

#include "common/fleet/fleet.h"
#include "coordinator/store/database.h"

enum {
    HISTORY_PAGE = 1000,
};

typedef struct {
    const char *name;          /* of a sensor or a node; NULL for all */
    int64_t first_ms, last_ms; /* incidents that were going on at some time in between */
    int64_t before_id;         /* for the next page */
    int64_t limit;             /* at most HISTORY_PAGE */
    bool closed_only;
} HistoryFilter;

#define HISTORY_EVERYTHING ((HistoryFilter){NULL, 0, TIME_NEVER, INT64_MAX, HISTORY_PAGE})

/* A list of incidents as they were stored, the latest first; NULL on failure. */
json_t *history_find(Database *database, const Fleet *fleet, const HistoryFilter *filter, Error *error);
