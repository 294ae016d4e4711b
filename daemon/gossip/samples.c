#include "daemon/gossip/samples.h"

#include <math.h>

#include "common/base/memory.h"

enum {
    MAX_DEPTH = 1024,
};

void samples_init(Samples *samples, const Fleet *fleet, const GossipPlan *plan, uint32_t node, Epoch first)
{
    int64_t depth = 2 + (plan->generation_ms + fleet->max_clock_skew_ms) / fleet->epoch_ms;
    *samples = (Samples){
        .fleet = fleet,
        .dimensions = plan->dimensions,
        .depth = (uint32_t)earlier(depth, MAX_DEPTH),
        .first = first,
        .latest = first - 1,
    };
    for (uint32_t i = 0; i < fleet->nodes[node].membership_count; i++) {
        FleetMembership membership = fleet->nodes[node].memberships[i];
        if (membership.monitor == fleet->gossip.monitor)
            *APPEND(samples->members, samples->count) = membership.member;
    }
    samples->ring = memory_new(samples->depth * samples_row_length(samples), sizeof *samples->ring);
}

void samples_free(Samples *samples)
{
    free(samples->members);
    free(samples->ring);
}

static double *row_of(const Samples *samples, Epoch epoch)
{
    return samples->ring + (size_t)((epoch - samples->first) % samples->depth) * samples_row_length(samples);
}

static void take_sample(const Samples *samples, uint32_t member, const Reading *node_inputs, double *sample)
{
    const Fleet *fleet = samples->fleet;
    const FleetMonitor *monitor = &fleet->monitors[fleet->gossip.monitor];
    for (uint32_t i = 0; i < monitor->quantity_count; i++) {
        const Reading *reading = &node_inputs[fleet->inputs[monitor->members[member].inputs[i]].position];
        if (reading->reason != REASON_NONE || !(fabs(reading->value) <= MAX_MAGNITUDE)) {
            sample[0] = NAN;
            return;
        }
        sample[i] = reading->value;
    }
    for (uint32_t i = monitor->quantity_count; i < samples->dimensions; i++)
        sample[i] = gossip_sensor(fleet, member)->position[i - monitor->quantity_count];
}

void samples_add(Samples *samples, Epoch epoch, const Reading *node_inputs)
{
    if (epoch != samples->latest + 1)
        samples->first = epoch;
    samples->latest = epoch;
    double *row = row_of(samples, epoch);
    for (size_t i = 0; i < samples->count; i++)
        take_sample(samples, samples->members[i], node_inputs, row + i * samples->dimensions);
}

const double *samples_row(const Samples *samples, Epoch epoch)
{
    bool kept =
        epoch >= samples->first && epoch <= samples->latest && samples->latest - epoch < samples->depth;
    return kept ? row_of(samples, epoch) : NULL;
}

const double *samples_in_row(const Samples *samples, const double *row, uint32_t sensor)
{
    const double *sample = row ? row + (size_t)sensor * samples->dimensions : NULL;
    return sample && !isnan(*sample) ? sample : NULL;
}
