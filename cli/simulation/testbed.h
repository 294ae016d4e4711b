/* A whole fleet on the simulated network: the same cores as in the daemons, with a store in memory. */
#pragma once

#include "cli/simulation/network.h"
#include "coordinator/core/coordinator.h"
#include "daemon/core/node.h"

typedef struct Testbed Testbed;

typedef struct {
    void *context;
    void (*sample)(void *context, uint32_t node, Epoch epoch, Reading *readings);
    /* The rest may be NULL. `changed` is called before the change is stored. */
    void (*changed)(void *context, const Change *change);
    bool (*path_open)(void *context, uint32_t from, uint32_t to);
    void (*notify)(void *context, uint32_t listener, const PartyEvent *event);
} TestbedHooks;

/* Nothing runs until it is started. A node leaves by itself once it has sampled `last_epoch`. */
Testbed *testbed_new(const Fleet *fleet, const Faults *faults, int64_t now_ms, Epoch last_epoch,
                     const TestbedHooks *hooks);
void testbed_free(Testbed *testbed);

/* A new boot, whose clock is off by `skew_ms`. The coordinator is restored from the store. */
void testbed_start(Testbed *testbed, uint32_t party, int64_t skew_ms);
/* For the boots from now on: the same nodes and subjects, with other settings. */
void testbed_set_fleet(Testbed *testbed, const Fleet *fleet);
/* As by a crash, unless the node has left. */
void testbed_kill(Testbed *testbed, uint32_t party);
void testbed_leave(Testbed *testbed, uint32_t node);

void testbed_run(Testbed *testbed, int64_t until_ms);

/* Runs until every verdict is confirmed. If that does not come about, because a node is dead or the network
 * carries too little, the coordinator concludes without it and the result is false. */
bool testbed_finish(Testbed *testbed);

Network *testbed_network(const Testbed *testbed);
/* NULL while it is not running. */
Node *testbed_node(const Testbed *testbed, uint32_t node);
Coordinator *testbed_coordinator(const Testbed *testbed);
/* The store: one timeline for each subject. */
Timeline *testbed_timelines(const Testbed *testbed);
/* Of all boots of all parties. */
Traffic testbed_traffic(const Testbed *testbed);
