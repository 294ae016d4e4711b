/* The paper's mergeSyn: expectation maximization, started from the greedy grouping of pairing.h. */
#pragma once

#include "common/mixture/mixture.h"

/* Leaves at most `limit` clusters, with the same total mass, mean and covariance. Differences below
 * `least_deviation`, one for each dimension, count for little. */
void mixture_merge(Mixture *mixture, uint32_t limit, const double *least_deviation);

/* The same, but up to `few` samples that were never merged stay as they are. So few cannot tell how the
 * dimensions compare in scale, and a good sample that is merged with a bad one never comes apart from it. */
void mixture_merge_unless_few(Mixture *mixture, uint32_t limit, uint32_t few, const double *least_deviation);
