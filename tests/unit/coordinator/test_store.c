#include "common/base/random.h"
#include "coordinator/store/store.h"
#include "tests/unit/coordinator/room.h"

#define AGREED ((Verdict){STATE_AGREES, .certainty = CERTAINTY_CONFIRMED})
#define DISAGREED ((Verdict){STATE_DISAGREES, .certainty = CERTAINTY_CONFIRMED})
#define LOST ((Verdict){STATE_UNREACHABLE, REASON_WRONG_CLOCK, CERTAINTY_CONFIRMED})
#define AGREES ((Verdict){STATE_AGREES})

static Database *database;
static Fleet *fleet;
static Store *store;
static Error error;

static void use_fleet(Fleet *next)
{
    store_free(store);
    if (fleet)
        fleet_free(fleet);
    fleet = next;
    store = next ? store_new(database, fleet, &error) : NULL;
}

static void set_up(void)
{
    database = database_open(NULL, true, &error);
    use_fleet(room_of_four());
}

static void tear_down(void)
{
    use_fleet(NULL);
    database_close(database);
}

static void put(uint32_t subject, Epoch first, Epoch last, Verdict verdict, Epoch now)
{
    store_change(store, &(Change){subject, first, last, .is = verdict});
    ck_assert_msg(store_commit(store, now * fleet->epoch_ms, &error), "%s", error.message);
}

static void assert_at(Timeline timeline, int64_t position, Verdict expected)
{
    const Verdict *found = timeline_at(&timeline, position);
    ck_assert_msg(verdict_equal(found, &expected), "state %d, reason %d, certainty %d", found->state,
                  found->reason, found->certainty);
    timeline_free(&timeline);
}

static void assert_stored(uint32_t subject, Epoch epoch, Verdict expected)
{
    assert_at(store_timeline_ms(store, subject, epoch * MINUTE_MS, epoch * MINUTE_MS), epoch * MINUTE_MS,
              expected);
}

static Timeline restored(uint32_t subject, Epoch now)
{
    return store_recent_timeline(store, subject, 0, now, now * fleet->epoch_ms);
}

static void put_an_hour(uint32_t subject)
{
    put(subject, START, START + 19, AGREED, START + 60);
    put(subject, START + 20, START + 29, DISAGREED, START + 60);
    put(subject, START + 30, START + 49, AGREED, START + 60);
    put(subject, START + 50, EPOCH_NEVER, AGREES, START + 60);
}

START_TEST(holds_what_a_timeline_holds)
{
    Random random = {(uint64_t)_i};
    Timeline model;
    timeline_start(&model, EPOCH_DAWN, &(Verdict){.reason = REASON_NO_RECORD});
    for (int step = 0; step < 200; step++) {
        Epoch first = START + random_below(&random, 50);
        Epoch last = random_chance(&random, 0.1) ? EPOCH_NEVER : first + random_below(&random, 6);
        Verdict verdict = {(uint8_t)(1 + random_below(&random, 3)),
                           .certainty = (uint8_t)(2 * random_below(&random, 2))};
        timeline_set(&model, first, last, &verdict);
        store_change(store, &(Change){1, first, last, .is = verdict});
        if (random_chance(&random, 0.7))
            continue;
        ck_assert(store_commit(store, (START + 60) * MINUTE_MS, &error));
        ck_assert_int_eq(database_number(database, "SELECT count(*) FROM runs", NULL, 0), model.count - 1);
        for (uint32_t i = 1; i < model.count; i++) {
            assert_stored(1, model.runs[i].first, model.runs[i].verdict);
            assert_stored(1, model.runs[i].first - 1, model.runs[i - 1].verdict);
        }
    }
    timeline_free(&model);
}

START_TEST(outlives_a_new_order_and_a_new_epoch)
{
    put_an_hour(2);
    use_fleet(room_of("c: {}, new: {}, a: {}", "10s", ""));
    Epoch now = 6 * (START + 61);
    assert_at(store_recent_timeline(store, 0, HOUR_MS, now, now * 10000), 6 * (START + 20), DISAGREED);
    assert_at(restored(0, now), 6 * (START + 50) - 1, AGREED);
    assert_at(restored(0, now), 6 * (START + 50), AGREES);
    assert_at(restored(1, now), now, (Verdict){.reason = REASON_NO_RECORD});
}

START_TEST(a_pair_is_the_same_either_way_round)
{
    use_fleet(room_of("a: {}, b: {}", "1m", "query: pairs"));
    put_an_hour(0);
    use_fleet(room_of("b: {}, a: {}", "1m", "query: pairs"));
    assert_stored(0, START + 20, DISAGREED);
}

/* Whether the nodes are taken for lost, or boot in 1970 too. */
START_TEST(a_clock_in_1970_erases_nothing)
{
    put_an_hour(0);
    put(0, 5, EPOCH_NEVER, _i ? AGREES : LOST, 10);
    ck_assert(store_prune(store, 10 * MINUTE_MS));
    assert_stored(0, START + 20, DISAGREED);
    assert_at(restored(0, START + 61), START + 49, AGREED);
    assert_at(restored(0, START + 61), START + 50, AGREES);
}

START_TEST(a_clock_a_little_behind_erases_nothing)
{
    put_an_hour(0);
    put(0, START + 15, START + 40, LOST, START + 40);
    assert_stored(0, START + 20, DISAGREED);
    assert_stored(0, START + 35, AGREED);
}

START_TEST(a_clock_far_ahead_erases_nothing_and_locks_nothing)
{
    Epoch ahead = 2 * START;
    put_an_hour(0);
    ck_assert(store_prune(store, (START + 60) * MINUTE_MS));
    put(0, START + 50, ahead - 1, LOST, ahead);
    put(0, ahead, EPOCH_NEVER, AGREES, ahead);
    ck_assert(store_prune(store, ahead * MINUTE_MS));
    assert_stored(0, START + 20, DISAGREED);

    Timeline timeline = restored(0, START + 70);
    ck_assert_int_eq(timeline_first_open(&timeline), START + 50);
    timeline_free(&timeline);
    put(0, START + 50, START + 70, DISAGREED, START + 70);
    assert_stored(0, START + 55, DISAGREED);
}

START_TEST(retention_counts_the_hours_that_it_ran)
{
    put_an_hour(0);
    for (int64_t hour = 0; hour <= 3; hour++)
        ck_assert(store_prune(store, START * MINUTE_MS + hour * HOUR_MS));
    assert_stored(0, START + 20, DISAGREED);
    ck_assert(store_prune(store, START * MINUTE_MS + 4 * HOUR_MS));
    assert_stored(0, START + 20, (Verdict){.reason = REASON_NO_RECORD});
    assert_stored(0, START + 60, AGREES);
}

START_TEST(a_failed_commit_keeps_its_writes)
{
    store_change(store, &(Change){0, START, EPOCH_NEVER, .is = AGREES});
    store_stage(store, "INSERT INTO later VALUES (1)", NULL);
    ck_assert(!store_commit(store, START * MINUTE_MS, &error));
    assert_stored(0, START, (Verdict){.reason = REASON_NO_RECORD});
    database_run(database, "CREATE TABLE later (number)", NULL);
    ck_assert(store_commit(store, START * MINUTE_MS, &error));
    ck_assert(!store_has_writes(store));
    assert_stored(0, START, AGREES);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, holds_what_a_timeline_holds, 0, 10);
    tcase_add_test(tests, outlives_a_new_order_and_a_new_epoch);
    tcase_add_test(tests, a_pair_is_the_same_either_way_round);
    tcase_add_loop_test(tests, a_clock_in_1970_erases_nothing, 0, 2);
    tcase_add_test(tests, a_clock_a_little_behind_erases_nothing);
    tcase_add_test(tests, a_clock_far_ahead_erases_nothing_and_locks_nothing);
    tcase_add_test(tests, retention_counts_the_hours_that_it_ran);
    tcase_add_test(tests, a_failed_commit_keeps_its_writes);
}
