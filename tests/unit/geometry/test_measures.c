#include "tests/unit/geometry/samples.h"
#include "tests/unit/suite.h"

/* The textbook formulas in extended precision: how far inside the threshold and its tolerance a pair is. */
static long double textbook_margin(const Geometry *geometry, const double *x, const double *y, double scale)
{
    Measure measure = geometry->measure;
    uint32_t count = geometry->dimensions;
    long double order = measure.kind == MEASURE_L1 ? 1 : measure.kind == MEASURE_LK ? measure.order : 2;
    long double mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0, powers = 0, largest = 0;
    for (uint32_t i = 0; i < count && measure.kind == MEASURE_CORRELATION; i++) {
        mean_x += (long double)x[i] / count;
        mean_y += (long double)y[i] / count;
    }
    for (uint32_t i = 0; i < count; i++) {
        long double a = (x[i] - mean_x) / scale, b = (y[i] - mean_y) / scale;
        xx += a * a;
        xy += a * b;
        yy += b * b;
        powers += powl(fabsl(a - b), order);
        largest = fmaxl(largest, fabsl(a - b));
    }
    if (is_distance(measure))
        return geometry->threshold / (long double)scale * (1 + 1e-9L) -
               (measure.kind == MEASURE_LINF ? largest : powl(powers, 1 / order));
    long double divisor = measure.kind == MEASURE_JACCARD ? xx + yy - xy : sqrtl(xx * yy);
    return (divisor > 0 ? xy / divisor : 1) - geometry->threshold + 1e-9L;
}

START_TEST(colors_match_the_textbook_at_every_scale)
{
    Random random = {(uint64_t)_i};
    uint32_t colors[2] = {0}, wrong = 0;
    for (int trial = 0; trial < 5000; trial++) {
        double scale = sample_scale(&random), x[MAX_DIMENSIONS], y[MAX_DIMENSIONS];
        Geometry geometry = sample_geometry(&random, sample_measures[_i], scale);
        sample_vector(&random, &geometry, scale, x);
        sample_vector(&random, &geometry, scale, y);
        long double margin = textbook_margin(&geometry, x, y, scale);
        if (is_distance(geometry.measure) && scale < 1e-310 && fabsl(margin) < 1e-3)
            continue; /* a distance this small has three digits */
        bool similar = geometry_similar(&geometry, x, y);
        wrong += similar != (margin >= 0) || similar != geometry_similar(&geometry, y, x);
        colors[similar]++;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert(colors[0] > 500 && colors[1] > 500);
}
END_TEST

static const struct {
    MeasureKind kind;
    bool similar;
    double threshold, x[3], y[3];
} edges[] = {
    {MEASURE_L1, true, 2, {22.1}, {20.1}},
    {MEASURE_L1, false, 2, {22.10000001}, {20.1}},
    {MEASURE_LINF, true, 0, {5, 6, 7}, {5, 6, 7}},
    {MEASURE_L2, false, 0, {1e-300}, {0}},
    {MEASURE_L2, true, 5e99, {3e99, 4e99}, {0}},
    {MEASURE_COSINE, true, 1, {0.1, 0.2, 0.3}, {0.3, 0.6, 0.9}},
    {MEASURE_COSINE, false, 1, {1, 1e-4}, {1}},
    {MEASURE_COSINE, true, -1, {0.1, 0.2, 0.3}, {-0.3, -0.6, -0.9}},
    {MEASURE_COSINE, true, 1, {5e-324, 5e-324}, {1e100, 1e100}},
    {MEASURE_CORRELATION, true, 1, {1, 1, 1 + 0x1p-52}, {0, 0, 7}},
    {MEASURE_CORRELATION, true, 0.5, {20.1, 20.1, 20.2}, {3, 4, 4}},
    {MEASURE_CORRELATION, false, 0.50000001, {20.1, 20.1, 20.2}, {3, 4, 4}},
    {MEASURE_JACCARD, true, 1, {0}, {0}},
    {MEASURE_JACCARD, true, 0, {0}, {3}},
    {MEASURE_JACCARD, false, 1e-8, {0}, {3}},
    {MEASURE_JACCARD, true, -1.0 / 3, {1, 2}, {-1, -2}},
    {MEASURE_JACCARD, false, -0.33, {1, 2}, {-1, -2}},
};

START_TEST(edges_have_their_color)
{
    Geometry geometry = geometry_with((Measure){edges[_i].kind}, edges[_i].threshold, 3, 1);
    ck_assert_int_eq(geometry_similar(&geometry, edges[_i].x, edges[_i].y), edges[_i].similar);
}
END_TEST

START_TEST(only_directions_can_be_undefined)
{
    Geometry geometry = geometry_with(sample_measures[_i], 0.5, 3, 1);
    MeasureKind kind = geometry.measure.kind;
    ck_assert_int_eq(geometry_defined(&geometry, (double[]){0, -0.0, 0}),
                     kind != MEASURE_COSINE && kind != MEASURE_CORRELATION);
    ck_assert_int_eq(geometry_defined(&geometry, (double[]){0.1, 0.1, 0.1}), kind != MEASURE_CORRELATION);
    ck_assert(geometry_defined(&geometry, (double[]){0, 0, 5e-324}));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, colors_match_the_textbook_at_every_scale, 0, SAMPLE_MEASURES);
    tcase_add_loop_test(tests, edges_have_their_color, 0, COUNT_OF(edges));
    tcase_add_loop_test(tests, only_directions_can_be_undefined, 0, SAMPLE_MEASURES);
}
