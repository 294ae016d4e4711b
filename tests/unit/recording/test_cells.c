#include <math.h>
#include <stdio.h>
#include <time.h>

#include "cli/recording/number.h"
#include "cli/recording/stamp.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "tests/unit/suite.h"

static const struct {
    const char *text;
    char mark;
    double value; /* NaN: not a number */
    const char *unit;
} numbers[] = {
    {"-18.25", '.', -18.25, ""},
    {"22,8", ',', 22.8, ""},
    {"1,234.5", '.', 1234.5, ""},
    {"1.234,5", ',', 1234.5, ""},
    {"1\u00a0234,5", ',', 1234.5, ""},
    {"1'234'567", '.', 1234567, ""},
    {"\u22123.5", '.', -3.5, ""},
    {"(3.5)", '.', -3.5, ""},
    {"3.5-", '.', -3.5, ""},
    {"+.5", '.', 0.5, ""},
    {"2,05E+01", ',', 20.5, ""},
    {"21.5 °C", '.', 21.5, "°C"},
    {"45%", '.', 45, "%"},
    {"21,5", '.', NAN},
    {"21.5", ',', NAN},
    {"0,123", '.', NAN},
    {"1,2345", '.', NAN},
    {"", '.', NAN},
    {"-", '.', NAN},
    {".", '.', NAN},
    {"nan", '.', NAN},
    {"inf", '.', NAN},
    {"1e999", '.', NAN},
    {"0x10", '.', NAN},
    {"1.2.3", '.', NAN},
    {"12 13", '.', NAN},
    {"<5", '.', NAN},
};

START_TEST(numbers_are_read_whole_or_not_at_all)
{
    double value;
    Cell unit;
    bool read = number_parse(cell_of(numbers[_i].text), numbers[_i].mark, &value, &unit);
    ck_assert_msg(read == !isnan(numbers[_i].value), "%s", numbers[_i].text);
    ck_assert(!read || (value == numbers[_i].value && cell_equal(unit, cell_of(numbers[_i].unit))));
}
END_TEST

START_TEST(numbers_equal_those_of_strtod)
{
    Random random = {1};
    int wrong = 0;
    for (int i = 0; i < 200000; i++) {
        char text[64];
        double size = pow(10, (int)random_below(&random, 20) - 6), value;
        snprintf(text, sizeof text, "%.*f", (int)random_below(&random, 18),
                 size * ((double)random_below(&random, 2000000011) / 1000000007 - 1));
        Cell unit;
        wrong += !number_parse(cell_of(text), '.', &value, &unit) || value != strtod(text, NULL);
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

static const struct {
    const char *pattern;
    DateOrder order;
} spellings[] = {
    {"%FT%TZ", ORDER_YMD},
    {"%Y/%m/%d %T", ORDER_YMD},
    {"%Y%m%d%H%M%S", ORDER_YMD},
    {"%Y%m%dT%H%M%S", ORDER_YMD},
    {"%F_%H-%M-%S", ORDER_YMD},
    {"%d.%m.%Y %H.%M.%S", ORDER_DMY},
    {"%d-%b-%y %T", ORDER_DMY},
    {"%a, %d %b %Y %T GMT", ORDER_DMY},
    {"%m/%d/%y %I:%M:%S %p", ORDER_MDY},
    {"%a %b %e %T %Y", ORDER_MDY},
    {"%B %d, %Y at %l:%M:%S%P", ORDER_MDY},
    {"%T %d/%m/%Y", ORDER_DMY},
};

START_TEST(stamps_undo_strftime)
{
    Random random = {2};
    for (int i = 0; i < 3000; i++) {
        time_t seconds = random_below(&random, 2100000000);
        struct tm fields;
        char text[80];
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        strftime(text, sizeof text, spellings[_i].pattern, gmtime_r(&seconds, &fields));
        Stamp stamp;
        int64_t ms;
        if (!stamp_scan(cell_of(text), &stamp) || !stamp_local_ms(&stamp, spellings[_i].order, &ms) ||
            ms != seconds * SECOND_MS)
            ck_abort_msg("%s", text);
    }
}
END_TEST

START_TEST(stamps_keep_fractions_and_zones)
{
    Stamp stamp;
    ck_assert(stamp_scan(cell_of("2024-03-12T23:50:01.02954-05:30"), &stamp));
    ck_assert_int_eq(stamp.clock_ms, (23 * 3600 + 50 * 60 + 1) * 1000 + 29);
    ck_assert_int_eq(stamp.zone_ms, -330 * MINUTE_MS);
    ck_assert(stamp_scan(cell_of("2024-03-12 23:50:01 CEST"), &stamp));
    ck_assert_int_eq(stamp.zone_ms, 2 * HOUR_MS);
    int64_t zone_ms;
    ck_assert(zone_find("Date Time, GMT-04:00", &zone_ms) && zone_ms == -4 * HOUR_MS);
    ck_assert(!zone_find("timestamp", &zone_ms));
}
END_TEST

START_TEST(other_text_is_no_stamp)
{
    const char *texts[] = {"",
                           "12",
                           "20.5",
                           "1.234.567",
                           "2023-02-29",
                           "Total",
                           "25:00",
                           "10.0.0.1",
                           "2024-03-12 10:00 XYZ",
                           "2024-03-12 10:61"};
    Stamp stamp;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ck_assert_msg(!stamp_scan(cell_of(texts[i]), &stamp), "%s", texts[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, numbers_are_read_whole_or_not_at_all, 0, COUNT_OF(numbers));
    tcase_add_test(tests, numbers_equal_those_of_strtod);
    tcase_add_loop_test(tests, stamps_undo_strftime, 0, COUNT_OF(spellings));
    tcase_add_test(tests, stamps_keep_fractions_and_zones);
    tcase_add_test(tests, other_text_is_no_stamp);
}
