/* Synopses on the wire, and what every gossip message has in common. docs/gossip.md gives the rules. */
#pragma once

#include "common/mixture/mixture.h"
#include "common/wire/arena.h"
#include "common/wire/endpoint.h"
#include "proto/gossip.pb-c.h"

enum {
    MAX_PARTS = 4,
    PART_ROOM = MAX_PAYLOAD - 64, /* the rest is for the fields around the clusters */
};

/* The largest k that can be sent, and a check whose refusal names it. */
uint32_t codec_most_clusters(uint32_t dimensions);
bool codec_can_send(uint32_t clusters, uint32_t dimensions, Error *error);

/* A synopsis goes in parts, each a synopsis of its own. An empty one has one part. */
uint32_t codec_part_count(const Mixture *mixture);

typedef struct {
    Wire__Clusters message; /* points into the arrays */
    uint64_t masses[MAX_CLUSTERS];
    double means[PART_ROOM / sizeof(double)];
    uint32_t factors[PART_ROOM / sizeof(uint32_t)];
} EncodedPart;

void codec_encode(const Mixture *mixture, uint32_t part, EncodedPart *encoded);

/* Appends the clusters; NULL is none. If any number is negative, infinite or inconsistent, returns false and
 * appends nothing. No part can weigh more than the fleet's `sample_count`. */
bool codec_decode(const Wire__Clusters *message, uint32_t sample_count, Mixture *mixture);

/* Fills in the generation and the topic. The session must be usable. */
void codec_send(Endpoint *endpoint, const Session *session, Epoch generation, Wire__Gossip *message);

/* NULL, and counted as dropped, if it is malformed or the sender gossips about something else. */
const Wire__Gossip *codec_receive(Endpoint *endpoint, const Inbound *inbound, Arena *arena);
