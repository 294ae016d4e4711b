#include "common/mixture/gaussian.h"

#include <math.h>
#include <string.h>

/* What is left of a variance below this share of it is rounding. */
#define SINGULAR 1e-12

void covariance_factor(const double *covariance, uint32_t dimensions, double *factor)
{
    size_t d = dimensions;
    memset(factor, 0, d * d * sizeof *factor);
    for (size_t row = 0; row < d; row++)
        for (size_t column = 0; column <= row; column++) {
            double rest = covariance[row * d + column], pivot = factor[column * d + column];
            for (size_t i = 0; i < column; i++)
                rest -= factor[row * d + i] * factor[column * d + i];
            if (column == row && rest > SINGULAR * covariance[row * d + row])
                factor[row * d + row] = sqrt(rest);
            else if (pivot > 0)
                factor[row * d + column] = rest / pivot;
        }
}

void covariance_from_factor(const double *factor, uint32_t dimensions, double *covariance)
{
    size_t d = dimensions;
    for (size_t row = 0; row < d; row++)
        for (size_t column = 0; column <= row; column++) {
            double sum = 0;
            for (size_t i = 0; i <= column; i++)
                sum += factor[row * d + i] * factor[column * d + i];
            covariance[row * d + column] = covariance[column * d + row] = sum;
        }
}

/* Gives the inverse of the covariance that has this factor. */
static void invert(const double *factor, size_t d, double *precision)
{
    Matrix inverse; /* of the factor, lower triangular too */
    for (size_t column = 0; column < d; column++)
        for (size_t row = column; row < d; row++) {
            double rest = row == column;
            for (size_t i = column; i < row; i++)
                rest -= factor[row * d + i] * inverse[i * d + column];
            inverse[row * d + column] = rest / factor[row * d + row];
        }
    for (size_t row = 0; row < d; row++)
        for (size_t column = 0; column <= row; column++) {
            double sum = 0;
            for (size_t i = row; i < d; i++)
                sum += inverse[i * d + row] * inverse[i * d + column];
            precision[row * d + column] = precision[column * d + row] = sum;
        }
}

void gaussian_init(Gaussian *gaussian, uint32_t dimensions, double mass, const double *mean,
                   const double *covariance, const double *least_deviation)
{
    size_t d = dimensions;
    Matrix widened, factor;
    memcpy(widened, covariance, d * d * sizeof *widened);
    /* The relative part keeps a huge singular covariance invertible, where the absolute one is lost. */
    for (size_t i = 0; i < d; i++)
        widened[i * d + i] += 1e3 * SINGULAR * widened[i * d + i] + least_deviation[i] * least_deviation[i];
    covariance_factor(widened, dimensions, factor);
    invert(factor, d, gaussian->precision);
    gaussian->dimensions = dimensions;
    gaussian->log_peak = log(mass);
    for (size_t i = 0; i < d; i++) {
        gaussian->mean[i] = mean[i];
        gaussian->log_peak -= log(factor[i * d + i]);
    }
}

double gaussian_distance(const Gaussian *gaussian, const double *point)
{
    double distance = 0;
    for (uint32_t i = 0, at = 0; i < gaussian->dimensions; i++)
        for (uint32_t j = 0; j < gaussian->dimensions; j++, at++)
            distance +=
                gaussian->precision[at] * (point[i] - gaussian->mean[i]) * (point[j] - gaussian->mean[j]);
    return isfinite(distance) ? distance : INFINITY;
}
