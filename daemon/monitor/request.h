/* When to send a peer something by unicast: requests, their repeats, answers and heartbeats. One request is
 * in progress at a time, and it stands for everything that we want from the peer. */
#pragma once

#include "daemon/monitor/engine.h"

/* After request_flush: the epoch in which to ask the peer for a vouch, if none comes before. */
Epoch request_plan_heartbeat(const Engine *engine, Peer *peer);
void request_heartbeat_if_due(Engine *engine, Peer *peer);

/* Our next datagram to the peer is a heartbeat, and so an announcement. */
void request_beat(Engine *engine, Peer *peer);

/* Skips the wait before the next try. */
void request_now(const Engine *engine, Peer *peer);

/* After any datagram from it. */
void request_heard(Engine *engine, Peer *peer, const Inbound *inbound);

/* It holds our log up to this number. */
void request_acknowledged(Engine *engine, Peer *peer, uint64_t held, bool is_answer);

/* It has asked, in its epoch `epoch`, for what follows the number `after`. */
void request_owe_answer(const Engine *engine, Peer *peer, uint64_t after, Epoch epoch);

/* Draws the consequences if the request is overdue. Call it before evaluating. */
void request_expire(Engine *engine, Peer *peer);

/* Sends what is due, once nothing is dirty. Returns when to come back. */
int64_t request_flush(Engine *engine, Peer *peer);
