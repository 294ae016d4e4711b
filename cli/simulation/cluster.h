/* A whole fleet on the simulated network: the same cores as in the daemons, with a store in memory. */
#pragma once

#include "cli/simulation/network.h"
#include "coordinator/core/coordinator.h"
#include "daemon/core/node.h"

typedef struct Cluster Cluster;

typedef struct {
    void *context;
    void (*sample)(void *context, uint32_t node, Epoch epoch, Reading *readings);
    /* The rest may be NULL. `changed` is called before the change is stored. */
    void (*changed)(void *context, const Change *change);
    bool (*path_open)(void *context, uint32_t from, uint32_t to);
    void (*notify)(void *context, uint32_t listener, const PartyEvent *event);
} ClusterHooks;

/* Nothing runs until it is started. A node leaves by itself once it has sampled `last_epoch`. */
Cluster *cluster_new(const Fleet *fleet, const Faults *faults, int64_t now_ms, Epoch last_epoch,
                     const ClusterHooks *hooks);
void cluster_free(Cluster *cluster);

/* A new boot, whose clock is off by `skew_ms`. The coordinator is restored from the store. */
void cluster_start(Cluster *cluster, uint32_t party, int64_t skew_ms);
/* As by a crash, unless the node has left. */
void cluster_kill(Cluster *cluster, uint32_t party);
void cluster_leave(Cluster *cluster, uint32_t node);

void cluster_run(Cluster *cluster, int64_t until_ms);

/* Runs until every verdict is confirmed. If that does not come about, because a node is dead or the network
 * carries too little, the coordinator concludes without it and the result is false. */
bool cluster_finish(Cluster *cluster);

Network *cluster_network(const Cluster *cluster);
/* NULL while it is not running. */
Node *cluster_node(const Cluster *cluster, uint32_t node);
Coordinator *cluster_coordinator(const Cluster *cluster);
/* The store: one timeline for each subject. */
Timeline *cluster_timelines(const Cluster *cluster);
/* Of all boots of all parties. */
Traffic cluster_traffic(const Cluster *cluster);
