/* Every datagram and byte, counted by kind. */
#pragma once

#include <stdint.h>

typedef enum {
    TRAFFIC_UPDATE, /* a reading, sent for the first time */
    TRAFFIC_REPORT, /* a change of verdict, sent for the first time */
    TRAFFIC_HEARTBEAT,
    TRAFFIC_ACKNOWLEDGMENT,
    TRAFFIC_REPEAT,
    TRAFFIC_HANDSHAKE,
    TRAFFIC_GOSSIP,
    TRAFFIC_KIND_COUNT,
} TrafficKind;

typedef enum {
    DROP_MALFORMED,
    DROP_FORGED, /* fails authentication: junk, another key, or meant for an earlier boot */
    DROP_REPLAYED,
    DROP_NO_SESSION, /* no handshake with its sender: normal after a restart, and in a large multicast group
                      */
    DROP_KIND_COUNT,
} DropKind;

typedef struct {
    uint64_t datagrams[TRAFFIC_KIND_COUNT], bytes[TRAFFIC_KIND_COUNT]; /* sent; bytes of UDP payload */
    uint64_t received;                                                 /* dropped ones included */
    uint64_t dropped[DROP_KIND_COUNT];
} Traffic;

void traffic_add(Traffic *sum, const Traffic *part);
uint64_t traffic_datagrams(const Traffic *traffic);
uint64_t traffic_bytes(const Traffic *traffic);

/* The paper's count: datagrams with a reading or a change of verdict, without repeats and heartbeats. */
static inline uint64_t traffic_messages(const Traffic *traffic)
{
    return traffic->datagrams[TRAFFIC_UPDATE] + traffic->datagrams[TRAFFIC_REPORT];
}

const char *traffic_kind_name(TrafficKind kind);
const char *drop_kind_name(DropKind kind);
