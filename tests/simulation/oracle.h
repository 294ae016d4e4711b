/* Brute force over every reading, written from the definitions. It shares no code with the monitor. */
#pragma once

#include "tests/simulation/world.h"

typedef struct {
    State state; /* STATE_AGREES stands for "has a vote"; STATE_UNREACHABLE for "was not sampled" */
    double vector[MAX_DIMENSIONS];
} Truth;

/* `boot` is the first epoch of the boot that sampled `epoch`, or EPOCH_NEVER if none did. */
void oracle_truth(const World *world, const FleetMonitor *monitor, uint32_t member, Epoch boot, Epoch epoch,
                  Truth *truth);

bool oracle_similar(const FleetMonitor *monitor, const Truth *a, const Truth *b);
