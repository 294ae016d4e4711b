/* What a family of measures provides. To add a measure, add a row to the table in geometry.c. */
#pragma once

#include "daemon/geometry/safe_zone.h"

#include <float.h>
#include <stddef.h>

/* A value this close to the threshold is similar: relatively for distances, absolutely for similarities. */
#define TIE_TOLERANCE 1e-9

typedef struct {
    double value; /* 0 or more if similar */
    double guard; /* no processor's rounding moves the value further */
} Margin;

struct MeasureFamily {
    double (*bound)(double threshold);
    bool (*defined)(const Geometry *geometry, const double *x); /* NULL if every vector is */
    Margin (*margin)(const Geometry *geometry, const double *x, const double *y);
    bool (*zone_holds)(const Geometry *geometry, ZoneShape shape, const References *references,
                       const double *x);
};

extern const MeasureFamily distance_family, cosine_family, correlation_family, jaccard_family;

/* Covers the rounding of sums of MAX_DIMENSIONS terms that add up to `size`, and underflow. It is far below
 * TIE_TOLERANCE and 0 for a size of 0, so that a constant tie has a zone and stays silent. */
static inline double rounding_guard(double size)
{
    return size > 0 ? size * 1e-12 + DBL_MIN : 0;
}

static inline bool margin_is_clear(Margin margin)
{
    return margin.value >= margin.guard || margin.value < -margin.guard;
}
