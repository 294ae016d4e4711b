/* A node's part in gossip: numbered generations, each of which turns one epoch's readings into a picture of
 * the whole fleet. Like the node's core, it has no socket, clock, file or global state. */
#pragma once

#include "common/mixture/picture.h"
#include "common/verdict/verdict.h"
#include "common/wire/endpoint.h"

typedef struct Gossip Gossip;

/* NULL if gossip is off, or if the node has no sensor that it is about. Every function takes NULL, and then
 * does nothing. The endpoint must outlive it. */
Gossip *gossip_new(Endpoint *endpoint, int64_t now_ms);
void gossip_free(Gossip *gossip);

/* For every epoch in order, with one reading for each of the node's inputs. */
void gossip_sample(Gossip *gossip, int64_t now_ms, Epoch epoch, const Reading *node_inputs);

/* Takes MESSAGE_GOSSIP and every MESSAGE_HELLO. */
void gossip_receive(Gossip *gossip, int64_t now_ms, const Inbound *inbound);

/* When gossip_tick is due, or TIME_NEVER. */
int64_t gossip_deadline(const Gossip *gossip);
void gossip_tick(Gossip *gossip, int64_t now_ms);

/* Asks for a generation over this epoch or a later one. It starts once no other is running. */
void gossip_request(Gossip *gossip, int64_t now_ms, Epoch epoch);

/* Of the last finished generation; NULL before the first. Valid until the next call that changes `gossip`. */
const Picture *gossip_picture(const Gossip *gossip);

/* The mass that this node holds of the latest generation. */
double gossip_mass(const Gossip *gossip);
