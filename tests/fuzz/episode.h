/* A short life of a random fleet with gossip, on the real cores, with some loss, a restart and a cut. */
#pragma once

#include "tests/fuzz/choices.h"

enum {
    EPISODES = 24, /* few, so that a fuzzer spends its time on messages and not on new fleets */
};

/* The same seed gives the same episode. Returns a hash of the final verdicts and of what was sent. */
uint64_t episode_run(uint64_t seed);
