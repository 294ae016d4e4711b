/* A verdict's state, certainty and reason as one number in a report. */
#pragma once

#include "common/verdict/verdict.h"

static inline uint32_t verdict_code(const Verdict *verdict)
{
    return verdict->state + 8U * verdict->certainty + 32U * verdict->reason;
}

/* False for a code that no node sends. */
static inline bool verdict_from_code(uint32_t code, Verdict *verdict)
{
    *verdict = (Verdict){code % 8, (uint8_t)(code / 32), code / 8 % 4};
    return code / 32 < REASON_COUNT && verdict->state < STATE_UNREACHABLE &&
           verdict->certainty <= CERTAINTY_CONFIRMED;
}
