/* When to multicast. Nobody acknowledges a multicast: a listener notices a gap and asks by unicast. */
#pragma once

#include "daemon/monitor/peer.h"

void group_heartbeat_if_due(Engine *engine);

/* For a while, every multicast is repeated: a lost last one would otherwise go unnoticed until the next. */
void group_note_loss(Engine *engine);

/* Sends what is due, once nothing is dirty. Returns when to come back. */
int64_t group_flush(Engine *engine);

static inline bool group_owes_vouch(const Engine *engine, const Peer *peer)
{
    return peer_in_group(peer) && peer_reachable(peer) && peer->watched >= engine->group.vouches_from;
}
