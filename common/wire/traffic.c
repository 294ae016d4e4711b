#include "common/wire/traffic.h"

void traffic_add(Traffic *sum, const Traffic *part)
{
    for (int kind = 0; kind < TRAFFIC_KIND_COUNT; kind++) {
        sum->datagrams[kind] += part->datagrams[kind];
        sum->bytes[kind] += part->bytes[kind];
    }
    sum->received += part->received;
    for (int kind = 0; kind < DROP_KIND_COUNT; kind++)
        sum->dropped[kind] += part->dropped[kind];
}

static uint64_t total(const uint64_t by_kind[TRAFFIC_KIND_COUNT])
{
    uint64_t sum = 0;
    for (int kind = 0; kind < TRAFFIC_KIND_COUNT; kind++)
        sum += by_kind[kind];
    return sum;
}

uint64_t traffic_datagrams(const Traffic *traffic)
{
    return total(traffic->datagrams);
}

uint64_t traffic_bytes(const Traffic *traffic)
{
    return total(traffic->bytes);
}

const char *traffic_kind_name(TrafficKind kind)
{
    static const char *const names[TRAFFIC_KIND_COUNT] = {
        "update", "report", "heartbeat", "acknowledgment", "repeat", "handshake", "gossip",
    };
    return names[kind];
}

const char *drop_kind_name(DropKind kind)
{
    static const char *const names[DROP_KIND_COUNT] = {"malformed", "forged", "replayed", "no_session"};
    return names[kind];
}
