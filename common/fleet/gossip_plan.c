#include "common/fleet/gossip_plan.h"

#include <math.h>

#include "common/base/memory.h"
#include "common/fleet/timing.h"

enum {
    RETRIES_IN_A_ROUND = 4,
    /* A round costs a node as many bytes as sending about three readings. At this many epochs for each
     * round, gossip stays under 3% of sending every reading. */
    EPOCHS_FOR_A_ROUND = 150,
};

uint32_t gossip_dimensions(const Fleet *fleet)
{
    const FleetMonitor *monitor = &fleet->monitors[fleet->gossip.monitor];
    if (!fleet->gossip.with_position)
        return monitor->quantity_count;
    for (uint32_t m = 0; m < monitor->member_count; m++)
        if (gossip_sensor(fleet, m)->position[2] != 0)
            return monitor->quantity_count + 3;
    return monitor->quantity_count + 2;
}

uint32_t gossip_default_monitor(const Fleet *fleet)
{
    for (uint32_t i = 0; i < fleet->monitor_count; i++)
        if (!fleet->monitors[i].pairs)
            return i;
    return 0;
}

bool gossip_takes_part(const Fleet *fleet, uint32_t node)
{
    for (uint32_t i = 0; i < fleet->nodes[node].membership_count; i++)
        if (fleet->nodes[node].memberships[i].monitor == fleet->gossip.monitor)
            return true;
    return false;
}

const char *gossip_dimension_name(const Fleet *fleet, uint32_t dimension)
{
    static const char *const axes[] = {"x", "y", "z"};
    const FleetMonitor *monitor = &fleet->monitors[fleet->gossip.monitor];
    if (dimension >= monitor->quantity_count)
        return axes[dimension - monitor->quantity_count];
    return fleet->inputs[monitor->members[0].inputs[dimension]].quantity;
}

/* Walks breadth first from `start`, over members whose `hops` is 0. Returns how many it put in `queue`. */
static uint32_t walk(const FleetMonitor *monitor, uint32_t start, uint32_t *hops, uint32_t *queue)
{
    uint32_t count = 0;
    hops[queue[count++] = start] = 1;
    for (uint32_t at = 0; at < count; at++) {
        const FleetMember *member = &monitor->members[queue[at]];
        for (uint32_t i = 0; i < member->neighbor_count; i++)
            if (!hops[member->neighbors[i]])
                hops[queue[count++] = member->neighbors[i]] = hops[queue[at]] + 1;
    }
    return count;
}

/* The longest path in hops, as found by walking again from the far end of a first walk. */
static int64_t diameter(const FleetMonitor *monitor)
{
    uint32_t *hops = memory_new(monitor->member_count, sizeof *hops);
    uint32_t *queue = memory_new(monitor->member_count, sizeof *queue);
    int64_t longest = 0;
    for (uint32_t start = 0; start < monitor->member_count; start++) {
        if (hops[start])
            continue;
        uint32_t count = walk(monitor, start, hops, queue);
        for (uint32_t i = 0; i < count; i++)
            hops[queue[i]] = 0;
        walk(monitor, queue[count - 1], hops, queue);
        longest = later(longest, hops[queue[count - 1]] - 1);
    }
    free(hops);
    free(queue);
    return longest;
}

/* Two passes through the doubling strides mix any fleet. Between neighbors, mass takes a random walk. */
static uint32_t default_rounds(const Fleet *fleet, const GossipPlan *plan)
{
    int64_t rounds = 2 * (int64_t)plan->doublings + 2;
    if (fleet->gossip.neighbors_only) {
        int64_t hops = diameter(plan->monitor);
        rounds += 3 * hops * hops;
    }
    return (uint32_t)earlier(rounds, MAX_GOSSIP_ROUNDS);
}

/* What the monitor lets one reading differ by. A similarity's threshold has no unit, and says nothing. */
static double monitor_resolution(const FleetMonitor *monitor)
{
    switch (monitor->measure.kind) {
    case MEASURE_L1:
        return monitor->threshold / monitor->window;
    case MEASURE_L2:
        return monitor->threshold / sqrt(monitor->window);
    case MEASURE_LK:
        return monitor->threshold / pow(monitor->window, 1 / monitor->measure.order);
    case MEASURE_LINF:
        return monitor->threshold;
    default:
        return 0;
    }
}

static double extent(const Fleet *fleet, const FleetMonitor *monitor, uint32_t axis)
{
    double low = INFINITY, high = -INFINITY;
    for (uint32_t m = 0; m < monitor->member_count; m++) {
        low = fmin(low, gossip_sensor(fleet, m)->position[axis]);
        high = fmax(high, gossip_sensor(fleet, m)->position[axis]);
    }
    return high - low;
}

static PictureRules rules_of(const Fleet *fleet, const GossipPlan *plan)
{
    const GossipSettings *settings = &fleet->gossip;
    const FleetMonitor *monitor = plan->monitor;
    PictureRules rules = {
        .radius = picture_radius(settings->sigmas, plan->dimensions),
        .sample_count = monitor->member_count,
    };
    for (uint32_t i = 0; i < monitor->quantity_count; i++) {
        double resolution = settings->resolution > 0 ? settings->resolution : monitor_resolution(monitor);
        rules.least_deviation[i] = resolution / rules.radius;
        rules.least_share[i] = settings->resolution > 0 ? 0 : monitor->tolerance / rules.radius;
    }
    /* No sensor is unusual for its position alone. */
    for (uint32_t i = monitor->quantity_count; i < plan->dimensions; i++)
        rules.least_deviation[i] = 2 * extent(fleet, monitor, i - monitor->quantity_count) / rules.radius;
    return rules;
}

GossipPlan gossip_plan_of(const Fleet *fleet)
{
    const GossipSettings *settings = &fleet->gossip;
    GossipPlan plan = {.monitor = &fleet->monitors[settings->monitor],
                       .dimensions = gossip_dimensions(fleet)};
    for (uint32_t node = 0; node < fleet->node_count; node++)
        plan.node_count += gossip_takes_part(fleet, node);
    while ((uint64_t)1 << plan.doublings < plan.node_count)
        plan.doublings++;
    plan.rounds = settings->rounds ? settings->rounds : default_rounds(fleet, &plan);
    plan.round_ms = RETRIES_IN_A_ROUND * timing_of(fleet).retry_ms;
    plan.generation_ms = (plan.rounds + 1) * plan.round_ms;
    plan.spacing_epochs = settings->spacing_ms ? later(1, settings->spacing_ms / fleet->epoch_ms)
                                               : EPOCHS_FOR_A_ROUND * (int64_t)plan.rounds;
    plan.every_epochs =
        settings->every_ms ? later(1, settings->every_ms / fleet->epoch_ms) : 2 * plan.spacing_epochs;
    plan.rules = rules_of(fleet, &plan);
    return plan;
}
