/* Greedy grouping of a mixture's clusters: the cheapest pair is joined first.
 *
 * A pair costs its squared distance times the square root of its reduced mass. Weighted by the whole mass
 * (Ward), a lone outlier would be swallowed; not weighted at all, the tails would take every cluster.
 * The reduced mass counts 1 + s times, for a pair that holds s even shares: a cluster that grows far beyond
 * its share is where a distribution is described worst. */
#pragma once

#include "common/mixture/mixture.h"

/* Puts dimensions with different units on one footing. Medians, so that outliers do not set it. */
typedef struct {
    double center[MAX_SAMPLE_DIMENSIONS], unit[MAX_SAMPLE_DIMENSIONS];
} Scale;

/* The mixture must not be empty. Units are positive, and no smaller than `least_unit`. */
Scale scale_of(const Mixture *mixture, const double *least_unit);

/* Groups are numbered from 0 to `count`, and renumbered by each join. */
typedef struct {
    uint32_t dimensions, cluster_count, count;
    uint32_t groups[MAX_UNMERGED]; /* of each cluster */
    double mass[MAX_UNMERGED];
    double crowding; /* the inverse of an even share of the mass */
    double position[MAX_SAMPLE_DIMENSIONS][MAX_UNMERGED];
    /* A group's cheapest partner. Once that has changed it is NO_GROUP, and the cost is a lower bound. */
    uint32_t partner[MAX_UNMERGED];
    double cost[MAX_UNMERGED];
} Pairing;

/* Each cluster starts as a group. `limit` is the number of groups that are to share the mass. */
void pairing_start(Pairing *pairing, const Mixture *mixture, const Scale *scale, uint32_t limit);

/* The group whose `cost` and `partner` are those of the cheapest pair. There must be two groups or more. */
uint32_t pairing_cheapest(Pairing *pairing);
void pairing_join(Pairing *pairing, uint32_t cheapest);
