/* Trouble between the nodes and the coordinator: its restarts, its settings, and the path to it. */
#include "tests/simulation/plain.h"
#include "tests/unit/suite.h"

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

static void restart_coordinator(Trial *trial)
{
    if (testbed_coordinator(trial->testbed))
        testbed_kill(trial->testbed, PARTY_COORDINATOR);
    testbed_start(trial->testbed, PARTY_COORDINATOR, 0);
}

static void assert_never_accused(const Trial *trial, uint32_t sensor)
{
    for (int64_t row = 0; row < trial->world.epochs; row++) {
        const Verdict *verdict = trial_verdict(trial, sensor, row);
        if (verdict->certainty && (verdict->state == STATE_DISAGREES || verdict->state == STATE_UNJUDGED))
            ck_abort_msg("confirmed as %s in row %d", state_name((State)verdict->state, false), (int)row);
    }
}

/* The loop index says after how many nodes the coordinator gets the new settings. */
START_TEST(a_rolling_change_of_settings_accuses_nobody)
{
    Trial *trial = plain_trial(0, 6, &minutes, &(Faults){0});
    World changed = world_plain(6, false, &minutes);
    changed.fleet->monitors->settings_hash++;
    set_level(trial, 2, 0, 30);
    testbed_set_fleet(trial->testbed, changed.fleet);
    for (uint32_t step = 0, node = 0; step < 7; step++) {
        trial_run_to(trial, 50 + 20 * (int64_t)step);
        if (step == (uint32_t)_i) {
            restart_coordinator(trial);
        } else {
            ck_assert(trial_stop_cleanly(trial, node));
            trial_start_node(trial, node++, 0);
        }
    }
    trial_run_to(trial, 300);
    assert_never_accused(trial, 0);
    assert_never_accused(trial, 5);
    /* Nodes that are ahead of the coordinator keep their verdicts for it. */
    ck_assert_int_eq(trial_verdict(trial, 5, 160)->reason, _i == 6 ? REASON_NONE : REASON_SETTINGS_DIFFER);
    trial_excuse(trial, trial->world.first + 30, trial->world.first + 170);
    conclude(trial);
    world_free(&changed);
}
END_TEST

/* Sensor 0 changes its state 450 times, and then disagrees for good. */
static Trial *flapping_trial(const WorldPlan *plan)
{
    Trial *trial = plain_trial(0, 4, plan, &(Faults){0});
    for (int64_t row = 31; row < 900; row += 4)
        world_reading(&trial->world, trial->world.first + row, 0)->value = 30;
    set_level(trial, 0, 1000, 30);
    return trial;
}

START_TEST(a_backlog_does_not_pass_for_the_present)
{
    Trial *trial = flapping_trial(&(WorldPlan){.epoch_ms = 60000, .epochs = 1200, .history_epochs = 4096});
    trial_run_to(trial, 20);
    trial->cut[TRIAL_PARTIES - 1][0] = true;
    trial_run_to(trial, 1011);
    ck_assert_int_ne(state_now(trial, 0), STATE_AGREES);
    trial->cut[TRIAL_PARTIES - 1][0] = false;
    conclude(trial);
}
END_TEST

START_TEST(a_round_trip_longer_than_the_heartbeat_is_no_obstacle)
{
    Trial *trial = flapping_trial(
        &(WorldPlan){.epoch_ms = 500, .epochs = 1200, .heartbeat_epochs = 1, .history_epochs = 4096});
    network_set_latency(testbed_network(trial->testbed), 300);
    trial_run_to(trial, 20);
    trial->cut[0][TRIAL_PARTIES - 1] = true;
    trial_run_to(trial, 30);
    trial->cut[0][TRIAL_PARTIES - 1] = false;
    trial_run_to(trial, 1100);
    ck_assert_int_eq(trial_verdict(trial, 0, 1050)->state, STATE_DISAGREES);
    ck_assert_int_eq(trial_verdict(trial, 0, 1050)->certainty, CERTAINTY_CONFIRMED);
    conclude(trial);
}
END_TEST

/* The coordinator knows nothing of the neighbor behind the cut: it was away (0), or lost its store (1). */
START_TEST(a_cut_link_accuses_nobody_when_nobody_listened)
{
    Trial *trial = plain_trial(0, 4, &minutes, &(Faults){0});
    set_level(trial, 3, 0, 30);
    trial_run_to(trial, 50);
    trial->cut[0][1] = trial->cut[1][0] = true;
    if (_i == 0)
        testbed_kill(trial->testbed, PARTY_COORDINATOR);
    trial_run_to(trial, 150);
    trial_stop_cleanly(trial, 1);
    trial_start_node(trial, 1, 0);
    trial->cut[0][1] = trial->cut[1][0] = false;
    trial_run_to(trial, 200);
    for (uint32_t i = 0; _i == 1 && i < 4; i++)
        timeline_set(&testbed_timelines(trial->testbed)[i], EPOCH_DAWN, EPOCH_NEVER,
                     &(Verdict){STATE_UNKNOWN, REASON_NO_RECORD});
    restart_coordinator(trial);
    trial_run_to(trial, 300);
    assert_never_accused(trial, 0);
    ck_assert_int_eq(trial_verdict(trial, 0, 100)->reason, REASON_CUT_LINK);
    trial_free(trial);
}
END_TEST

START_TEST(a_restart_behind_a_cut_is_noticed_without_receipts)
{
    Trial *trial = plain_trial(0, 4, &minutes, &(Faults){0});
    trial_run_to(trial, 40);
    trial->cut[TRIAL_PARTIES - 1][0] = true;
    restart_coordinator(trial);
    trial_run_to(trial, 70);
    ck_assert_int_eq(state_now(trial, 0), STATE_UNREACHABLE);
    trial->cut[TRIAL_PARTIES - 1][0] = false;
    trial_run_to(trial, 81);
    ck_assert_int_eq(state_now(trial, 0), STATE_AGREES);
    conclude(trial);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_restart_behind_a_cut_is_noticed_without_receipts);
    tcase_add_loop_test(tests, a_wrong_clock_is_named_and_has_no_vote, 0, 2);
    tcase_add_test(tests, reports_get_through_when_receipts_do_not);
    tcase_add_loop_test(tests, a_requested_confirmation_comes_within_the_epoch, 0, 2);
    tcase_add_loop_test(tests, a_rolling_change_of_settings_accuses_nobody, 0, 7);
    tcase_add_test(tests, a_backlog_does_not_pass_for_the_present);
    tcase_add_test(tests, a_round_trip_longer_than_the_heartbeat_is_no_obstacle);
    tcase_add_loop_test(tests, a_cut_link_accuses_nobody_when_nobody_listened, 0, 2);
}
