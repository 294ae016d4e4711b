/* L1, L2, L∞ and Lk.
 *
 * With D the difference of the references, each end forms the drift vector u = D + 2 × drift. The true
 * difference is the mean of the two ends' drift vectors, so it lies in any convex set that holds both. */
#include "daemon/geometry/distance.h"

#include "daemon/geometry/norm.h"

#define FLATTENED __attribute__((flatten))

static inline Margin margin_at(const Nearness *nearness, double distance)
{
    return (Margin){nearness->radius - distance, rounding_guard(distance + nearness->size)};
}

Margin nearness_margin(const Nearness *nearness, const double *x, const double *y)
{
    double gap[MAX_DIMENSIONS];
    for (uint32_t i = 0; i < nearness->count; i++)
        gap[i] = x[i] - y[i];
    return margin_at(nearness, norm_of(nearness->norm, gap, nearness->count));
}

/* Euclidean, from a point to the similar region of L∞. */
static double distance_to_cube(const Nearness *nearness, const double *point)
{
    double excess[MAX_DIMENSIONS];
    for (uint32_t i = 0; i < nearness->count; i++)
        excess[i] = fmax(0, fabs(point[i]) - nearness->radius);
    return norm_of(euclidean, excess, nearness->count);
}

/* The paper's test: the ball whose diameter runs from the estimate to the drift vector has one color. */
static double ball_margin(const Nearness *nearness, bool similar, const double *gap, const double *drifted)
{
    double center[MAX_DIMENSIONS], spoke[MAX_DIMENSIONS];
    uint32_t count = nearness->count;
    for (uint32_t i = 0; i < count; i++) {
        center[i] = (drifted[i] + gap[i]) / 2;
        spoke[i] = (drifted[i] - gap[i]) / 2;
    }
    double reach = norm_of(euclidean, spoke, count) * norm_stretch(nearness->norm, count);
    if (!similar && nearness->norm.kind == MEASURE_LINF)
        return reach - distance_to_cube(nearness, center);
    double margin = nearness->radius - norm_of(nearness->norm, center, count);
    return similar ? margin - reach : margin + reach;
}

bool nearness_zone_holds(const Nearness *nearness, ZoneShape shape, const References *references,
                         const double *x)
{
    double gap[MAX_DIMENSIONS], drifted[MAX_DIMENSIONS];
    uint32_t count = nearness->count;
    for (uint32_t i = 0; i < count; i++) {
        gap[i] = references->own[i] - references->other[i];
        drifted[i] = gap[i] + 2 * (x[i] - references->own[i]);
    }
    double distance = norm_of(nearness->norm, gap, count);
    Margin declared = margin_at(nearness, distance);
    if (!margin_is_clear(declared))
        return false;

    bool similar = declared.value >= 0;
    double length = norm_of(nearness->norm, drifted, count), margin;
    if (shape == ZONE_BALL || (shape == ZONE_CONVEX_BALL && !similar))
        margin = ball_margin(nearness, similar, gap, drifted);
    else
        margin = nearness->radius - (similar ? length : norm_tangent(nearness->norm, gap, drifted, count));
    double guard = rounding_guard(distance + length + nearness->size);
    return similar ? margin >= guard : margin < -guard;
}

static Nearness nearness_of(const Geometry *geometry)
{
    return (Nearness){.norm = geometry->measure, .count = geometry->dimensions, .radius = geometry->bound};
}

/* In one dimension all norms are one. Flattened with these constants, the code above has no loop left. */
static Nearness nearness_on_line(const Geometry *geometry)
{
    return (Nearness){.norm = {.kind = MEASURE_L1}, .count = 1, .radius = geometry->bound};
}

static double distance_bound(double threshold)
{
    return threshold * (1 + TIE_TOLERANCE);
}

FLATTENED static Margin distance_margin(const Geometry *geometry, const double *x, const double *y)
{
    Nearness line = nearness_on_line(geometry), space = nearness_of(geometry);
    return geometry->dimensions == 1 ? nearness_margin(&line, x, y) : nearness_margin(&space, x, y);
}

FLATTENED static bool distance_zone_holds(const Geometry *geometry, ZoneShape shape,
                                          const References *references, const double *x)
{
    Nearness line = nearness_on_line(geometry), space = nearness_of(geometry);
    return geometry->dimensions == 1 ? nearness_zone_holds(&line, shape, references, x)
                                     : nearness_zone_holds(&space, shape, references, x);
}

const MeasureFamily distance_family = {distance_bound, NULL, distance_margin, distance_zone_holds};
