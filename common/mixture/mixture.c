#include "common/mixture/mixture.h"

#include <math.h>
#include <string.h>

#include "common/base/memory.h"

static size_t cluster_size(const Mixture *mixture)
{
    return cluster_length(mixture->dimensions) * sizeof(double);
}

void mixture_free(Mixture *mixture)
{
    free(mixture->numbers);
    *mixture = (Mixture){mixture->dimensions};
}

/* Returns the first of the new clusters. */
static Cluster *extend(Mixture *mixture, uint32_t count)
{
    mixture->count += count;
    if (mixture->count > mixture->capacity || !mixture->numbers) {
        mixture->capacity = mixture->count + mixture->capacity / 2 + 1;
        mixture->numbers = memory_resize(mixture->numbers, mixture->capacity, cluster_size(mixture));
    }
    return memset(mixture_cluster(mixture, mixture->count - count), 0, count * cluster_size(mixture));
}

Cluster *mixture_add(Mixture *mixture)
{
    return extend(mixture, 1);
}

void mixture_add_sample(Mixture *mixture, const double *sample)
{
    Cluster *cluster = mixture_add(mixture);
    cluster->mass = SAMPLE_MASS;
    memcpy(cluster->mean, sample, mixture->dimensions * sizeof *sample);
}

void mixture_append(Mixture *mixture, const Mixture *other)
{
    if (other->count)
        memcpy(extend(mixture, other->count), other->numbers, other->count * cluster_size(other));
}

double mixture_mass(const Mixture *mixture)
{
    double mass = 0;
    for (uint32_t i = 0; i < mixture->count; i++)
        mass += mixture_cluster(mixture, i)->mass;
    return mass;
}

bool mixture_is_point(const Mixture *mixture, uint32_t index)
{
    for (uint32_t i = 0; i < mixture->dimensions; i++)
        if (mixture_deviation(mixture, index, i) > 0)
            return false;
    return true;
}

void mixture_drop_massless(Mixture *mixture)
{
    for (uint32_t i = mixture->count; i-- > 0;)
        if (mixture_cluster(mixture, i)->mass == 0)
            memmove(mixture_cluster(mixture, i), mixture_cluster(mixture, --mixture->count),
                    cluster_size(mixture));
}

Mixture mixture_halve(Mixture *mixture)
{
    Mixture half = {mixture->dimensions};
    mixture_append(&half, mixture);
    for (uint32_t i = 0; i < half.count; i++) {
        Cluster *given = mixture_cluster(&half, i);
        given->mass = floor(given->mass / 2);
        mixture_cluster(mixture, i)->mass -= given->mass;
    }
    mixture_drop_massless(&half);
    return half;
}

/* Definition 3 of the paper. Written with differences, so that identical clusters merge without rounding. */
static void cluster_merge(Cluster *into, const Cluster *other, uint32_t dimensions)
{
    if (into->mass == 0) {
        memcpy(into, other, cluster_length(dimensions) * sizeof(double));
        return;
    }
    double kept = into->mass / (into->mass + other->mass), added = other->mass / (into->mass + other->mass);
    double apart[MAX_SAMPLE_DIMENSIONS];
    into->mass += other->mass;
    for (uint32_t i = 0; i < dimensions; i++) {
        apart[i] = other->mean[i] - into->mean[i];
        into->mean[i] += added * apart[i];
    }
    double *covariance = into->mean + dimensions;
    const double *theirs = other->mean + dimensions;
    for (uint32_t i = 0, at = 0; i < dimensions; i++)
        for (uint32_t j = 0; j < dimensions; j++, at++)
            covariance[at] =
                kept * covariance[at] + added * theirs[at] + kept * added * (apart[i] * apart[j]);
}

Mixture mixture_regroup(const Mixture *mixture, const uint32_t *groups, uint32_t group_count)
{
    Mixture merged = {mixture->dimensions};
    extend(&merged, group_count);
    for (uint32_t i = 0; i < mixture->count; i++)
        if (groups[i] != NO_GROUP)
            cluster_merge(mixture_cluster(&merged, groups[i]), mixture_cluster(mixture, i),
                          mixture->dimensions);
    return merged;
}
