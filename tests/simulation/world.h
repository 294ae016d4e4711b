/* A random fleet with random readings, all from one seed. */
#pragma once

#include "common/base/random.h"
#include "common/fleet/fleet.h"
#include "common/verdict/verdict.h"

typedef struct {
    Fleet *fleet;
    Epoch first;
    int64_t epochs;
    Reading *readings; /* a row of the fleet's inputs for each epoch */
} World;

typedef struct {
    int64_t epoch_ms, epochs, heartbeat_epochs, history_epochs;
    bool bad_readings; /* invalid and stale ones come and go */
} WorldPlan;

World world_random(Random *random, const WorldPlan *plan);

/* One sensor a node, all neighbors, threshold 2 and a minimum support of 2. They read 20 until changed. */
World world_plain(uint32_t nodes, bool multicast, const WorldPlan *plan);

void world_free(World *world);

static inline Reading *world_reading(const World *world, Epoch epoch, uint32_t input)
{
    return &world->readings[(epoch - world->first) * world->fleet->input_count + input];
}

/* The node's inputs. Outside the world's epochs they are nonsense, which must never count. */
void world_sample(const World *world, uint32_t node, Epoch epoch, Reading *readings);
