/* Safe zones: while both ends of a link stay in theirs, the pair has the color of its two references. */
#pragma once

#include "daemon/geometry/geometry.h"

typedef enum {
    ZONE_BALL,        /* the paper's: the ball over the estimate and the drift vector has one color */
    ZONE_CONVEX_BALL, /* the paper's Convex: the whole similar region, but a ball for a dissimilar pair */
    ZONE_WIDE,        /* the whole similar region, or a half-space */
} ZoneShape;

/* Both ends of a link compute the same references, with `own` and `other` swapped. */
typedef struct {
    double own[MAX_DIMENSIONS], other[MAX_DIMENSIONS];
} References;

/* Whether the defined vector `x` is in this end's zone. The zone is empty if the references are so close to
 * the threshold that another processor could give them the other color. */
bool safe_zone_holds(const Geometry *geometry, ZoneShape shape, const References *references,
                     const double *x);

/* For an epoch in which the other end has announced, so that its reference is its true vector: whether
 * every processor gives `x` and this end's reference the same color against it. */
bool safe_zone_same_color(const Geometry *geometry, const References *references, const double *x);
