/* Short ways to write a trial on a plain world. */
#pragma once

#include <check.h>

#include "tests/simulation/trial.h"

static const WorldPlan minutes = {.epoch_ms = 60000, .epochs = 400, .history_epochs = 4096};

/* With every node started. A test's loop index often chooses the transport. */
static inline Trial *plain_trial(int multicast, uint32_t nodes, const WorldPlan *plan, const Faults *faults)
{
    Trial *trial =
        trial_new(multicast ? "multicast" : "unicast", world_plain(nodes, multicast, plan), faults);
    trial_start_all(trial);
    return trial;
}

static inline void set_level(Trial *trial, uint32_t sensor, int64_t first_row, double value)
{
    for (int64_t row = first_row; row < trial->world.epochs; row++)
        world_reading(&trial->world, trial->world.first + row, sensor)->value = value;
}

static inline State state_now(const Trial *trial, uint32_t sensor)
{
    return (State)trial_verdict(trial, sensor, trial_now(trial) - trial->world.first)->state;
}

static inline void run_for(Trial *trial, int64_t duration_ms)
{
    testbed_run(trial->testbed, network_now(testbed_network(trial->testbed)) + duration_ms);
}

/* Runs to the end, and holds every verdict against brute force. */
static inline void conclude(Trial *trial)
{
    ck_assert(testbed_finish(trial->testbed));
    trial_check(trial);
    trial_free(trial);
}
