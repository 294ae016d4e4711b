/* When to send the coordinator a report. One is in flight at a time, and is repeated until it is stored. */
#pragma once

#include "daemon/core/backlog.h"
#include "daemon/core/credit.h"

typedef struct {
    Engine *engine;
    Session *session;
    Backlog backlog;
    Credit credit;
    int64_t look_ms; /* when the epoch will have settled and should be looked at, or TIME_NEVER */
    Epoch heartbeat; /* the epoch of the next one */
    Epoch awaited;   /* report as soon as this epoch is settled; EPOCH_NEVER if none */
    bool routine;    /* nothing but the heartbeat is due */
    bool outdated;   /* something has become due since the report in flight was made */
    bool echoed;     /* a silent coordinator has just answered a hello */

    uint64_t number;
    uint64_t receipted; /* the highest number that a receipt has named */
    uint8_t *flight;    /* the packed report that awaits its receipt, or NULL */
    size_t flight_size;
    uint32_t tries;
    int64_t sent_ms, retry_ms;
} Reporter;

void reporter_init(Reporter *reporter, Engine *engine);
void reporter_free(Reporter *reporter);

/* For anything from the coordinator. */
void reporter_receive(Reporter *reporter, const Inbound *inbound);

void reporter_leave(Reporter *reporter);

/* After engine_settle. Returns when to come back. */
int64_t reporter_flush(Reporter *reporter);

/* The coordinator has stored everything, or cannot be reached. */
bool reporter_done(const Reporter *reporter);
