/* The host's files that a container must see. Each keeps its path, so the fleet file needs no change. */
#pragma once

#include "common/fleet/fleet.h"

typedef struct {
    char **paths;
    uint32_t count;
} Mounts;

/* `party` is a node or the coordinator, and `fleet_path` is absolute. */
Mounts mounts_of(const Fleet *fleet, const char *fleet_path, uint32_t party);
void mounts_free(Mounts *mounts);
