/* The mass that a node holds, and its transfer over a network that loses and repeats datagrams. A share is
 * repeated until it is acknowledged, applied once, and never taken back: it may have arrived. */
#pragma once

#include "common/mixture/codec.h"
#include "daemon/gossip/partners.h"

typedef struct Peer Peer;

typedef struct {
    Endpoint *endpoint;
    const GossipPlan *plan;
    Partners partners;
    Peer *peers;
    uint32_t peer_count;
    Epoch generation; /* EPOCH_DAWN before the first */
    bool triggered;
    Mixture synopsis;
    uint32_t shares_received;
} Exchange;

void exchange_init(Exchange *exchange, Endpoint *endpoint, const GossipPlan *plan);
void exchange_free(Exchange *exchange);

/* Forgets all mass of the generation before. */
void exchange_begin(Exchange *exchange, Epoch generation, bool triggered);
void exchange_add_sample(Exchange *exchange, const double *sample);

/* The synopsis, merged down to k clusters. */
const Mixture *exchange_synopsis(Exchange *exchange);

/* The paper's gossip step: half of the synopsis goes to the round's partner. */
void exchange_step(Exchange *exchange, int64_t now_ms, uint32_t round);

/* Acknowledges a share, and applies its clusters if they are new and of this generation. */
void exchange_take_share(Exchange *exchange, Session *session, Epoch generation, const Wire__Share *share,
                         const Mixture *clusters);
void exchange_take_receipt(Exchange *exchange, Session *session, Epoch generation,
                           const Wire__ShareReceipt *receipt);
void exchange_take_hello(Exchange *exchange, int64_t now_ms, const Inbound *hello);

int64_t exchange_deadline(const Exchange *exchange);
void exchange_tick(Exchange *exchange, int64_t now_ms);
