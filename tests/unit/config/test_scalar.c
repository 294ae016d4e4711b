#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/config/scalar.h"
#include "common/config/topic.h"
#include "tests/unit/suite.h"

START_TEST(durations)
{
    static const struct {
        const char *text;
        int64_t ms; /* -1 if it is refused */
    } cases[] = {
        {"250ms", 250},    {"30s", 30000},      {"5m", 300000},    {"5 min", 300000},
        {"1.5h", 5400000}, {"1h 30m", 5400000}, {"2d", 172800000}, {"0", 0},
        {"0.1s", 100},     {"30", -1},          {"", -1},          {"s", -1},
        {"-5s", -1},       {"1e3s", -1},        {"5M", -1},        {"1,5h", -1},
        {"0.5ms", -1},     {"1h30", -1},        {"99999999d", -1}, {"0x10s", -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ms = -1;
        scalar_parse_duration(cases[i].text, &ms);
        ck_assert_msg(ms == cases[i].ms, "'%s' gave %lld", cases[i].text, (long long)ms);
    }
}
END_TEST

START_TEST(what_is_written_reads_back)
{
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        int64_t ms = (int64_t)(random_next(&random) % MAX_DURATION_MS) >> random_below(&random, 42),
                read_ms = -1;
        double number = ldexp(random_normal(&random), (int)random_below(&random, 600) - 300), read = NAN;
        scalar_parse_duration(scalar_format_duration(ms).text, &read_ms);
        scalar_parse_number(scalar_format_number(number).text, &read);
        ck_assert(read_ms == ms && read == number);
    }
}
END_TEST

START_TEST(numbers_are_whole_decimal_and_finite)
{
    const char *refused[] = {"", "12abc", "21,5", "nan", "inf", "1e999", "0x10", "1 2", "-", "1e", "1_000"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        ck_assert_msg(!scalar_parse_number(refused[i], &(double){0}), "'%s' passed", refused[i]);
}
END_TEST

START_TEST(every_spelling_of_one_time)
{
    const char *spellings[] = {"2026-03-01T10:00:00.250Z",
                               "2026-03-01T11:00:00.25+01:00",
                               "2026-03-01 04:30:00.250123-0530",
                               "1772359200.25",
                               "1772359200250",
                               "1772359200250000",
                               "1772359200250000000"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        int64_t ms = 0;
        scalar_parse_time(spellings[i], &ms);
        ck_assert_msg(ms == 1772359200250, "'%s' gave %lld", spellings[i], (long long)ms);
    }
    ck_assert(!scalar_parse_time("01/03/2026 10:00:00", &(int64_t){0}));
}
END_TEST

START_TEST(addresses)
{
    const char *cases[][2] = {
        {"gw-1.example:9", "gw-1.example:9"},
        {"gw", "gw:7"},
        {"[::1]:65535", "[::1]:65535"},
        {"[fe80::1%eth0]", "[fe80::1%eth0]:7"},
        {"::1"},
        {"gw:0"},
        {"gw:65536"},
        {"gw:"},
        {":9"},
        {"[::1"},
        {"[gw]:9"},
        {"192.0.2:9"},
        {"192.0.2.256"},
        {"mqtt://gw"},
        {"g w"},
        {""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        HostPort address = {0};
        ck_assert_msg(scalar_parse_host_port(cases[i][0], 7, &address) == !!cases[i][1], "'%s'", cases[i][0]);
        if (address.host)
            ck_assert_str_eq(scalar_format_host_port(&address).text, cases[i][1]);
        free(address.host);
    }
}
END_TEST

START_TEST(topic_filters)
{
    const char *covered[][2] = {{"#", "a/b"},  {"a/#", "a"},   {"a/#", "a/b/c"}, {"a/+/c", "a/b c/c"},
                                {"a/+", "a/"}, {"+/+", "a/+"}, {"a/#", "a/#"},   {"$SYS/#", "$SYS/a"}};
    const char *missed[][2] = {{"a/+", "a/b/c"}, {"a/+", "a"},    {"a/b", "a/bc"}, {"a/b", "a/+"},
                               {"a/+", "a/#"},   {"#", "$SYS/a"}, {"a", "a/b"}};
    for (size_t i = 0; i < COUNT_OF(covered); i++)
        ck_assert(topic_valid(covered[i][0]) && topic_covers(covered[i][0], covered[i][1]));
    for (size_t i = 0; i < COUNT_OF(missed); i++)
        ck_assert(!topic_covers(missed[i][0], missed[i][1]));
    ck_assert(!topic_valid("") && !topic_valid("a/#/b") && !topic_valid("a+") && !topic_valid("a/b#"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, durations);
    tcase_add_test(tests, what_is_written_reads_back);
    tcase_add_test(tests, numbers_are_whole_decimal_and_finite);
    tcase_add_test(tests, every_spelling_of_one_time);
    tcase_add_test(tests, addresses);
    tcase_add_test(tests, topic_filters);
}
