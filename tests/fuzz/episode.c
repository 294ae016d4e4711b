#include "tests/fuzz/episode.h"

#include "cli/simulation/testbed.h"
#include "common/fleet/gossip_plan.h"
#include "tests/simulation/world.h"

enum {
    EPOCHS = 30,
    EPOCH_MS = 10000,
};

typedef struct {
    World world;
    bool first_node_cut_off;
} Episode;

static void sample(void *context, uint32_t node, Epoch epoch, Reading *readings)
{
    world_sample(&((Episode *)context)->world, node, epoch, readings);
}

static bool path_open(void *context, uint32_t from, uint32_t to)
{
    return !((Episode *)context)->first_node_cut_off || (from != 0 && to != 0);
}

static void disturb(Episode *episode, Testbed *testbed, Random *random)
{
    uint32_t node_count = episode->world.fleet->node_count, victim = random_below(random, node_count + 1);
    uint32_t party = victim < node_count ? victim : PARTY_COORDINATOR;
    episode->first_node_cut_off = random_chance(random, 0.2);
    if (random_chance(random, 0.3)) {
        testbed_kill(testbed, party);
        testbed_start(testbed, party, 0);
    }
}

static uint64_t digest(const Testbed *testbed, const World *world)
{
    Traffic traffic = testbed_traffic(testbed);
    uint64_t hash = traffic_bytes(&traffic);
    for (uint32_t subject = 0; subject < world->fleet->subject_count; subject++) {
        const Timeline *timeline = &testbed_timelines(testbed)[subject];
        for (uint32_t run = 0; run < timeline->count; run++)
            hash = (hash * 31 + (uint64_t)timeline->runs[run].first) * 31 + timeline->runs[run].verdict.state;
    }
    return hash;
}

/* A fuzzer needs many runs more than large ones. */
static World small_world(Random *random)
{
    WorldPlan plan = {EPOCH_MS, EPOCHS, .heartbeat_epochs = 4, .history_epochs = 16, .bad_readings = true};
    for (;;) {
        World world = world_random(random, &plan);
        if (world.fleet->node_count >= 2 && world.fleet->sensor_count <= 4)
            return world;
        world_free(&world);
    }
}

uint64_t episode_run(uint64_t seed)
{
    Random random = {seed};
    Episode episode = {small_world(&random)};
    const World *world = &episode.world;
    world->fleet->gossip.enabled = true;
    world->fleet->gossip.rounds = 4;
    world->fleet->gossip.monitor = gossip_default_monitor(world->fleet);

    Faults faults = {.loss = random_chance(&random, 0.3) ? 0.2 : 0, .seed = seed};
    Testbed *testbed =
        testbed_new(world->fleet, &faults, world->first * EPOCH_MS - 1, world->first + EPOCHS - 1,
                    &(TestbedHooks){&episode, sample, .path_open = path_open});
    testbed_start(testbed, PARTY_COORDINATOR, 0);
    for (uint32_t node = 0; node < world->fleet->node_count; node++)
        testbed_start(testbed, node, 0);
    for (int64_t row = 8; row < EPOCHS; row += 8) {
        testbed_run(testbed, (world->first + row) * EPOCH_MS + EPOCH_MS / 2);
        disturb(&episode, testbed, &random);
    }
    testbed_run(testbed, (world->first + EPOCHS + 2) * EPOCH_MS);
    coordinator_conclude(testbed_coordinator(testbed), world->first + EPOCHS - 1);

    uint64_t hash = digest(testbed, world);
    testbed_free(testbed);
    world_free(&episode.world);
    return hash;
}
