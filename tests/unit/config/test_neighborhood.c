#include <string.h>

#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/config/neighborhood.h"
#include "tests/unit/suite.h"

/* On a coarse grid, so that many are equally far and some coincide. */
static Fleet *scatter(Random *random, uint32_t count, uint32_t axes)
{
    Fleet *fleet = fleet_new();
    fleet_add_node(fleet, "node");
    fleet_add_monitor(fleet, "monitor");
    for (uint32_t i = 0; i < count; i++) {
        fleet_add_sensor(fleet, 0, "sensor");
        fleet->sensors[i].has_position = true;
        for (uint32_t axis = 0; axis < axes; axis++)
            fleet->sensors[i].position[axis] = random_below(random, 12);
        monitor_add_member(fleet->monitors, i, &i);
    }
    return fleet;
}

static double squared(const Fleet *fleet, uint32_t a, uint32_t b)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += pow(fleet->sensors[a].position[axis] - fleet->sensors[b].position[axis], 2);
    return sum;
}

static bool picks(const Fleet *fleet, uint32_t a, uint32_t b, uint32_t count)
{
    uint32_t before = 0;
    for (uint32_t c = 0; c < fleet->sensor_count; c++)
        before += c != a && (squared(fleet, a, c) < squared(fleet, a, b) ||
                             (squared(fleet, a, c) == squared(fleet, a, b) && c < b));
    return before < count;
}

START_TEST(positions_give_what_brute_force_gives)
{
    Random random = {(uint64_t)_i};
    uint32_t count = 2 + random_below(&random, 60), amount = 1 + random_below(&random, 8), wrong = 0;
    Fleet *fleet = scatter(&random, count, 1 + random_below(&random, 3));
    bool by_radius = _i % 2;
    Error error;
    ck_assert(by_radius ? neighborhood_radius(fleet, fleet->monitors, amount, &error)
                        : neighborhood_nearest(fleet, fleet->monitors, amount, &error));
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = 0; b < count; b++) {
            bool expected = a != b && (by_radius ? squared(fleet, a, b) <= amount * amount
                                                 : picks(fleet, a, b, amount) || picks(fleet, b, a, amount));
            wrong += expected != (member_neighbor_position(&fleet->monitors->members[a], b) != FLEET_NONE);
        }
    }
    ck_assert_uint_eq(wrong, 0);
    fleet_free(fleet);
}
END_TEST

START_TEST(too_many_neighbors_are_refused)
{
    uint32_t count = MAX_NEIGHBORS + 1 + (uint32_t)_i / 2;
    Fleet *fleet = scatter(&(Random){1}, count, 2);
    Error error;
    bool built = _i % 2 ? neighborhood_radius(fleet, fleet->monitors, 100, &error)
                        : neighborhood_all(fleet, fleet->monitors, &error);
    ck_assert(count == MAX_NEIGHBORS + 1 ? built
                                         : !built && strstr(error.message, "more than 256 neighbors"));
    fleet_free(fleet);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, positions_give_what_brute_force_gives, 0, 60);
    tcase_add_loop_test(tests, too_many_neighbors_are_refused, 0, 4);
}
