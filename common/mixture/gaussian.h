/* The density of one cluster. Matrices are square and stored row by row. */
#pragma once

#include "common/mixture/mixture.h"

typedef double Matrix[MAX_SAMPLE_DIMENSIONS * MAX_SAMPLE_DIMENSIONS];

/* The lower triangular Cholesky factor. A direction in which the covariance is singular gets a zero column.
 */
void covariance_factor(const double *covariance, uint32_t dimensions, double *factor);
void covariance_from_factor(const double *factor, uint32_t dimensions, double *covariance);

typedef struct {
    uint32_t dimensions;
    double mean[MAX_SAMPLE_DIMENSIONS];
    Matrix precision;
    double log_peak; /* of its mass times its density, up to a constant */
} Gaussian;

/* The square of `least_deviation`, which must be positive, is added to each variance. */
void gaussian_init(Gaussian *gaussian, uint32_t dimensions, double mass, const double *mean,
                   const double *covariance, const double *least_deviation);

/* The squared Mahalanobis distance; infinity if it overflows. */
double gaussian_distance(const Gaussian *gaussian, const double *point);
