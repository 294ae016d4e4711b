/* What oddout says about a subject (a sensor or a pair) in one epoch. The numbers are on the wire. */
#pragma once

#include "common/base/epoch.h"
#include "common/verdict/neighbor_set.h"

typedef enum {
    STATE_UNKNOWN,
    STATE_AGREES,    /* of a pair: similar */
    STATE_DISAGREES, /* of a pair: dissimilar */
    STATE_UNJUDGED,
    STATE_INVALID,
    STATE_STALE,
    STATE_UNREACHABLE,
    STATE_COUNT,
} State;

typedef enum {
    REASON_NONE, /* agrees, disagrees and unjudged follow from the counts in the evidence */
    /* invalid */
    REASON_ERROR_CODE,
    REASON_OUT_OF_RANGE,
    REASON_STUCK,
    REASON_UNDEFINED,
    /* stale */
    REASON_TOO_OLD,
    REASON_NEVER_READ,
    /* unreachable */
    REASON_SILENT,
    REASON_STOPPED,
    REASON_WRONG_CLOCK,
    /* unknown */
    REASON_NO_RECORD, /* before the first report */
    REASON_WARMING_UP,
    REASON_WAITING, /* for a neighbor's first answer */
    REASON_HISTORY_GAP,
    REASON_CUT_LINK,
    REASON_SETTINGS_DIFFER,
    REASON_END_WITHOUT_VOTE,
    REASON_COUNT,
} Reason;

typedef enum {
    CERTAINTY_PROVISIONAL,
    CERTAINTY_UNLESS_RETURN, /* vouched for, but an absent neighbor may come back and change it */
    CERTAINTY_CONFIRMED,
} Certainty;

typedef struct {
    uint8_t state;     /* State */
    uint8_t reason;    /* Reason */
    uint8_t certainty; /* Certainty */
    /* A verdict in doubt is unknown for lack of the neighbors in `links`; the counts are of the others.
     * For any other provisional verdict on a node, `links` are those that it rests on. */
    bool in_doubt;
    uint16_t similar, usable;
    NeighborSet links;
} Verdict;

/* One input in one epoch. With a reason (invalid or stale) the value is not used. */
typedef struct {
    double value;
    Reason reason;
} Reading;

/* The numbers behind a verdict, for each of the monitor's quantities. For a pair, the other end is the
 * one neighbor. Neighbors' values are the last that they announced, carried forward by their trends. */
typedef struct {
    Epoch epoch;
    bool has_values;
    uint16_t similar;  /* a lower bound: witnesses prove no more than is needed */
    uint16_t compared; /* neighbors behind `low` and `high`; 0 if there are none */
    double values[MAX_QUANTITIES], low[MAX_QUANTITIES], high[MAX_QUANTITIES];
} Evidence;

static inline bool verdict_equal(const Verdict *a, const Verdict *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Equal, apart from how certain they are and what they rest on. */
static inline bool verdict_says_same(const Verdict *a, const Verdict *b)
{
    return a->state == b->state && a->reason == b->reason && a->in_doubt == b->in_doubt &&
           (!a->in_doubt ||
            (a->similar == b->similar && a->usable == b->usable && neighbor_set_equal(&a->links, &b->links)));
}

/* The outlier query. `open` neighbors may be anything; if that matters, the state is unknown. */
static inline State state_from_support(uint32_t needed, uint32_t similar, uint32_t usable, uint32_t open)
{
    if (similar >= needed)
        return STATE_AGREES;
    if (usable + open < needed)
        return STATE_UNJUDGED;
    return similar + open < needed && usable >= needed ? STATE_DISAGREES : STATE_UNKNOWN;
}

/* The state that a reason belongs to. */
State reason_state(Reason reason);

/* One word: "agrees", or "similar" for a pair. */
const char *state_name(State state, bool pair);
/* A few words, such as "out of range"; empty for REASON_NONE. */
const char *reason_name(Reason reason);
