#include <math.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "daemon/sources/probe.h"
#include "tests/unit/suite.h"

static Reading put(Probe *probe, int64_t time_ms, double raw)
{
    probe_put(probe, time_ms, raw);
    return probe_read(probe, time_ms);
}

START_TEST(a_reading_is_scaled_then_held_for_its_maximum_age)
{
    InputSettings settings = input_settings_default();
    settings.scale = 0.5;
    settings.offset = -1;
    Probe probe = probe_start(&settings);
    ck_assert_int_eq(probe_read(&probe, HOUR_MS).reason, REASON_NEVER_READ);
    probe_put(&probe, HOUR_MS, 10);
    ck_assert_double_eq(probe_read(&probe, HOUR_MS + 15 * MINUTE_MS).value, 4);
    ck_assert_int_eq(probe_read(&probe, HOUR_MS + 15 * MINUTE_MS + 1).reason, REASON_TOO_OLD);
    ck_assert_int_eq(probe_read(&probe, HOUR_MS - 20 * MINUTE_MS).reason, REASON_TOO_OLD);
}
END_TEST

START_TEST(error_codes_are_raw_and_the_range_is_not)
{
    InputSettings settings = input_settings_default();
    settings.offset = 10;
    settings.valid_max = 50;
    settings.error_codes = (NumberList){(double[]){-99}, 1};
    Probe probe = probe_start(&settings);
    ck_assert_int_eq(put(&probe, 0, -99).reason, REASON_ERROR_CODE);
    ck_assert_double_eq(put(&probe, 0, -109).value, -99);
    ck_assert_double_eq(put(&probe, 0, 40).value, 50);
    const double wild[] = {40.5, NAN, INFINITY, -INFINITY, -1e101};
    for (size_t i = 0; i < COUNT_OF(wild); i++) {
        Reading reading = put(&probe, 0, wild[i]);
        ck_assert(reading.reason == REASON_OUT_OF_RANGE && reading.value == 0);
    }
}
END_TEST

START_TEST(a_ds18b20_that_jumps_to_85_has_reset_and_one_that_climbs_has_not)
{
    InputSettings settings = input_settings_default();
    settings.ds18b20 = true;
    settings.scale = _i ? 0.001 : 1;
    const struct {
        double degrees;
        bool valid;
    } steps[] = {{85, false}, {4.1, true}, {85, false},  {85, false},   {-127, false}, {84.8, true},
                 {85, true},  {85, true},  {85.2, true}, {-127, false}, {85, true}};
    Probe probe = probe_start(&settings);
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        ck_assert_int_eq(put(&probe, 0, steps[i].degrees * (_i ? 1000 : 1)).reason,
                         steps[i].valid ? REASON_NONE : REASON_ERROR_CODE);
}
END_TEST

START_TEST(a_value_sticks_unless_it_is_zero_or_merely_held)
{
    InputSettings settings = input_settings_default();
    settings.stuck_after_ms = 6 * HOUR_MS;
    settings.max_age_ms = 3 * DAY_MS;
    settings.offset = 0.25;
    Probe wet = probe_start(&settings), panel = wet, quiet = wet;
    probe_put(&quiet, 0, 20);
    for (int64_t time_ms = 0; time_ms < 2 * DAY_MS; time_ms += 10 * MINUTE_MS) {
        ck_assert_int_eq(put(&wet, time_ms, 99.9).reason, time_ms < 6 * HOUR_MS ? REASON_NONE : REASON_STUCK);
        ck_assert_int_eq(put(&panel, time_ms, 0).reason, REASON_NONE);
        ck_assert_int_eq(probe_read(&quiet, time_ms).reason, REASON_NONE);
    }
    ck_assert_int_eq(put(&wet, 2 * DAY_MS, 99.8).reason, REASON_NONE);
    settings.zero_can_stick = true;
    ck_assert_int_eq(put(&panel, 2 * DAY_MS, 0).reason, REASON_STUCK);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_reading_is_scaled_then_held_for_its_maximum_age);
    tcase_add_test(tests, error_codes_are_raw_and_the_range_is_not);
    tcase_add_loop_test(tests, a_ds18b20_that_jumps_to_85_has_reset_and_one_that_climbs_has_not, 0, 2);
    tcase_add_test(tests, a_value_sticks_unless_it_is_zero_or_merely_held);
}
