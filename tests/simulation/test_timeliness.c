#include "cli/simulation/run.h"
#include "tests/simulation/world.h"
#include "tests/unit/suite.h"

static void sample(void *context, uint32_t node, int64_t row, Reading *readings)
{
    const World *world = context;
    world_sample(world, node, world->first + row, readings);
}

static RunOutcome run(World *world, Faults faults)
{
    RunOutcome outcome;
    run_simulated(&(RunJob){world->fleet, world->first, world->epochs, faults, world, sample}, &outcome);
    return outcome;
}

START_TEST(without_faults_a_verdict_is_right_before_its_epoch_ends)
{
    Random random = {(uint64_t)_i};
    World world = world_random(&random, &(WorldPlan){10000, 200, 12, 4096, .bad_readings = _i % 2});
    RunOutcome outcome = run(&world, (Faults){0});
    ck_assert_uint_eq(outcome.late_verdicts, 0);
    run_outcome_free(&outcome);
    world_free(&world);
}
END_TEST

START_TEST(a_late_report_is_counted_as_late)
{
    World world = world_plain(4, false, &(WorldPlan){10000, 100, 12, 4096});
    for (Epoch epoch = world.first + 1; epoch < world.first + world.epochs; epoch += 2)
        world_reading(&world, epoch, 0)->value = 30;
    RunOutcome outcome = run(&world, (Faults){.late = 1});
    ck_assert_uint_gt(outcome.late_verdicts, 0);
    ck_assert_double_gt(outcome.longest_repair_epochs, outcome.mean_repair_epochs);
    run_outcome_free(&outcome);
    world_free(&world);
}
END_TEST

/* Readings with all 17 digits, in every epoch far from the last, so that most datagrams are updates. */
START_TEST(an_update_of_a_window_of_three_fits_80_bytes)
{
    World world = world_plain(5, _i, &(WorldPlan){10000, 5000, HEARTBEAT_OFF, 4096});
    world.fleet->monitors->window = 3;
    Random random = {0};
    for (int64_t i = 0; i < 5 * world.epochs; i++)
        world.readings[i].value = 0.3 * (double)(i / 5 % 40) + 0.4 * random_normal(&random);
    RunOutcome outcome = run(&world, (Faults){0});
    ck_assert_uint_gt(outcome.traffic.datagrams[TRAFFIC_UPDATE], 1000);
    ck_assert_uint_le(outcome.traffic.bytes[TRAFFIC_UPDATE], 80 * outcome.traffic.datagrams[TRAFFIC_UPDATE]);
    run_outcome_free(&outcome);
    world_free(&world);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, without_faults_a_verdict_is_right_before_its_epoch_ends, 0, 200);
    tcase_add_test(tests, a_late_report_is_counted_as_late);
    tcase_add_loop_test(tests, an_update_of_a_window_of_three_fits_80_bytes, 0, 2);
}
