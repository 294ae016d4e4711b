/* One boot of the coordinator: reports in, exact timelines out. It has no socket, clock, file or global
 * state. Times are UTC and must not step. After a step of the clock or a change of the fleet, make a new
 * one and restore it from the store; the nodes then report again all that is not confirmed. */
#pragma once

#include "common/fleet/fleet.h"
#include "common/verdict/timeline.h"
#include "common/wire/party.h"
#include "common/wire/traffic.h"
#include "coordinator/survey/survey.h"

typedef struct Coordinator Coordinator;

/* A range of a subject's timeline has a new state, reason or certainty. Confirmed ranges never change.
 * Only the state, the reason and the certainty (provisional or confirmed) of the verdicts are set. */
typedef struct {
    uint32_t subject;
    Epoch first; /* EPOCH_DAWN where REASON_NO_RECORD becomes confirmed */
    Epoch last;  /* EPOCH_NEVER: and from then on, until further news */
    Verdict was, is;
} Change;

typedef struct {
    void *context;
    /* For one subject, in order of epoch. The evidence is already up to date. */
    void (*changed)(void *context, const Change *change);
} Observer;

typedef enum {
    REACH_AWAITED, /* not heard from since the coordinator started, and not yet overdue */
    REACH_GOOD,
    REACH_SILENT,
    REACH_STOPPED,
    REACH_WRONG_CLOCK,
} Reach;

typedef struct {
    Reach reach;
    int64_t heard_ms; /* 0 if never */
    int64_t clock_offset_ms;
    bool one_way; /* its datagrams arrive and ours do not */
    bool on_old_key, settings_differ;
    Origin origin;
    uint64_t boot;
    Epoch first_epoch;                   /* of that boot */
    uint64_t datagrams_sent, bytes_sent; /* by that boot, to anyone */
} NodeStatus;

/* The fleet must outlive the coordinator. Every timeline starts as unknown, with REASON_NO_RECORD. */
Coordinator *coordinator_new(const Fleet *fleet, int64_t now_ms, const BootSeed *seed, const Shell *shell,
                             const Observer *observer);
void coordinator_free(Coordinator *coordinator);

/* A neighbor's doubt may still ask whether a sensor had a vote as long ago as this. */
Epoch coordinator_oldest_needed(const Coordinator *coordinator, Epoch present);

/* Before any other call, for each stored run of the subject in order of epoch: the verdict from `first` on.
 * Start at the last confirmed run before the first provisional one, or at the run that holds
 * coordinator_oldest_needed if that is earlier. The observer is not told. */
void coordinator_restore(Coordinator *coordinator, uint32_t subject, Epoch first, const Verdict *verdict);

void coordinator_receive(Coordinator *coordinator, int64_t now_ms, const uint8_t *datagram, size_t size,
                         const Origin *origin);

/* Call this once every change so far is safely stored: only then do the nodes get their receipts. */
void coordinator_acknowledge(Coordinator *coordinator);

int64_t coordinator_deadline(const Coordinator *coordinator);
void coordinator_tick(Coordinator *coordinator, int64_t now_ms);

/* Asks the subject's node to have its verdicts confirmed now, and for fresh evidence. It is one datagram,
 * which may be lost; the next heartbeats do the same. */
void coordinator_request_confirmation(Coordinator *coordinator, uint32_t subject);

/* For the end of a replay: the nodes sample no more, so they forget nothing, and neither should we. */
void coordinator_hold_history(Coordinator *coordinator);

/* For the very end of a replay: no node will report again, so nothing through `last` waits for a return.
 * A node that has not left cleanly is unreachable from the last epoch that it vouched for. */
void coordinator_conclude(Coordinator *coordinator, Epoch last);

/* From the last confirmed epoch on. Earlier ones are the store's. */
const Timeline *coordinator_timeline(const Coordinator *coordinator, uint32_t subject);
/* The latest that the node sent; NULL before the first. */
const Evidence *coordinator_evidence(const Coordinator *coordinator, uint32_t subject);
NodeStatus coordinator_node_status(const Coordinator *coordinator, uint32_t node);
/* NULL if the fleet does not gossip. */
Survey *coordinator_survey(const Coordinator *coordinator);
const Traffic *coordinator_traffic(const Coordinator *coordinator);
