/* The paper's mergeSyn: expectation maximization, started from the greedy grouping of pairing.h. */
#pragma once

#include "common/mixture/mixture.h"

/* Leaves at most `limit` clusters, with the same total mass, mean and covariance. Differences below
 * `least_deviation`, one for each dimension, count for little. */
void mixture_merge(Mixture *mixture, uint32_t limit, const double *least_deviation);
