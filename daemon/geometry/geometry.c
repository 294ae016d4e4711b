#include "daemon/geometry/family.h"

static const MeasureFamily *const families[] = {
    [MEASURE_L1] = &distance_family,
    [MEASURE_L2] = &distance_family,
    [MEASURE_LINF] = &distance_family,
    [MEASURE_LK] = &distance_family,
    [MEASURE_COSINE] = &cosine_family,
    [MEASURE_JACCARD] = &jaccard_family,
    [MEASURE_CORRELATION] = &correlation_family,
};

Geometry geometry_of(const FleetMonitor *monitor)
{
    const MeasureFamily *family = families[monitor->measure.kind];
    return (Geometry){
        .family = family,
        .measure = monitor->measure,
        .window = monitor->window,
        .quantities = monitor->quantity_count,
        .dimensions = monitor->window * monitor->quantity_count,
        .threshold = monitor->threshold,
        .bound = family->bound(monitor->threshold),
    };
}

bool geometry_defined(const Geometry *geometry, const double *x)
{
    return !geometry->family->defined || geometry->family->defined(geometry, x);
}

bool geometry_similar(const Geometry *geometry, const double *x, const double *y)
{
    return geometry_margin(geometry, x, y) >= 0;
}

double geometry_margin(const Geometry *geometry, const double *x, const double *y)
{
    return geometry->family->margin(geometry, x, y).value;
}
