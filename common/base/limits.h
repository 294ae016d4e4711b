/* Every fixed limit of the protocol. docs/configuration.md lists those that an operator can meet. */
#pragma once

enum {
    MAX_DATAGRAM = 1200, /* UDP payload that passes any tunnel or NAT unfragmented */
    MAX_NEIGHBORS = 256,
    MAX_QUANTITIES = 8,
    MAX_DIMENSIONS = 120, /* window times quantities: one announcement must fit a datagram */
    MAX_MONITORS = 32,
    MAX_KEYS = 2,
    KEY_SIZE = 32,
};

/* A larger reading is out of range, so that no sum of squares overflows. */
#define MAX_MAGNITUDE 1e100
