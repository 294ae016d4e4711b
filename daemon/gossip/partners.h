/* Whom a node gives its share to in each round.
 *
 * With any node as partner, the nodes stand in a ring in the order of their hashed names, and the stride
 * doubles with each round. Everyone then receives one share a round, log n rounds reach the whole fleet, and
 * a node needs only log n sessions, where partners drawn at random would need a handshake for every share. */
#pragma once

#include "common/base/random.h"
#include "common/fleet/gossip_plan.h"

enum {
    PARTNER_CHOICES = 4, /* for one round: the later ones stand in for a partner that does not answer */
};

typedef struct {
    bool at_random;
    uint32_t *nodes, count; /* the neighbors, or PARTNER_CHOICES for each stride */
    Random random;
} Partners;

void partners_init(Partners *partners, const Fleet *fleet, const GossipPlan *plan, uint32_t node,
                   uint64_t seed);
void partners_free(Partners *partners);

/* Best first. False if the node is alone. */
bool partners_choose(Partners *partners, uint32_t round, uint32_t choices[PARTNER_CHOICES]);
