/* One outage at a time, with the bounds that docs/guarantees.md states. */
#include "tests/simulation/trial.h"
#include "tests/unit/suite.h"

static const WorldPlan minutes = {.epoch_ms = 60000, .epochs = 400, .history_epochs = 4096};

/* The loop index of each test chooses the transport. */
static Trial *plain_trial(int multicast, uint32_t nodes, const WorldPlan *plan, const Faults *faults)
{
    Trial *trial =
        trial_new(multicast ? "multicast" : "unicast", world_plain(nodes, multicast, plan), faults);
    trial_start_all(trial);
    return trial;
}

static void set_level(Trial *trial, uint32_t sensor, double value)
{
    for (int64_t row = 0; row < trial->world.epochs; row++)
        world_reading(&trial->world, trial->world.first + row, sensor)->value = value;
}

static State state_now(const Trial *trial, uint32_t sensor)
{
    return (State)trial_verdict(trial, sensor, trial_now(trial) - trial->world.first)->state;
}

static void run_for(Trial *trial, int64_t duration_ms)
{
    testbed_run(trial->testbed, network_now(testbed_network(trial->testbed)) + duration_ms);
}

static void conclude(Trial *trial)
{
    ck_assert(testbed_finish(trial->testbed));
    trial_check(trial);
    trial_free(trial);
}

START_TEST(a_killed_witness_is_unreachable_and_no_longer_supports)
{
    for (int64_t row = 100; row < 112; row++) {
        Trial *trial = plain_trial(_i, 5, &minutes, &(Faults){0});
        set_level(trial, 3, 30);
        set_level(trial, 4, 40);
        trial_run_to(trial, row);
        ck_assert_int_eq(state_now(trial, 0), STATE_AGREES);
        testbed_kill(trial->testbed, 1);
        run_for(trial, trial->timing.lost_ms + 2);
        ck_assert_int_eq(state_now(trial, 1), STATE_UNREACHABLE);
        run_for(trial, trial->timing.epoch_ms + 1000);
        ck_assert_int_eq(state_now(trial, 0), STATE_DISAGREES);
        ck_assert_int_eq(trial_verdict(trial, 0, row + 1)->state, STATE_DISAGREES);
        ck_assert_int_eq(trial_verdict(trial, 0, row + 1)->certainty, CERTAINTY_PROVISIONAL);
        trial_free(trial);
    }
}
END_TEST

START_TEST(a_cut_link_accuses_nobody_and_is_undone)
{
    Trial *trial = plain_trial(_i, 4, &minutes, &(Faults){0});
    set_level(trial, 3, 30);
    trial_run_to(trial, 50);
    trial->cut[0][1] = trial->cut[1][0] = true;
    trial_run_to(trial, 200);
    ck_assert_int_eq(trial_verdict(trial, 0, 150)->state, STATE_UNKNOWN);
    ck_assert_int_eq(trial_verdict(trial, 0, 150)->reason, REASON_CUT_LINK);
    ck_assert_int_eq(trial_verdict(trial, 2, 150)->certainty, CERTAINTY_CONFIRMED);
    trial->cut[0][1] = trial->cut[1][0] = false;
    trial_run_to(trial, 240);
    ck_assert_int_eq(trial_verdict(trial, 0, 150)->state, STATE_AGREES);
    ck_assert_int_eq(trial_verdict(trial, 0, 150)->certainty, CERTAINTY_CONFIRMED);
    conclude(trial);
}
END_TEST

START_TEST(a_cut_beyond_the_history_leaves_a_gap)
{
    WorldPlan plan = minutes;
    plan.history_epochs = 50;
    Trial *trial = plain_trial(_i, 3, &plan, &(Faults){0});
    trial_run_to(trial, 50);
    trial->cut[0][1] = trial->cut[1][0] = true;
    trial_run_to(trial, 300);
    trial->cut[0][1] = trial->cut[1][0] = false;
    trial_run_to(trial, 340);
    ck_assert_int_eq(trial_verdict(trial, 0, 100)->state, STATE_UNKNOWN);
    ck_assert_int_eq(trial_verdict(trial, 0, 100)->certainty, CERTAINTY_CONFIRMED);
    trial_excuse(trial, trial->world.first + 30, trial->world.first + 300 - plan.history_epochs);
    conclude(trial);
}
END_TEST

START_TEST(clean_restarts_lose_nothing)
{
    Random random = {(uint64_t)_i};
    Trial *trial = trial_new("rolling restart", world_random(&random, &minutes), &(Faults){.loss = 0.2});
    trial_start_all(trial);
    for (uint32_t node = 0; node < trial->world.fleet->node_count; node++) {
        trial_run_to(trial, 70 + 7 * (int64_t)node);
        ck_assert(trial_stop_cleanly(trial, node));
        trial_start_node(trial, node, 0);
    }
    conclude(trial);
}
END_TEST

START_TEST(loss_alone_makes_nobody_unreachable)
{
    WorldPlan plan = {.epoch_ms = 1000, .epochs = 20000, .heartbeat_epochs = 5, .history_epochs = 4096};
    Trial *trial = plain_trial(_i, 5, &plan, &(Faults){.loss = 0.3});
    trial_run_to(trial, plan.epochs - 1);
    ck_assert_uint_eq(trial->silences, 0);
    conclude(trial);
}
END_TEST

START_TEST(traffic_to_the_dead_backs_off)
{
    Trial *trial = plain_trial(_i, 3, &minutes, &(Faults){0});
    trial_run_to(trial, 20);
    testbed_kill(trial->testbed, 1);
    testbed_kill(trial->testbed, PARTY_COORDINATOR);
    trial_run_to(trial, 100);
    memset(trial->sent, 0, sizeof trial->sent);
    trial_run_to(trial, 300);
    /* A hello a minute to each, and the heartbeats that go to the group and to the coordinator. */
    ck_assert_uint_ge(trial->sent[0][1], 199);
    ck_assert_uint_le(trial->sent[0][1], 201 + (_i ? 21 : 0));
    ck_assert_uint_le(trial->sent[0][TRIAL_PARTIES - 1], 201 + 2 * 21);
    trial_free(trial);
}
END_TEST

START_TEST(a_wrong_clock_is_named_and_has_no_vote)
{
    Trial *trial = plain_trial(0, 4, &minutes, &(Faults){0});
    trial_run_to(trial, 20);
    ck_assert(trial_stop_cleanly(trial, 3));
    trial_start_node(trial, 3, _i ? 1200000 : -network_now(testbed_network(trial->testbed)));
    trial_run_to(trial, 60);
    ck_assert_int_eq(coordinator_node_status(testbed_coordinator(trial->testbed), 3).reach,
                     REACH_WRONG_CLOCK);
    ck_assert_int_eq(trial_verdict(trial, 3, 60)->reason, REASON_WRONG_CLOCK);
    testbed_kill(trial->testbed, 3);
    trial_start_node(trial, 3, 0);
    conclude(trial);
}
END_TEST

START_TEST(reports_get_through_when_receipts_do_not)
{
    Trial *trial = plain_trial(0, 4, &minutes, &(Faults){0});
    trial_run_to(trial, 20);
    trial->cut[TRIAL_PARTIES - 1][0] = true;
    world_reading(&trial->world, trial->world.first + 100, 0)->value = 30;
    trial_run_to(trial, 150);
    ck_assert(coordinator_node_status(testbed_coordinator(trial->testbed), 0).one_way);
    ck_assert_int_eq(trial_verdict(trial, 0, 100)->state, STATE_DISAGREES);
    ck_assert_uint_eq(trial->silences, 0);
    trial->cut[TRIAL_PARTIES - 1][0] = false;
    trial_run_to(trial, 170);
    ck_assert(!coordinator_node_status(testbed_coordinator(trial->testbed), 0).one_way);
    conclude(trial);
}
END_TEST

START_TEST(a_requested_confirmation_comes_within_the_epoch)
{
    Trial *trial = plain_trial(_i, 5, &minutes, &(Faults){0});
    trial_run_to(trial, 25);
    ck_assert_int_eq(trial_verdict(trial, 2, 25)->certainty, CERTAINTY_PROVISIONAL);
    coordinator_request_confirmation(testbed_coordinator(trial->testbed), 2);
    run_for(trial, 100);
    ck_assert_int_eq(trial_verdict(trial, 2, 25)->certainty, CERTAINTY_CONFIRMED);
    conclude(trial);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_killed_witness_is_unreachable_and_no_longer_supports, 0, 2);
    tcase_add_loop_test(tests, a_cut_link_accuses_nobody_and_is_undone, 0, 2);
    tcase_add_loop_test(tests, a_cut_beyond_the_history_leaves_a_gap, 0, 2);
    tcase_add_loop_test(tests, clean_restarts_lose_nothing, 0, 40);
    tcase_add_loop_test(tests, loss_alone_makes_nobody_unreachable, 0, 2);
    tcase_add_loop_test(tests, traffic_to_the_dead_backs_off, 0, 2);
    tcase_add_loop_test(tests, a_wrong_clock_is_named_and_has_no_vote, 0, 2);
    tcase_add_test(tests, reports_get_through_when_receipts_do_not);
    tcase_add_loop_test(tests, a_requested_confirmation_comes_within_the_epoch, 0, 2);
}
