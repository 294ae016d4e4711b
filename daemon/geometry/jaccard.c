/* The extended Jaccard coefficient. It is at least T exactly when c‖X+Y‖ − ‖X−Y‖ ≥ 0, with
 * c = √((1−T) / (1+3T)). Putting its tangent plane in the place of one norm leaves a convex set of one
 * color, and the true pair is the mean of the two ends' drifted pairs, as for the distances. */
#include "daemon/geometry/family.h"
#include "daemon/geometry/norm.h"

typedef struct {
    double sum[MAX_DIMENSIONS], gap[MAX_DIMENSIONS];
    double sum_length, gap_length;
} Pair;

static void pair_measure(Pair *pair, uint32_t count)
{
    pair->sum_length = norm_of(euclidean, pair->sum, count);
    pair->gap_length = norm_of(euclidean, pair->gap, count);
}

static void pair_set(Pair *pair, const double *x, const double *y, double scale, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        pair->sum[i] = (x[i] + y[i]) * scale;
        pair->gap[i] = (x[i] - y[i]) * scale;
    }
    pair_measure(pair, count);
}

static Margin pair_margin(const Pair *pair, double c)
{
    double reach = c * pair->sum_length;
    return (Margin){reach - pair->gap_length, rounding_guard(reach + pair->gap_length)};
}

/* The coefficient is never below -1/3. */
static double jaccard_bound(double threshold)
{
    double least = threshold - TIE_TOLERANCE;
    return 1 + 3 * least > 0 ? sqrt((1 - least) / (1 + 3 * least)) : INFINITY;
}

static Margin jaccard_margin(const Geometry *geometry, const double *x, const double *y)
{
    if (isinf(geometry->bound))
        return (Margin){1, 0};
    Pair pair;
    pair_set(&pair, x, y, 1, geometry->dimensions);
    if (pair.sum_length + pair.gap_length < 1e-280) /* too few digits down here, and scale changes no color */
        pair_set(&pair, x, y, 0x1p128, geometry->dimensions);
    return pair_margin(&pair, geometry->bound);
}

static bool jaccard_zone_holds(const Geometry *geometry, ZoneShape shape, const References *references,
                               const double *x)
{
    double c = geometry->bound;
    if (isinf(c))
        return true;
    uint32_t count = geometry->dimensions;
    Pair pair, drifted;
    pair_set(&pair, references->own, references->other, 1, count);
    Margin declared = pair_margin(&pair, c);
    if (!margin_is_clear(declared))
        return false;

    double drift[MAX_DIMENSIONS];
    for (uint32_t i = 0; i < count; i++) {
        drift[i] = 2 * (x[i] - references->own[i]);
        drifted.sum[i] = pair.sum[i] + drift[i];
        drifted.gap[i] = pair.gap[i] + drift[i];
    }
    pair_measure(&drifted, count);
    bool similar = declared.value >= 0;
    double margin, guard = declared.guard + pair_margin(&drifted, c).guard;
    if (shape == ZONE_BALL || (shape == ZONE_CONVEX_BALL && !similar))
        margin = declared.value + (similar ? -1 : 1) * (1 + c) * norm_of(euclidean, drift, count);
    else if (similar)
        margin = c * norm_tangent(euclidean, pair.sum, drifted.sum, count) - drifted.gap_length;
    else
        margin = c * drifted.sum_length - norm_tangent(euclidean, pair.gap, drifted.gap, count);
    return similar ? margin >= guard : margin < -guard;
}

const MeasureFamily jaccard_family = {jaccard_bound, NULL, jaccard_margin, jaccard_zone_holds};
