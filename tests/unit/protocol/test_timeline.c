#include "common/base/random.h"
#include "common/verdict/timeline.h"
#include "tests/unit/suite.h"

enum {
    SPAN = 40,
};

START_TEST(behaves_like_an_array)
{
    Random random = {(uint64_t)_i};
    uint8_t states[SPAN + 1] = {0}; /* the last stands for all later epochs */
    Timeline timeline;
    timeline_start(&timeline, 0, &(Verdict){0});
    Epoch start = 0;
    for (int step = 0; step < 200; step++) {
        Epoch first = random_below(&random, SPAN), last = first + random_below(&random, 6);
        last = last >= SPAN ? EPOCH_NEVER : last;
        Verdict verdict = {.state = (uint8_t)random_below(&random, 3)};
        timeline_set(&timeline, first, last, &verdict);
        for (Epoch epoch = first; epoch <= earlier(last, SPAN); epoch++)
            states[epoch] = verdict.state;
        if (step % 20 == 0)
            timeline_trim(&timeline, ++start);

        ck_assert_int_eq(timeline.runs[0].first, start);
        uint32_t runs = 0, wrong = 0;
        for (Epoch epoch = start; epoch <= SPAN; epoch++) {
            wrong += timeline_at(&timeline, epoch)->state != states[epoch];
            runs += epoch == start || states[epoch] != states[epoch - 1];
        }
        ck_assert_uint_eq(wrong, 0);
        ck_assert_uint_eq(timeline.count, runs);
    }
    timeline_free(&timeline);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, behaves_like_an_array, 0, 20);
}
