/* What the coordinator's core remembers. Only this folder uses it. */
#pragma once

#include "common/wire/endpoint.h"
#include "coordinator/core/coordinator.h"

typedef struct {
    Timeline reported; /* as its node wrote it, with doubts */
    Timeline resolved; /* with what the coordinator knows of the nodes: this is the product */
    Epoch doubted;     /* the last epoch of a reported doubt, if any was ever reported */
    Evidence *evidence;
    bool restored;
} Record;

typedef struct {
    Session *session;
    Reach reach;
    bool introduced; /* its current boot has been seen with a right clock */
    Epoch misdated;  /* since when its clock is wrong */
    Epoch last;      /* once it is leaving */
    bool gone;       /* it was leaving, and has been silent for long since */
    int64_t heard_ms, asked_ms;
    uint64_t number; /* of the latest report applied */
    uint64_t stored; /* and of the latest acknowledged */
    bool owed_receipt;
    uint32_t unanswered, lost_receipts;
    uint64_t datagrams_sent, bytes_sent;
} Author;

struct Coordinator {
    const Fleet *fleet;
    Endpoint endpoint;
    Observer observer;
    Survey *survey;
    int64_t started_ms, sweep_ms;
    uint32_t roll_calls; /* made since the start */
    Epoch sealed;        /* what lost nodes left open before this epoch is final */
    Record *records;     /* for each subject */
    Author *authors;     /* for each node */
    uint32_t *owed, owed_count;
};

static inline uint32_t subject_node(const Fleet *fleet, uint32_t subject)
{
    return fleet_member_sensor(fleet, fleet->subjects[subject].monitor, fleet->subjects[subject].member)
        ->node;
}
