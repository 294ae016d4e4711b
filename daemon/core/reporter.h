/* Keeps the coordinator's copy of this node's timelines up to date. One report is in flight at a time, and
 * is repeated until the coordinator has stored it. */
#pragma once

#include "daemon/core/credit.h"
#include "daemon/monitor/engine.h"

/* What the coordinator has of one subject. */
typedef struct {
    Timeline told;   /* including the report in flight */
    Epoch in_flight; /* where that report's range begins, or EPOCH_NEVER */
    bool due;        /* it must be reported without waiting for anything else */
    bool is_news;    /* and that is because a state has changed */
    bool flew_as_news;
} Copy;

typedef struct {
    Engine *engine;
    Session *session;
    Copy *copies;    /* one for each of the engine's subjects */
    uint32_t cursor; /* where the next report starts looking, so that no subject starves */
    bool due;        /* some copy is, or a report is wanted even without any */
    bool outdated;   /* something has become due since the report in flight was made */
    int64_t look_ms; /* when the epoch will have settled and should be looked at, or TIME_NEVER */
    Epoch heartbeat; /* the epoch of the next one */
    Epoch awaited;   /* report as soon as this epoch is settled; EPOCH_NEVER if none */

    uint64_t number;
    uint64_t receipted; /* the highest that a receipt has named */
    uint8_t *flight;    /* the packed report that awaits its receipt, or NULL */
    size_t flight_size;
    bool echoed; /* a silent coordinator has just answered a hello */
    uint32_t tries;
    int64_t sent_ms, retry_ms;
    Credit credit;
    bool routine; /* nothing but the heartbeat is due */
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
