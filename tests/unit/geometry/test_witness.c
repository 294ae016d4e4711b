#include "common/base/memory.h"
#include "daemon/monitor/witness.h"
#include "tests/unit/suite.h"

#include <math.h>
#include <string.h>

enum {
    LINKS = 5,
    NEEDED = 2,
};

/* The sensor is announcing on all its links. `before` and `after` have a 1 for each link that it watches. */
static const struct {
    const char *name;
    bool multicast, was_outlier;
    double margins[LINKS];
    const char *before, *after;
} cases[] = {
    {"the closest", true, false, {1, 5, -2, 4, 3}, "11111", "01010"},
    {"no change for a small gain", true, false, {3, 5, -2, 4, 1}, "11000", "11000"},
    {"a change for a large gain", true, false, {1, 5, -2, 4, 1}, "11000", "01010"},
    {"by unicast a change is dearer", false, false, {1, 5, -2, 4, 1}, "11000", "11000"},
    {"the next best for one that failed", false, false, {-1, 5, -2, -4, -3}, "11000", "01100"},
    {"all for a new outlier", true, false, {-1, 5, -2, -4, -3}, "11000", "11111"},
    {"the furthest for a known outlier", true, true, {-1, -5, -2, -4, -3}, "11111", "01111"},
    {"an outlier's one friend is left out", false, true, {-1, 5, -2, -4, -3}, "11111", "10111"},
    {"enough with a vote", true, true, {-1, -INFINITY, -INFINITY, -INFINITY, -3}, "11111", "11111"},
};

static Color color_at(double margin)
{
    return margin > 0 ? COLOR_SIMILAR : margin > -INFINITY ? COLOR_DISSIMILAR : COLOR_VOID;
}

START_TEST(watches_what_proves_the_verdict)
{
    WitnessOption options[LINKS];
    for (int i = 0; i < LINKS; i++) {
        bool watched = cases[_i].before[i] == '1';
        options[i] = (WitnessOption){.color = watched ? color_at(cases[_i].margins[i]) : COLOR_OPEN,
                                     .margin = cases[_i].margins[i],
                                     .multicast = cases[_i].multicast,
                                     .announcing = true,
                                     .wanted = watched};
    }
    witness_choose(options, LINKS, NEEDED, cases[_i].was_outlier);
    char after[LINKS + 1] = "";
    for (int i = 0; i < LINKS; i++)
        after[i] = options[i].wanted ? '1' : '0';
    ck_assert_msg(strcmp(after, cases[_i].after) == 0, "%s: %s", cases[_i].name, after);
}
END_TEST

START_TEST(answers_with_a_reading_only_to_gain_much_slack)
{
    Geometry geometry = geometry_of(
        &(FleetMonitor){.measure = {MEASURE_LINF}, .threshold = 2, .window = 1, .quantity_count = 1});
    References references = {{1.9}, {0}};
    ck_assert(witness_reply_helps(&geometry, &references, (double[]){1}));
    ck_assert(!witness_reply_helps(&geometry, &references, (double[]){1.8}));
    ck_assert(!witness_reply_helps(&geometry, &references, (double[]){1.99}));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, watches_what_proves_the_verdict, 0, COUNT_OF(cases));
    tcase_add_test(tests, answers_with_a_reading_only_to_gain_much_slack);
}
