/* A Compose file with one service for the coordinator and one for each node. */
#pragma once

#include "common/fleet/fleet.h"

typedef struct {
    const Fleet *fleet;
    char *fleet_path, *key_paths[MAX_KEYS]; /* absolute */
    const char *image;
    bool host_network; /* otherwise a network of their own, where each has its host name from the fleet */
} ComposeJob;

/* True if each party has a host name to itself, which a container can take. */
bool compose_fits_own_network(const Fleet *fleet);

/* To standard output. */
void compose_print(const ComposeJob *job);
