/* One outage of a node or a link at a time, with the bounds that docs/guarantees.md states. */
#include "tests/simulation/plain.h"
#include "tests/unit/suite.h"

START_TEST(a_killed_witness_is_unreachable_and_no_longer_supports)
{
    for (int64_t row = 100; row < 112; row++) {
        Trial *trial = plain_trial(_i, 5, &minutes, &(Faults){0});
        set_level(trial, 3, 0, 30);
        set_level(trial, 4, 0, 40);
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
    set_level(trial, 3, 0, 30);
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

START_TEST(loss_in_the_handshake_makes_nobody_unreachable)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        WorldPlan plan = {.epoch_ms = 60000, .epochs = 4, .history_epochs = 4096};
        Trial *trial = plain_trial(_i, 5, &plan, &(Faults){.loss = 0.3, .seed = seed});
        trial_run_to(trial, plan.epochs - 1);
        ck_assert_msg(trial->silences + trial->absences == 0, "seed %d", (int)seed);
        conclude(trial);
    }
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

START_TEST(many_dead_neighbors_are_noticed_together)
{
    Trial *trial = plain_trial(_i, 14, &minutes, &(Faults){0});
    set_level(trial, 11, 0, 30);
    set_level(trial, 12, 0, 40);
    trial_run_to(trial, 100);
    for (uint32_t node = 0; node < 11; node++)
        testbed_kill(trial->testbed, node);
    run_for(trial, trial->timing.lost_ms + trial->timing.epoch_ms + trial->timing.patience_ms);
    ck_assert_int_eq(state_now(trial, 13), STATE_DISAGREES);
    trial_free(trial);
}
END_TEST

START_TEST(a_node_that_died_unwatched_is_no_support)
{
    Trial *trial = plain_trial(_i, 8, &minutes, &(Faults){0});
    for (uint32_t node = 5; node < 8; node++)
        set_level(trial, node, 0, 30);
    set_level(trial, 0, 200, 30);
    trial_run_to(trial, 50);
    for (uint32_t node = 5; node < 8; node++)
        testbed_kill(trial->testbed, node);
    trial_run_to(trial, 202);
    ck_assert_int_eq(trial_verdict(trial, 0, 200)->state, STATE_DISAGREES);
    trial_free(trial);
}
END_TEST

START_TEST(the_last_vouches_get_through_any_loss)
{
    Random random = {(uint64_t)_i};
    WorldPlan plan = {.epoch_ms = 10000, .epochs = 40, .history_epochs = 4096};
    Trial *trial = trial_new("85% loss", world_random(&random, &plan), &(Faults){.loss = 0.85});
    trial_start_all(trial);
    conclude(trial);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_last_vouches_get_through_any_loss, 0, 20);
    tcase_add_loop_test(tests, a_node_that_died_unwatched_is_no_support, 0, 2);
    tcase_add_loop_test(tests, a_killed_witness_is_unreachable_and_no_longer_supports, 0, 2);
    tcase_add_loop_test(tests, a_cut_link_accuses_nobody_and_is_undone, 0, 2);
    tcase_add_loop_test(tests, a_cut_beyond_the_history_leaves_a_gap, 0, 2);
    tcase_add_loop_test(tests, clean_restarts_lose_nothing, 0, 40);
    tcase_add_loop_test(tests, loss_alone_makes_nobody_unreachable, 0, 2);
    tcase_add_loop_test(tests, loss_in_the_handshake_makes_nobody_unreachable, 0, 2);
    tcase_add_loop_test(tests, traffic_to_the_dead_backs_off, 0, 2);
    tcase_add_loop_test(tests, many_dead_neighbors_are_noticed_together, 0, 2);
}
