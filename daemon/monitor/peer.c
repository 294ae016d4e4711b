#include "daemon/monitor/peer.h"

void peer_mark(Engine *engine, const Peer *peer, Epoch from)
{
    for (uint32_t i = 0; i < peer->voice_count; i++)
        engine_mark(engine, peer->voices[i]->sensor, from);
    engine->confirmable = true;
}

void peer_restart(Engine *engine, Peer *peer)
{
    /* Until a handshake says otherwise, it may have been running all along. */
    Epoch first = peer->session->boot ? peer->session->first_epoch : engine->floor;
    peer->boot = (PeerBoot){
        .urgent = peer->channel->newest,
        .first = first,
        .last = EPOCH_NEVER,
        .vouched = first - 1,
        .needs_from = first,
        .floor = later(first, later(peer->channel->floor, engine_horizon(engine))),
    };
    for (uint32_t i = 0; i < peer->remote_count; i++)
        peer->remotes[i]->track.count = 0;
    peer->absent = peer->overdue = peer->wants_vouch = peer->answer.due = false;
    peer->vouch_heard = engine->epoch;
    peer->tries = 0;
    peer_mark(engine, peer, earlier(engine->floor, peer->boot.floor));
}

void peer_set_absent(Engine *engine, Peer *peer, bool absent)
{
    if (peer->absent == absent)
        return;
    peer->absent = absent;
    peer->session->silent = absent || peer->boot.last != EPOCH_NEVER;
    peer_mark(engine, peer, peer->boot.vouched + 1);
    if (!session_clock_wrong(peer->session))
        endpoint_notify(engine->endpoint, peer->session, (PartyEvent){absent ? PARTY_SILENT : PARTY_BACK});
}

void peer_leaves(Engine *engine, Peer *peer, Epoch last)
{
    if (peer->boot.last != EPOCH_NEVER)
        return;
    peer->boot.last = last;
    peer->session->silent = true;
    peer_mark(engine, peer, last + 1);
    engine_hurry(engine, last);
    endpoint_notify(engine->endpoint, peer->session, (PartyEvent){PARTY_STOPPED});
}

static void move_vouch(Engine *engine, Peer *peer, Epoch vouched)
{
    if (peer->absent)
        peer_mark(engine, peer, earlier(vouched, peer->boot.vouched) + 1);
    peer->boot.vouched = vouched;
}

void peer_vouches(Engine *engine, Peer *peer, Epoch since, Epoch through)
{
    if (since > peer->boot.vouched + 1) {
        /* The epochs between are gone from its history. */
        if (since > engine->floor)
            peer_mark(engine, peer, engine->floor);
        peer->boot.first = later(peer->boot.first, since);
        move_vouch(engine, peer, since - 1);
    }
    if (through > peer->boot.vouched) {
        move_vouch(engine, peer, through);
        engine->confirmable = true;
    }
}

void peer_log_changed(Engine *engine, Peer *peer, Epoch epoch)
{
    if (epoch <= peer->boot.vouched)
        move_vouch(engine, peer, epoch - 1);
}

Remote *peer_find_remote(const Peer *peer, uint32_t monitor, uint32_t ordinal)
{
    for (uint32_t i = 0; i < peer->remote_count; i++)
        if (peer->remotes[i]->ordinal == ordinal && peer->remotes[i]->monitor == monitor)
            return peer->remotes[i];
    return NULL;
}
