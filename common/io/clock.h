/* The system's clocks, and the steady UTC that a core needs. */
#pragma once

#include <stdint.h>

enum {
    CLOCK_STEP_MS = 1500, /* a smaller jump, such as a leap second, is waited out or caught up with */
};

int64_t clock_utc_ns(void);
int64_t clock_utc_ms(void);
/* Since the machine started, suspension included. It never steps. */
int64_t clock_elapsed_ms(void);

/* It starts zeroed. */
typedef struct {
    int64_t now_ms;                          /* UTC; it goes back only with a step */
    int64_t least_offset_ms, most_offset_ms; /* of UTC from elapsed time, at the last reading */
} Clock;

/* Updates `now_ms`. Gives 0, or by how much UTC has stepped since the last call: the core must start anew. */
int64_t clock_advance(Clock *clock);
