/* What `oddout gossip` prints. */
#pragma once

#include "cli/gossip/snapshot.h"
#include "cli/gossip/swarm.h"

void gossip_print_report(const Snapshot *snapshot, const Swarm *swarm);
void gossip_print_json(const Snapshot *snapshot, const Swarm *swarm);
