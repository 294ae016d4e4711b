/* Cosine and correlation. The cosine is at least T exactly when the unit vectors are within √(2 − 2T) of
 * each other, and correlation is the cosine of the centered vectors. */
#include "daemon/geometry/distance.h"
#include "daemon/geometry/norm.h"

static bool cosine_defined(const Geometry *geometry, const double *x)
{
    return norm_largest(x, geometry->dimensions) > 0;
}

static bool correlation_defined(const Geometry *geometry, const double *x)
{
    for (uint32_t i = 1; i < geometry->dimensions; i++)
        if (x[i] != x[0])
            return true;
    return false;
}

static void direction_of(const Geometry *geometry, const double *x, double *unit)
{
    uint32_t count = geometry->dimensions;
    bool centered = geometry->measure.kind == MEASURE_CORRELATION;
    /* Taking away a reading first is exact for a nearly constant vector; taking away the mean is not. */
    for (uint32_t i = 0; i < count; i++)
        unit[i] = centered ? x[i] - x[0] : x[i];
    double largest = norm_largest(unit, count), sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += unit[i] /= largest;
    double mean = centered ? sum / count : 0;
    for (uint32_t i = 0; i < count; i++)
        unit[i] -= mean;
    double scale = 1 / norm_of(euclidean, unit, count);
    for (uint32_t i = 0; i < count; i++)
        unit[i] *= scale;
}

static Nearness nearness_of(const Geometry *geometry)
{
    return (Nearness){.norm = euclidean, .count = geometry->dimensions, .radius = geometry->bound, .size = 1};
}

static double direction_bound(double threshold)
{
    return sqrt(2 - 2 * (threshold - TIE_TOLERANCE));
}

static Margin direction_margin(const Geometry *geometry, const double *x, const double *y)
{
    double unit_x[MAX_DIMENSIONS], unit_y[MAX_DIMENSIONS];
    direction_of(geometry, x, unit_x);
    direction_of(geometry, y, unit_y);
    Nearness nearness = nearness_of(geometry);
    return nearness_margin(&nearness, unit_x, unit_y);
}

static bool direction_zone_holds(const Geometry *geometry, ZoneShape shape, const References *references,
                                 const double *x)
{
    if (geometry->threshold <= -1)
        return true; /* even opposite directions are similar */
    References units;
    double unit[MAX_DIMENSIONS];
    direction_of(geometry, references->own, units.own);
    direction_of(geometry, references->other, units.other);
    direction_of(geometry, x, unit);
    Nearness nearness = nearness_of(geometry);
    return nearness_zone_holds(&nearness, shape, &units, unit);
}

const MeasureFamily cosine_family = {direction_bound, cosine_defined, direction_margin, direction_zone_holds};
const MeasureFamily correlation_family = {direction_bound, correlation_defined, direction_margin,
                                          direction_zone_holds};
