/* For which epochs a peer counts: boots, vouches, absence and leaving. */
#pragma once

#include "daemon/monitor/engine.h"

/* Forgets its earlier boot. Whatever was not confirmed is judged again without it. */
void peer_restart(Engine *engine, Peer *peer);

/* An absent peer is missing after the last epoch that it vouched for; its return undoes that. */
void peer_set_absent(Engine *engine, Peer *peer, bool absent);

void peer_leaves(Engine *engine, Peer *peer, Epoch last);

/* It has met its obligations from `since` to `through`, under the log that we hold. */
void peer_vouches(Engine *engine, Peer *peer, Epoch since, Epoch through);

/* The log with this peer has changed at `epoch`, so its vouch no longer covers that. */
void peer_log_changed(Engine *engine, Peer *peer, Epoch epoch);

/* Evaluates every sensor that has a link to it again. */
void peer_mark(Engine *engine, const Peer *peer, Epoch from);

Remote *peer_find_remote(const Peer *peer, uint32_t monitor, uint32_t ordinal);

/* Whether links to it are left out of an epoch: no color, and no obligation. */
static inline bool peer_missing(const Peer *peer, uint32_t monitor, Epoch epoch)
{
    return epoch < peer->boot.first || epoch < peer->boot.floor || epoch > peer->boot.last ||
           (peer->absent && epoch > peer->boot.vouched) ||
           (!session_shares_monitor(peer->session, monitor) && peer->session->boot);
}

static inline bool peer_in_group(const Peer *peer)
{
    return peer->channel != &peer->unicast;
}

/* Whether exchanges with it can get anywhere. */
static inline bool peer_reachable(const Peer *peer)
{
    return session_usable(peer->session) && peer->session->settings && !peer->absent;
}

/* Whether this node, which is leaving, should wait for it. */
static inline bool peer_holds_us(const Engine *engine, const Peer *peer)
{
    return engine->leaving && !peer->boot.released && peer_reachable(peer);
}
