/* What a network does to datagrams, on every path. */
#pragma once

#include <stdint.h>

enum {
    LATE_EPOCHS = 8, /* the longest delay of a late datagram */
};

typedef struct {
    double loss, duplicate, late; /* probabilities */
    uint64_t seed;
} Faults;
