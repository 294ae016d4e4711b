/* The Lk norms, without overflow or underflow. The common ones are inline: they run for every watched link
 * in every epoch. */
#pragma once

#include "common/fleet/fleet.h"

#include <math.h>

static const Measure euclidean = {.kind = MEASURE_L2};

/* For any finite order; slower than norm_of. */
double norm_of_order(double order, const double *v, uint32_t count);

/* The tangent plane of the norm at `at`, evaluated at `v`: never above the norm of `v`, and equal to it at
 * `at`. Negating both changes nothing, so the two ends of a link use one plane. It is 0 at the origin. */
double norm_tangent(Measure norm, const double *at, const double *v, uint32_t count);

/* The largest norm of a vector whose Euclidean length is 1. */
double norm_stretch(Measure norm, uint32_t count);

static inline double norm_largest(const double *v, uint32_t count)
{
    double largest = 0;
    for (uint32_t i = 0; i < count; i++)
        largest = fabs(v[i]) > largest ? fabs(v[i]) : largest;
    return largest;
}

static inline double sum_of_squares(const double *v, double scale, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (v[i] * scale) * (v[i] * scale);
    return sum;
}

static inline double norm_of(Measure norm, const double *v, uint32_t count)
{
    double sum = 0;
    switch (norm.kind) {
    case MEASURE_LINF:
        return norm_largest(v, count);
    case MEASURE_L1:
        for (uint32_t i = 0; i < count; i++)
            sum += fabs(v[i]);
        return sum;
    case MEASURE_L2:
        sum = sum_of_squares(v, 1, count); /* if it is tiny, squares may have underflowed */
        return sum > 1e-280 ? sqrt(sum) : sqrt(sum_of_squares(v, 0x1p600, count)) * 0x1p-600;
    default:
        return norm_of_order(norm.order, v, count);
    }
}
