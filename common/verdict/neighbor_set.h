/* A subset of one sensor's neighbors, by their positions in its neighbor list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "common/base/limits.h"

/* The bytes are the wire form too, without trailing zeros. */
typedef struct {
    uint8_t bytes[MAX_NEIGHBORS / 8];
} NeighborSet;

static inline bool neighbor_set_has(const NeighborSet *set, uint32_t position)
{
    return (set->bytes[position / 8] >> (position % 8)) & 1;
}

static inline void neighbor_set_put(NeighborSet *set, uint32_t position, bool present)
{
    uint8_t bit = (uint8_t)(1U << (position % 8));
    set->bytes[position / 8] =
        (uint8_t)(present ? set->bytes[position / 8] | bit : set->bytes[position / 8] & ~bit);
}

/* True if that added anything. */
static inline bool neighbor_set_add_all(NeighborSet *set, const NeighborSet *more)
{
    uint8_t added = 0;
    for (size_t i = 0; i < sizeof set->bytes; i++) {
        added |= more->bytes[i] & (uint8_t)~set->bytes[i];
        set->bytes[i] |= more->bytes[i];
    }
    return added != 0;
}

static inline bool neighbor_set_equal(const NeighborSet *a, const NeighborSet *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline size_t neighbor_set_wire_size(const NeighborSet *set)
{
    size_t size = sizeof set->bytes;
    while (size > 0 && !set->bytes[size - 1])
        size--;
    return size;
}

/* False if there are too many bytes. */
static inline bool neighbor_set_read(NeighborSet *set, const uint8_t *bytes, size_t size)
{
    *set = (NeighborSet){0};
    if (size > sizeof set->bytes)
        return false;
    if (size > 0)
        memcpy(set->bytes, bytes, size);
    return true;
}
