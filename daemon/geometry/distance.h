/* The zone of "the norm of the difference is at most a radius", which cosine and correlation reduce to. */
#pragma once

#include "daemon/geometry/family.h"

typedef struct {
    Measure norm;
    uint32_t count;
    double radius;
    double size; /* what rounding before this point was relative to, or 0 if the vectors are exact */
} Nearness;

Margin nearness_margin(const Nearness *nearness, const double *x, const double *y);

bool nearness_zone_holds(const Nearness *nearness, ZoneShape shape, const References *references,
                         const double *x);
