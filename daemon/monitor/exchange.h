/* The one message between nodes: a piece of the sender's log, an acknowledgment and a vouch. */
#pragma once

#include "daemon/monitor/engine.h"
#include "proto/monitor.pb-c.h"

enum {
    EXCHANGE_ASK = WIRE__EXCHANGE__FLAG__ASK,
    EXCHANGE_ANSWER = WIRE__EXCHANGE__FLAG__ANSWER,
    EXCHANGE_VOUCH = WIRE__EXCHANGE__FLAG__VOUCH,
    EXCHANGE_MORE = WIRE__EXCHANGE__FLAG__MORE,
    EXCHANGE_BEAT = WIRE__EXCHANGE__FLAG__BEAT,
    EXCHANGE_LEAVING = WIRE__EXCHANGE__FLAG__LEAVING,
    EXCHANGE_RELEASED = WIRE__EXCHANGE__FLAG__RELEASED,
    EXCHANGE_REPEAT = WIRE__EXCHANGE__FLAG__REPEAT,
};

/* Sends the peer as much of the log after the number `after` as fits. It vouches wherever it can. If the
 * datagram has no announcement, it is counted as `bare`. */
void exchange_send(Engine *engine, Peer *peer, uint64_t after, uint32_t flags, TrafficKind bare);

/* Multicasts all of the log after the number `after`; with EXCHANGE_VOUCH, to the peers that may want one. */
void exchange_multicast(Engine *engine, uint64_t after, uint32_t flags);

void exchange_receive(Engine *engine, Peer *peer, const Inbound *inbound);
