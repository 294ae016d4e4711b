/* The fleet's pictures from gossip, with their findings: logged, stored, and kept for the status. */
#pragma once

#include "common/io/log.h"
#include "coordinator/store/store.h"

typedef struct {
    const Fleet *fleet;
    Log *log;
    Store *store;
    Coordinator *core;
    json_t *latest; /* NULL before the first */
} Gallery;

/* It observes the core's survey from here on. The caller checks the database. */
void gallery_open(Gallery *gallery, Database *database, int64_t now_ms);
void gallery_close(Gallery *gallery);

/* Stored pictures of a time range, the latest first. The caller checks the database. */
json_t *gallery_find(Database *database, int64_t first_ms, int64_t last_ms, int64_t limit);
