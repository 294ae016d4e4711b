#include "cli/gossip/swarm.h"

#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "common/fleet/gossip_plan.h"

/* A time of our day, so that numbers take as many bytes as in a real fleet. */
#define BOOT_MS INT64_C(1800000000000)

static void set_alarm(Swarm *swarm, uint32_t node)
{
    network_set_alarm(swarm->network, node, gossip_deadline(swarm->nodes[node].gossip));
}

static void deliver(void *context, uint32_t party, const uint8_t *datagram, size_t size, const Origin *origin)
{
    Swarm *swarm = context;
    SwarmNode *node = &swarm->nodes[party];
    int64_t now_ms = network_now(swarm->network);
    Inbound inbound;
    if (node->gossip && endpoint_receive(&node->endpoint, now_ms, datagram, size, origin, &inbound)) {
        gossip_receive(node->gossip, now_ms, &inbound);
        set_alarm(swarm, party);
    }
}

static void wake(void *context, uint32_t party)
{
    Swarm *swarm = context;
    gossip_tick(swarm->nodes[party].gossip, network_now(swarm->network));
    set_alarm(swarm, party);
}

static void start_node(Swarm *swarm, uint32_t index, Epoch epoch, const Reading *readings)
{
    SwarmNode *node = &swarm->nodes[index];
    BootSeed seed = network_boot_seed(swarm->network);
    Shell shell = network_shell(swarm->network, index);
    endpoint_init(&node->endpoint, swarm->fleet, index, epoch, &seed, &shell);
    node->gossip = gossip_new(&node->endpoint, BOOT_MS);
    int64_t now_ms = network_now(swarm->network);
    gossip_sample(node->gossip, now_ms, epoch, readings + swarm->fleet->nodes[index].inputs[0]);
    gossip_request(node->gossip, now_ms, epoch);
    set_alarm(swarm, index);
}

static void run_until(Swarm *swarm, int64_t time_ms)
{
    while (network_step(swarm->network, time_ms))
        continue;
}

static void crash_some(Swarm *swarm, Random *random, double crash)
{
    for (uint32_t i = 0; i < swarm->fleet->node_count; i++)
        if (random_chance(random, crash)) {
            gossip_free(swarm->nodes[i].gossip);
            swarm->nodes[i].gossip = NULL;
        }
}

Swarm *swarm_run(const Fleet *fleet, const Reading *readings, const Faults *faults, double crash)
{
    Swarm *swarm = memory_new(1, sizeof *swarm);
    Epoch epoch = BOOT_MS / fleet->epoch_ms + 1;
    int64_t start_ms = epoch * fleet->epoch_ms + timing_of(fleet).settle_ms;
    swarm->fleet = fleet;
    swarm->network = network_new(fleet, faults, start_ms, &(NetworkHandlers){swarm, deliver, wake});
    swarm->nodes = memory_new(fleet->node_count, sizeof *swarm->nodes);
    for (uint32_t i = 0; i < fleet->node_count; i++)
        start_node(swarm, i, epoch, readings);

    GossipPlan plan = gossip_plan_of(fleet);
    Random random = {~faults->seed};
    for (uint32_t round = 1; round <= plan.rounds; round++) {
        run_until(swarm, start_ms + round * plan.round_ms);
        crash_some(swarm, &random, crash);
    }
    run_until(swarm, network_now(swarm->network) + HOUR_MS); /* long past the last repeat */
    return swarm;
}

void swarm_free(Swarm *swarm)
{
    for (uint32_t i = 0; i < swarm->fleet->node_count; i++) {
        gossip_free(swarm->nodes[i].gossip);
        endpoint_free(&swarm->nodes[i].endpoint);
    }
    network_free(swarm->network);
    free(swarm->nodes);
    free(swarm);
}
