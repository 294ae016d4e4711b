/* The recent samples of this node's sensors: news of a generation can come some epochs after its own. */
#pragma once

#include "common/fleet/gossip_plan.h"
#include "common/verdict/verdict.h"

typedef struct {
    const Fleet *fleet;
    uint32_t *members, count; /* this node's, in the monitor */
    uint32_t dimensions, depth;
    Epoch first, latest;
    double *ring;
} Samples;

/* A row holds a sample for each of the `count` sensors. One without a reading starts with NaN. */
static inline size_t samples_row_length(const Samples *samples)
{
    return (size_t)samples->count * samples->dimensions;
}

void samples_init(Samples *samples, const Fleet *fleet, const GossipPlan *plan, uint32_t node, Epoch first);
void samples_free(Samples *samples);

void samples_add(Samples *samples, Epoch epoch, const Reading *node_inputs);

/* NULL if the epoch was not sampled, or is no longer kept. */
const double *samples_row(const Samples *samples, Epoch epoch);

/* NULL if the row is, or if the sensor had no reading. */
const double *samples_in_row(const Samples *samples, const double *row, uint32_t sensor);
