/* A monitor's measure and threshold: the color of two vectors. Vectors are finite, with no value beyond a
 * few times MAX_MAGNITUDE. They hold the window oldest first, and within an epoch each quantity in turn. */
#pragma once

#include "common/fleet/fleet.h"

typedef struct MeasureFamily MeasureFamily;

typedef struct {
    const MeasureFamily *family;
    Measure measure;
    uint32_t window, quantities, dimensions;
    double threshold;
    double bound; /* the threshold with its tolerance, in the form that the family compares with */
} Geometry;

Geometry geometry_of(const FleetMonitor *monitor);

/* False for a zero vector under cosine and a constant one under correlation. */
bool geometry_defined(const Geometry *geometry, const double *x);

/* The true color of two defined vectors; the same whichever comes first. */
bool geometry_similar(const Geometry *geometry, const double *x, const double *y);

/* How far the pair is from changing color: above 0 if similar, below if not. It only ranks neighbors. */
double geometry_margin(const Geometry *geometry, const double *x, const double *y);
