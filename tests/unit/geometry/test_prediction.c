#include "daemon/geometry/prediction.h"
#include "tests/unit/geometry/samples.h"
#include "tests/unit/suite.h"

#include <float.h>
#include <string.h>

typedef struct {
    double vector[MAX_DIMENSIONS];
    float trend[TREND_TERMS * MAX_QUANTITIES];
    Forecast forecast;
} End;

static void sample_hostile_end(Random *random, const Geometry *geometry, double scale, End *end)
{
    static const float terms[] = {0, 0, 1, -1, 0.3F, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN, -FLT_MIN};
    static const int64_t ages[] = {0, 0, 1, 2, 3, 50, 4096, EPOCH_NEVER};
    sample_vector(random, geometry, scale, end->vector);
    for (size_t i = 0; i < COUNT_OF(end->trend); i++)
        end->trend[i] = terms[random_below(random, COUNT_OF(terms))];
    end->forecast = (Forecast){end->vector, end->trend, ages[random_below(random, COUNT_OF(ages))]};
}

START_TEST(both_ends_get_the_same_sound_references_from_any_trend)
{
    Random random = {(uint64_t)_i};
    int wrong = 0;
    for (int trial = 0; trial < 5000; trial++) {
        double scale = sample_scale(&random);
        Geometry geometry = sample_geometry(&random, sample_measures[_i], scale);
        End a, b;
        sample_hostile_end(&random, &geometry, scale, &a);
        sample_hostile_end(&random, &geometry, scale, &b);
        bool predict = trial % 8;
        References at_a, at_b;
        prediction_references(&geometry, predict, &a.forecast, &b.forecast, &at_a);
        prediction_references(&geometry, predict, &b.forecast, &a.forecast, &at_b);

        size_t size = geometry.dimensions * sizeof(double);
        wrong += memcmp(at_a.own, at_b.other, size) != 0 || memcmp(at_a.other, at_b.own, size) != 0;
        wrong += (a.forecast.age == 0 || !predict) && memcmp(at_a.own, a.vector, size) != 0;
        wrong += !geometry_defined(&geometry, at_a.own);
        wrong += !isfinite(geometry_margin(&geometry, at_a.own, at_a.other));
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(any_readings_give_a_finite_trend)
{
    Random random = {(uint64_t)_i};
    Geometry geometry = geometry_with(sample_measures[_i], 0.5, 2, 2);
    int wrong = 0;
    for (int trial = 0; trial < 300; trial++) {
        double readings[2 * TREND_LOOKBACK], scale = sample_scale(&random);
        uint32_t epochs = 1 + random_below(&random, TREND_LOOKBACK);
        for (uint32_t i = 0; i < 2 * epochs; i++)
            readings[i] = scale * (trial % 2 ? random_normal(&random) : i);
        float trend[2 * TREND_TERMS];
        prediction_fit(&geometry, readings, epochs, trend);
        for (size_t i = 0; i < COUNT_OF(trend); i++)
            wrong += !isfinite(trend[i]);
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

/* The reference of a window of 2, `age` epochs after the readings end, against a twin. */
static References forecast_from(const double *readings, int64_t age)
{
    Geometry geometry = geometry_with((Measure){MEASURE_L1}, 1, 2, 1);
    float trend[TREND_TERMS];
    prediction_fit(&geometry, readings, TREND_LOOKBACK, trend);
    Forecast forecast = {readings + TREND_LOOKBACK - 2, trend, age};
    References references;
    prediction_references(&geometry, true, &forecast, &forecast, &references);
    return references;
}

START_TEST(a_ramp_is_followed_and_a_constant_kept)
{
    double ramp[TREND_LOOKBACK], constant[TREND_LOOKBACK];
    for (int t = 0; t < TREND_LOOKBACK; t++) {
        ramp[t] = t - (TREND_LOOKBACK - 1);
        constant[t] = 20.1;
    }
    ck_assert(forecast_from(ramp, 1).own[0] == 0);
    ck_assert_double_eq_tol(forecast_from(ramp, 20).own[1], 20, 4);
    ck_assert(forecast_from(constant, 1000).own[1] == 20.1);
}
END_TEST

START_TEST(noise_is_predicted_by_its_level)
{
    Random random = {1};
    double from_reading = 0, from_reference = 0, noise[TREND_LOOKBACK];
    for (int trial = 0; trial < 200; trial++) {
        for (int t = 0; t < TREND_LOOKBACK; t++)
            noise[t] = random_normal(&random);
        from_reading += fabs(noise[TREND_LOOKBACK - 1]);
        from_reference += fabs(forecast_from(noise, 5).own[1]);
    }
    ck_assert_double_lt(from_reference, from_reading / 2);
}
END_TEST

START_TEST(both_ends_follow_the_later_slope_of_each_quantity)
{
    Geometry geometry = geometry_with((Measure){MEASURE_L1}, 1, 1, 2);
    Forecast older = {(double[]){10, 50}, (float[]){-1, 0, 0, 7}, 12};
    Forecast newer = {(double[]){20, 60}, (float[]){1, 2, 0, 0}, 11};
    References references;
    prediction_references(&geometry, true, &older, &newer, &references);
    ck_assert(references.own[0] == 20 && references.own[1] == 77);
    ck_assert(references.other[0] == 30 && references.other[1] == 80);
}
END_TEST

START_TEST(a_window_slides_until_it_has_no_correlation)
{
    Geometry geometry = geometry_with((Measure){MEASURE_CORRELATION}, 0.5, 3, 1);
    Forecast recent = {(double[]){1, 5, 2}, (float[TREND_TERMS]){0}, 1}, old = recent;
    old.age = 2;
    References references;
    prediction_references(&geometry, true, &recent, &old, &references);
    ck_assert(references.own[0] == 5 && references.own[1] == 2 && references.own[2] == 2);
    ck_assert(references.other[0] == 1 && references.other[1] == 5 && references.other[2] == 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, both_ends_get_the_same_sound_references_from_any_trend, 0, SAMPLE_MEASURES);
    tcase_add_loop_test(tests, any_readings_give_a_finite_trend, 0, SAMPLE_MEASURES);
    tcase_add_test(tests, a_ramp_is_followed_and_a_constant_kept);
    tcase_add_test(tests, noise_is_predicted_by_its_level);
    tcase_add_test(tests, both_ends_follow_the_later_slope_of_each_quantity);
    tcase_add_test(tests, a_window_slides_until_it_has_no_correlation);
}
