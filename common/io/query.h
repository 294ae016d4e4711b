/* What a running daemon says about itself, and the envelope in which it is asked and answers. */
#pragma once

#include "common/fleet/fleet.h"
#include "common/verdict/verdict.h"
#include "common/wire/envelope.h"
#include "common/wire/party.h"
#include "common/wire/traffic.h"
#include "proto/query.pb-c.h"

typedef enum {
    PEER_AWAITED, /* no handshake yet */
    PEER_GOOD,
    PEER_SILENT,
    PEER_STOPPED,
    PEER_WRONG_CLOCK,
    PEER_STATE_COUNT,
} PeerState;

typedef struct {
    uint32_t party;
    PeerState state;
    bool one_way; /* its datagrams arrive and ours do not */
    bool on_old_key, settings_differ;
    int64_t clock_offset_ms; /* its clock minus that of the daemon that speaks */
} PeerView;

typedef struct {
    uint32_t subject;
    Verdict verdict; /* without links */
    Evidence evidence;
} SubjectView;

/* It starts zeroed. Both lists grow by APPEND. */
typedef struct {
    int64_t clock_ms, uptime_ms;
    Traffic traffic;
    uint64_t rejected; /* messages and reads that gave a node no usable value */
    PeerView *peers;
    SubjectView *subjects;
    uint32_t peer_count, subject_count;
    char *picture;    /* a node's picture of the fleet from gossip, as JSON in ASCII; or NULL */
    Epoch generation; /* of the picture; EPOCH_NEVER if it changed while it was being fetched */
} Description;

void description_free(Description *description);

/* As much as fits one datagram, from item number `first` on. Returns the payload's size. */
size_t description_pack(const Description *description, const Fleet *fleet, uint32_t first,
                        uint8_t payload[MAX_DATAGRAM]);
/* Adds an answer's items, except those about nodes or settings that this fleet does not have. */
void description_take(Description *description, const Fleet *fleet, const Wire__Answer *answer);

typedef struct {
    uint32_t sender, recipient; /* parties */
    uint32_t key;
    uint64_t boot;
    uint64_t recipient_boot; /* of an answer: its query's boot */
} QueryFrame;

/* Draws the frame's boot. Returns the datagram's size. */
size_t query_seal(QueryFrame *frame, const Fleet *fleet, const uint8_t *payload, size_t size,
                  uint8_t datagram[MAX_DATAGRAM]);
/* Fills in the frame's key and boot. False unless the datagram is authentic and fits the rest of it. */
bool query_open(QueryFrame *frame, const Fleet *fleet, const uint8_t *datagram, size_t size,
                uint8_t payload[MAX_DATAGRAM], size_t *payload_size);
