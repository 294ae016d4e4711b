/* Running readings through a whole fleet, simulated or as real processes, until all is confirmed. */
#pragma once

#include "cli/simulation/faults.h"
#include "common/fleet/fleet.h"
#include "common/verdict/timeline.h"
#include "common/wire/traffic.h"

typedef struct {
    const Fleet *fleet; /* with a key */
    Epoch first_epoch;  /* 1 or more; UTC, so that numbers take as many bytes as in a real fleet */
    int64_t epoch_count;
    Faults faults;
    void *context;
    /* Gives the node's readings for the epoch `first_epoch + row`. A node's rows are asked for in order. */
    void (*sample)(void *context, uint32_t node, int64_t row, Reading *readings);
    void (*progress)(void *context, int64_t row); /* may be NULL */
} RunJob;

typedef struct {
    Timeline *timelines; /* for each subject, from `first_epoch`; ignore what follows the last epoch */
    uint32_t timeline_count;
    Traffic traffic; /* of all parties */
    /* Only from a simulation: how soon the coordinator had the state that it ended with. */
    bool has_timeliness;
    uint64_t late_verdicts; /* subject-epochs that were not yet right when their epoch ended */
    double mean_repair_epochs, longest_repair_epochs; /* of those, from the end of their epoch */
} RunOutcome;

void run_simulated(const RunJob *job, RunOutcome *outcome);
void run_outcome_free(RunOutcome *outcome);
