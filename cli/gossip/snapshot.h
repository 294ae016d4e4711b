/* A table with one row a node, as a fleet that gossips about it. */
#pragma once

#include "cli/recording/table.h"
#include "common/fleet/fleet.h"
#include "common/verdict/verdict.h"

enum {
    MAX_SNAPSHOT_NODES = 20000,
};

typedef struct {
    TableOptions table;
    const char *columns;  /* separated by commas; NULL for all that hold numbers, except the position */
    const char *position; /* two or three columns, or NULL */
} SnapshotOptions;

/* Node, sensor and member i are all row i. A sensor is named by the row's first text column, or its line. */
typedef struct {
    Fleet *fleet;      /* not finished; it has one monitor, without neighbors */
    Reading *readings; /* for each of the fleet's inputs */
    uint32_t unread;   /* nodes that lack a reading, or have one out of range */
    uint64_t first_unread_line;
} Snapshot;

/* The seed deals out the nodes' names, which decide their partners. Free the snapshot even on failure. */
bool snapshot_read(Snapshot *snapshot, const char *path, const SnapshotOptions *options, uint64_t seed,
                   Error *error);
void snapshot_free(Snapshot *snapshot);
