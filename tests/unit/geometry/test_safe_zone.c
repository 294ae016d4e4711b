#include "daemon/geometry/safe_zone.h"
#include "tests/unit/geometry/samples.h"
#include "tests/unit/suite.h"

#include <string.h>

enum {
    SHAPES = ZONE_WIDE + 1,
};

static References swapped(const References *references)
{
    References other;
    memcpy(other.own, references->other, sizeof other.own);
    memcpy(other.other, references->own, sizeof other.other);
    return other;
}

/* Bisects from the reference along `ray` to the last point inside the zone, where a fault would show. */
static bool edge_of_zone(const Geometry *geometry, ZoneShape shape, const References *references,
                         const double *ray, double *x)
{
    double inside = 0, outside = 16, probe[MAX_DIMENSIONS];
    memcpy(x, references->own, sizeof probe);
    for (int step = 0; step < 60; step++) {
        double middle = (inside + outside) / 2;
        for (uint32_t i = 0; i < geometry->dimensions; i++)
            probe[i] = references->own[i] + middle * ray[i];
        bool holds = geometry_defined(geometry, probe) && safe_zone_holds(geometry, shape, references, probe);
        *(holds ? &inside : &outside) = middle;
        if (holds)
            memcpy(x, probe, geometry->dimensions * sizeof *x);
    }
    return safe_zone_holds(geometry, shape, references, x) && inside > 0;
}

START_TEST(points_in_both_zones_keep_the_color)
{
    Random random = {(uint64_t)_i};
    ZoneShape shape = (ZoneShape)(_i % SHAPES);
    uint32_t colors[2] = {0}, wrong = 0;
    for (int trial = 0; trial < 1000; trial++) {
        double scale = sample_scale(&random);
        Geometry geometry = sample_geometry(&random, sample_measures[_i / SHAPES], scale);
        References near = {0};
        sample_vector(&random, &geometry, scale, near.own);
        sample_vector(&random, &geometry, scale, near.other);
        References far = swapped(&near);

        /* Opposite rays use up the slack exactly; other pairs of rays probe the corners. */
        double ray[MAX_DIMENSIONS], x[MAX_DIMENSIONS], y[MAX_DIMENSIONS];
        sample_vector(&random, &geometry, scale, ray);
        for (uint32_t i = 0; i < geometry.dimensions && trial % 4 == 0; i++)
            ray[i] = trial % 8 ? far.own[i] - near.own[i] : near.own[i] - far.own[i];
        bool inside = edge_of_zone(&geometry, shape, &near, ray, x);
        for (uint32_t i = 0; i < geometry.dimensions; i++)
            ray[i] = trial % 2 ? scale * random_normal(&random) : -ray[i];
        if (!inside || !edge_of_zone(&geometry, shape, &far, ray, y))
            continue;
        bool declared = geometry_similar(&geometry, near.own, near.other);
        wrong += geometry_similar(&geometry, x, y) != declared;
        colors[declared]++;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert(colors[0] > 100 && colors[1] > 100);
}
END_TEST

static const struct {
    MeasureKind kind;
    double threshold;
    References references;
} ties[] = {
    {MEASURE_LINF, 2, {{22.1, 22.1, 22.1}, {20.1, 20.1, 20.1}}},
    {MEASURE_L1, 3, {{1e9, 1e9, 1e9}, {1e9 + 1, 1e9 + 1, 1e9 + 1}}},
    {MEASURE_L2, 0, {{7, 7, 7}, {7, 7, 7}}},
    {MEASURE_COSINE, 1, {{1, 2, 3}, {2, 4, 6}}},
    {MEASURE_COSINE, 0, {{1, 0, 0}, {0, 1, 0}}},
    {MEASURE_COSINE, -1, {{1, 0, 0}, {-1, 0, 0}}},
    {MEASURE_CORRELATION, 0.5, {{1, 1, 2}, {3, 4, 4}}},
    {MEASURE_JACCARD, 1, {{4, 4, 4}, {4, 4, 4}}},
    {MEASURE_JACCARD, 0.8, {{0, 0, 0}, {0, 0, 0}}},
};

START_TEST(a_constant_tie_stays_silent)
{
    Geometry geometry = geometry_with((Measure){ties[_i].kind}, ties[_i].threshold, 3, 1);
    const References *references = &ties[_i].references;
    for (int shape = 0; shape < SHAPES; shape++)
        ck_assert(safe_zone_holds(&geometry, (ZoneShape)shape, references, references->own));
    ck_assert(safe_zone_same_color(&geometry, references, references->own));
}
END_TEST

START_TEST(references_at_the_edge_of_the_tolerance_have_no_zone)
{
    Geometry geometry = geometry_with((Measure){MEASURE_LK, 2.5}, 1, 2, 1);
    References references = {{1 + 1e-9, 0}, {0, 0}};
    ck_assert(!safe_zone_holds(&geometry, ZONE_WIDE, &references, (double[]){0.9, 0}));
    ck_assert(!safe_zone_same_color(&geometry, &references, (double[]){0.9, 0}));
}
END_TEST

START_TEST(each_shape_is_wider_than_the_last)
{
    Geometry geometry = geometry_with((Measure){MEASURE_L2}, 5, 2, 1);
    References similar = {{4, 0}, {0, 0}}, dissimilar = {{6, 0}, {0, 0}};
    double across[] = {2, 2.4}, sideways[] = {6, 50};
    ck_assert(!safe_zone_holds(&geometry, ZONE_BALL, &similar, across));
    ck_assert(safe_zone_holds(&geometry, ZONE_CONVEX_BALL, &similar, across));
    ck_assert(!safe_zone_holds(&geometry, ZONE_CONVEX_BALL, &dissimilar, sideways));
    ck_assert(safe_zone_holds(&geometry, ZONE_WIDE, &dissimilar, sideways));
}
END_TEST

START_TEST(an_end_that_has_heard_the_other_gets_all_the_slack)
{
    Geometry geometry = geometry_with((Measure){MEASURE_LINF}, 2, 1, 1);
    References references = {{1}, {0}};
    ck_assert(!safe_zone_holds(&geometry, ZONE_WIDE, &references, (double[]){1.9}));
    ck_assert(safe_zone_same_color(&geometry, &references, (double[]){1.9}));
    ck_assert(!safe_zone_same_color(&geometry, &references, (double[]){2.1}));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, points_in_both_zones_keep_the_color, 0, SAMPLE_MEASURES * SHAPES);
    tcase_add_loop_test(tests, a_constant_tie_stays_silent, 0, COUNT_OF(ties));
    tcase_add_test(tests, references_at_the_edge_of_the_tolerance_have_no_zone);
    tcase_add_test(tests, each_shape_is_wider_than_the_last);
    tcase_add_test(tests, an_end_that_has_heard_the_other_gets_all_the_slack);
}
