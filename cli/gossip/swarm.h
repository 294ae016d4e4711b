/* One generation on the simulated network: each node's gossip core, with no monitor and no coordinator. */
#pragma once

#include "cli/simulation/network.h"
#include "daemon/gossip/gossip.h"

typedef struct {
    Endpoint endpoint;
    Gossip *gossip; /* NULL once it has crashed */
} SwarmNode;

typedef struct {
    const Fleet *fleet;
    Network *network;
    SwarmNode *nodes;
} Swarm;

/* Runs until nothing is left to send. `readings` has one for each of the fleet's inputs, which are in the
 * order of their nodes. After each round, each node crashes with the probability `crash`. */
Swarm *swarm_run(const Fleet *fleet, const Reading *readings, const Faults *faults, double crash);
void swarm_free(Swarm *swarm);
