/* Time is UTC in milliseconds; an epoch is that time divided by the epoch's length. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef int64_t Epoch;

/* Far enough from the ends of the type that adding a length never overflows. */
#define EPOCH_DAWN (-((Epoch)1 << 60))
#define EPOCH_NEVER ((Epoch)1 << 60)
#define TIME_NEVER INT64_MAX

/* For a time or an epoch from the wire: small enough that sums and differences cannot overflow. */
static inline bool time_plausible(int64_t time)
{
    return time >= 0 && time < (int64_t)1 << 50;
}

static inline int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}
