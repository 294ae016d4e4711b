/* Every timer of the protocol, derived from the fleet's settings. */
#pragma once

#include "common/fleet/fleet.h"

enum {
    /* With 30% loss each way, this many round trips all fail once in 600 million. */
    PATIENCE_TRIES = 30,
};

typedef struct {
    int64_t epoch_ms;
    int64_t slot_ms;          /* between two nodes' turns in an epoch */
    int64_t settle_ms;        /* from the start of an epoch until all turns and their answers are over */
    int64_t retry_ms;         /* before the first repeat of a request */
    int64_t patience_ms;      /* for PATIENCE_TRIES repeats; then the other end is absent */
    int64_t probe_ms;         /* between attempts to reach an absent party, once they have backed off */
    int64_t heartbeat_epochs; /* with heartbeats off, vouches still go out before history runs out */
    int64_t overdue_ms;       /* after a node's last report, until the coordinator asks for the next */
    int64_t lost_ms;          /* the longest that a dead node goes unnoticed by the coordinator */
    int64_t kept_epochs;      /* the history, plus the time that it takes to notice and repair a fault */
} Timing;

Timing timing_of(const Fleet *fleet);

/* How long to wait after sending a request for the time number `tries`, counted from 1. */
int64_t timing_retry_ms(const Timing *timing, uint32_t tries);
