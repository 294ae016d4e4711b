#include <malloc.h>

#include "cli/simulation/testbed.h"
#include "tests/simulation/world.h"
#include "tests/unit/suite.h"

/* Readings that never repeat and often disagree, for as long as anyone asks. */
static void sample_forever(void *context, uint32_t node, Epoch epoch, Reading *readings)
{
    (void)context;
    readings->reason = REASON_NONE;
    readings->value = 20 + 1.5 * sin((double)(epoch % 1000003) / (50.0 + 7 * node));
}

static size_t heap_without_store(const Testbed *testbed, const Fleet *fleet)
{
    size_t store = 0;
    for (uint32_t i = 0; i < fleet->subject_count; i++)
        store += testbed_timelines(testbed)[i].capacity * sizeof(Run);
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd - store;
}

/* A year of minutes: with all well, with a node dead, and with the coordinator dead. */
START_TEST(memory_stays_flat)
{
    enum {
        YEAR = 525600
    };
    WorldPlan plan = {.epoch_ms = 60000, .epochs = 1, .history_epochs = 100};
    World world = world_plain(5, _i == 1, &plan);
    Testbed *testbed = testbed_new(world.fleet, &(Faults){.loss = 0.05}, world.first * plan.epoch_ms,
                                   world.first + YEAR, &(TestbedHooks){.sample = sample_forever});
    testbed_start(testbed, PARTY_COORDINATOR, 0);
    for (uint32_t node = 0; node < 5; node++)
        testbed_start(testbed, node, 0);
    testbed_run(testbed, (world.first + 100) * plan.epoch_ms);
    if (_i > 0)
        testbed_kill(testbed, _i == 1 ? 4 : PARTY_COORDINATOR);
    testbed_run(testbed, (world.first + YEAR / 2) * plan.epoch_ms);
    size_t midway = heap_without_store(testbed, world.fleet);
    testbed_run(testbed, (world.first + YEAR) * plan.epoch_ms);
    ck_assert_uint_le(heap_without_store(testbed, world.fleet), midway + midway / 16);
    testbed_free(testbed);
    world_free(&world);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, memory_stays_flat, 0, 3);
}
