/* What a network does to datagrams, on every path. */
#pragma once

#include "common/base/random.h"

enum {
    LATE_EPOCHS = 8, /* the longest delay of a late datagram */
};

typedef struct {
    double loss, duplicate, late; /* probabilities */
    uint64_t seed;
} Faults;

/* The fate of one datagram on one path: how many copies arrive, and how much too late each one is. */
static inline uint32_t faults_draw(const Faults *faults, Random *random, int64_t epoch_ms,
                                   int64_t delays_ms[2])
{
    if (random_chance(random, faults->loss))
        return 0;
    uint32_t copies = random_chance(random, faults->duplicate) ? 2 : 1;
    for (uint32_t i = 0; i < copies; i++)
        delays_ms[i] = random_chance(random, faults->late)
                           ? 1 + (int64_t)(random_unit(random) * LATE_EPOCHS * (double)epoch_ms)
                           : 0;
    return copies;
}
