#include "tests/simulation/world.h"

#include <stdio.h>

#include "common/base/memory.h"

enum {
    QUANTITIES = 2,
};

#define YEAR_2027_MS 1798761600000

static World begin(const WorldPlan *plan)
{
    Fleet *fleet = fleet_new();
    fleet->epoch_ms = plan->epoch_ms;
    fleet->heartbeat_epochs = plan->heartbeat_epochs;
    fleet->history_epochs = plan->history_epochs;
    fleet->max_clock_skew_ms = earlier(10000, 4 * plan->epoch_ms);
    fleet->gossip.enabled = false;
    fleet->key_count = 1;
    return (World){fleet, YEAR_2027_MS / plan->epoch_ms, plan->epochs};
}

static void finish(World *world)
{
    Error error;
    if (!fleet_finish(world->fleet, &error))
        exit(error_report(&error));
    world->readings = memory_new((size_t)world->epochs * world->fleet->input_count, sizeof(Reading));
}

static uint32_t add_node(Fleet *fleet, uint16_t group)
{
    char name[16];
    snprintf(name, sizeof name, "n%u", fleet->node_count);
    uint32_t node = fleet_add_node(fleet, name);
    if (group)
        fleet->nodes[node].group = (HostPort){memory_copy_text("239.0.0.1"), group};
    return node;
}

static void add_sensor(Fleet *fleet, uint32_t node, uint32_t quantities)
{
    char name[16];
    snprintf(name, sizeof name, "s%u", fleet->sensor_count);
    uint32_t sensor = fleet_add_sensor(fleet, node, name);
    for (uint32_t q = 0; q < quantities; q++)
        fleet_add_input(fleet, sensor, q ? "humidity" : "temperature");
}

static void choose_measure(Random *random, FleetMonitor *monitor)
{
    uint32_t dimensions = monitor->window * monitor->quantity_count;
    MeasureKind kind =
        (MeasureKind)random_below(random, dimensions > 1 ? MEASURE_CORRELATION + 1 : MEASURE_LK);
    monitor->measure = (Measure){kind, kind == MEASURE_LK ? 1.5 + random_below(random, 4) : 0};
    static const double similarities[] = {0.3, 0.8, 0.97, 0.999};
    if (kind >= MEASURE_COSINE)
        monitor->threshold = similarities[random_below(random, COUNT_OF(similarities))];
    else
        monitor->threshold = kind == MEASURE_L1 && random_chance(random, 0.7) ? 2.0 * dimensions : 2;
}

static void add_monitor(Random *random, Fleet *fleet)
{
    uint32_t index = fleet_add_monitor(fleet, fleet->monitor_count ? "second" : "first");
    FleetMonitor *monitor = &fleet->monitors[index];
    monitor->pairs = random_chance(random, 0.25);
    monitor->mode = random_chance(random, 0.7) ? MODE_WITNESS : (Mode)random_below(random, MODE_COUNT);
    monitor->window = random_chance(random, 0.03) ? 60 : 1 + random_below(random, 4);
    monitor->quantity_count = 1 + random_below(random, QUANTITIES);
    choose_measure(random, monitor);
    for (uint32_t sensor = 0; sensor < fleet->sensor_count; sensor++)
        if (sensor < 2 || random_chance(random, 0.9))
            monitor_add_member(monitor, sensor, (uint32_t[]){QUANTITIES * sensor, QUANTITIES * sensor + 1});
    double density = random_chance(random, 0.5) ? 1 : 0.25 + random_unit(random) / 2;
    for (uint32_t a = 0; a < monitor->member_count; a++)
        for (uint32_t b = 0; b < a; b++)
            if (random_chance(random, density))
                monitor_connect(monitor, a, b);
    for (uint32_t m = 0; m < monitor->member_count; m++)
        if (random_chance(random, 0.5))
            monitor->members[m].min_support = random_below(random, monitor->members[m].neighbor_count + 1);
}

/* A shared walk, plus steps, drift and noise of the input's own. On a grid of tenths, exact ties are common.
 */
static void fill_input(Random *random, World *world, uint32_t input, Random shared, double level)
{
    static const double noises[] = {0, 0, 0.03, 0.3}, steps[] = {0, 0, 0, 2, -2, 1, 2.1, 1.9, 10};
    double noise = noises[random_below(random, COUNT_OF(noises))], offset = 0, drift = 0;
    double pace = random_chance(&shared, 0.3) ? 0 : 0.1;
    bool on_grid = random_chance(&shared, 0.6);
    for (Epoch epoch = world->first; epoch < world->first + world->epochs; epoch++) {
        level += pace * random_normal(&shared);
        if (random_chance(random, 0.02)) {
            offset = steps[random_below(random, COUNT_OF(steps))];
            drift = random_chance(random, 0.3) ? 0.1 * random_normal(random) : 0;
        }
        offset += drift;
        double value = level + offset + noise * random_normal(random);
        world_reading(world, epoch, input)->value = on_grid ? round(10 * value) / 10 : value;
    }
}

static void spoil_input(Random *random, World *world, uint32_t input)
{
    static const Reason reasons[] = {REASON_ERROR_CODE, REASON_STUCK, REASON_TOO_OLD, REASON_NONE};
    static const double nonsense[] = {NAN, INFINITY, -1e300};
    int64_t left = random_chance(random, 0.1) ? 10 : 0;
    Reason reason = REASON_NEVER_READ;
    for (Epoch epoch = world->first; epoch < world->first + world->epochs; epoch++) {
        if (left <= 0 && random_chance(random, 0.008)) {
            left = 1 + random_below(random, random_chance(random, 0.5) ? 2 : 60);
            reason = reasons[random_below(random, COUNT_OF(reasons))];
        }
        if (left-- > 0)
            *world_reading(world, epoch, input) =
                (Reading){nonsense[random_below(random, COUNT_OF(nonsense))], reason};
    }
}

World world_random(Random *random, const WorldPlan *plan)
{
    World world = begin(plan);
    Fleet *fleet = world.fleet;
    uint32_t nodes = 1 + random_below(random, 7), transports = random_below(random, 3);
    uint32_t most_sensors = nodes < 3 || random_chance(random, 0.3) ? 1 + 16 / nodes : 1;
    for (uint32_t i = 0; i < nodes; i++) {
        /* All unicast, all in one group, or a mix of unicast and two groups. */
        uint32_t node = add_node(fleet, (uint16_t)(transports < 2 ? transports : random_below(random, 3)));
        for (uint32_t count = 1 + random_below(random, most_sensors); count > 0; count--)
            add_sensor(fleet, node, QUANTITIES);
    }
    do
        add_monitor(random, fleet);
    while (fleet->monitor_count < 2 && random_chance(random, 0.3));
    finish(&world);

    uint64_t shared = random_next(random);
    double level = random_chance(random, 0.3) ? 0 : 20.1;
    for (uint32_t input = 0; input < fleet->input_count; input++) {
        fill_input(random, &world, input, (Random){shared + input % QUANTITIES}, level);
        if (plan->bad_readings)
            spoil_input(random, &world, input);
    }
    return world;
}

World world_plain(uint32_t nodes, bool multicast, const WorldPlan *plan)
{
    World world = begin(plan);
    fleet_add_monitor(world.fleet, "plain");
    FleetMonitor *monitor = world.fleet->monitors;
    monitor->threshold = 2;
    for (uint32_t i = 0; i < nodes; i++) {
        add_sensor(world.fleet, add_node(world.fleet, multicast), 1);
        monitor_add_member(monitor, i, &i);
        monitor->members[i].min_support = 2;
        for (uint32_t other = 0; other < i; other++)
            monitor_connect(monitor, i, other);
    }
    finish(&world);
    for (int64_t i = 0; i < world.epochs * nodes; i++)
        world.readings[i].value = 20;
    return world;
}

void world_free(World *world)
{
    fleet_free(world->fleet);
    free(world->readings);
}

void world_sample(const World *world, uint32_t node, Epoch epoch, Reading *readings)
{
    const FleetNode *of = &world->fleet->nodes[node];
    bool inside = epoch >= world->first && epoch < world->first + world->epochs;
    for (uint32_t i = 0; i < of->input_count; i++)
        readings[i] = inside ? *world_reading(world, epoch, of->inputs[i]) : (Reading){1000.0 + i};
}
