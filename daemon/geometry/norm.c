#include "daemon/geometry/norm.h"

/* Small whole exponents, the usual ones, are several times faster by multiplication. */
static double power(double base, double exponent)
{
    if (exponent > 8 || exponent != (int)exponent)
        return pow(base, exponent);
    double product = 1;
    for (int i = 0; i < (int)exponent; i++)
        product *= base;
    return product;
}

double norm_of_order(double order, const double *v, uint32_t count)
{
    double largest = norm_largest(v, count), sum = 0;
    if (largest == 0)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        sum += power(fabs(v[i]) / largest, order);
    return largest * pow(sum, 1 / order);
}

static double sign_of(double value)
{
    return (value > 0) - (value < 0);
}

static double tangent_of_sum(const double *at, const double *v, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += sign_of(at[i]) * v[i];
    return sum;
}

static double tangent_of_largest(const double *at, const double *v, uint32_t count)
{
    uint32_t largest = 0;
    for (uint32_t i = 1; i < count; i++)
        largest = fabs(at[i]) > fabs(at[largest]) ? i : largest;
    return sign_of(at[largest]) * v[largest];
}

static double tangent_of_order(double order, const double *at, const double *v, uint32_t count)
{
    double largest = norm_largest(at, count), sum = 0, product = 0;
    if (largest == 0)
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        double size = fabs(at[i]) / largest, weight = power(size, order - 1);
        sum += weight * size;
        product += sign_of(at[i]) * weight * v[i];
    }
    return product / (order == 2 ? sqrt(sum) : pow(sum, 1 - 1 / order));
}

double norm_tangent(Measure norm, const double *at, const double *v, uint32_t count)
{
    switch (norm.kind) {
    case MEASURE_LINF:
        return tangent_of_largest(at, v, count);
    case MEASURE_L1:
        return tangent_of_sum(at, v, count);
    default:
        return tangent_of_order(norm.kind == MEASURE_L2 ? 2 : norm.order, at, v, count);
    }
}

double norm_stretch(Measure norm, uint32_t count)
{
    if (norm.kind == MEASURE_L1)
        return sqrt(count);
    return norm.kind == MEASURE_LK && norm.order < 2 ? pow(count, 1 / norm.order - 0.5) : 1;
}
