#include "daemon/gossip/partners.h"

#include "common/base/memory.h"

static void list_neighbors(Partners *partners, const Fleet *fleet, const GossipPlan *plan, uint32_t node)
{
    bool *listed = memory_new(fleet->node_count, sizeof *listed);
    listed[node] = true;
    for (uint32_t m = 0; m < plan->monitor->member_count; m++) {
        const FleetMember *member = &plan->monitor->members[m];
        for (uint32_t i = 0; fleet->sensors[member->sensor].node == node && i < member->neighbor_count; i++) {
            uint32_t other = gossip_sensor(fleet, member->neighbors[i])->node;
            if (!listed[other])
                *APPEND(partners->nodes, partners->count) = other;
            listed[other] = true;
        }
    }
    free(listed);
}

static void list_strides(Partners *partners, const Fleet *fleet, const GossipPlan *plan, uint32_t node)
{
    uint32_t *others = memory_new(plan->node_count, sizeof *others), count = 0, next = 0;
    for (uint32_t i = 0; i < fleet->node_count; i++)
        if (fleet->ids[i].node == node)
            next = count;
        else if (gossip_takes_part(fleet, fleet->ids[i].node))
            others[count++] = fleet->ids[i].node;
    for (uint32_t stride = 1; stride <= count; stride *= 2)
        for (uint32_t choice = 0; choice < PARTNER_CHOICES; choice++)
            *APPEND(partners->nodes, partners->count) = others[(next + stride - 1 + choice) % count];
    free(others);
}

void partners_init(Partners *partners, const Fleet *fleet, const GossipPlan *plan, uint32_t node,
                   uint64_t seed)
{
    *partners = (Partners){.at_random = fleet->gossip.neighbors_only, .random = {seed}};
    (partners->at_random ? list_neighbors : list_strides)(partners, fleet, plan, node);
}

void partners_free(Partners *partners)
{
    free(partners->nodes);
}

bool partners_choose(Partners *partners, uint32_t round, uint32_t choices[PARTNER_CHOICES])
{
    if (partners->count == 0)
        return false;
    uint32_t first =
        partners->at_random ? random_below(&partners->random, partners->count) : round * PARTNER_CHOICES;
    for (uint32_t i = 0; i < PARTNER_CHOICES; i++)
        choices[i] = partners->nodes[(first + i) % partners->count];
    return true;
}
