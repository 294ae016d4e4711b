#include "daemon/monitor/request.h"

#include "daemon/monitor/exchange.h"
#include "daemon/monitor/group.h"
#include "daemon/monitor/peer.h"

/* The last epoch for which the peer may owe a vouch. */
static Epoch owed_through(const Peer *peer)
{
    return earlier(peer->watched, peer->boot.last);
}

void request_beat(Engine *engine, Peer *peer)
{
    if (peer_in_group(peer) || engine->endpoint->fleet->heartbeat_epochs == HEARTBEAT_OFF)
        return;
    peer->unicast.beating = true;
    if (peer->answer.due && peer->answer.epoch <= engine->epoch)
        peer_mark(engine, peer, engine->epoch);
}

static Epoch heartbeat_epoch(const Engine *engine, const Peer *peer)
{
    if (!peer->owes_vouch || peer->wants_vouch || !peer_reachable(peer))
        return EPOCH_NEVER;
    Epoch due = peer->vouch_heard + engine->timing->heartbeat_epochs;
    /* In the group its heartbeats come unasked, and its turn may be after ours. */
    if (peer_in_group(peer))
        return earlier(due, peer->heard + engine->timing->heartbeat_epochs) + 1;
    /* One end goes first: two requests that cross would each be answered. */
    return due + (engine->endpoint->party > peer->session->party);
}

Epoch request_plan_heartbeat(const Engine *engine, Peer *peer)
{
    if (!peer->owes_vouch)
        peer->vouch_heard = engine->epoch;
    peer->owes_vouch = peer->boot.vouched < owed_through(peer) ||
                       (peer->watched >= engine->epoch && peer->boot.last > engine->epoch);
    return heartbeat_epoch(engine, peer);
}

void request_heartbeat_if_due(Engine *engine, Peer *peer)
{
    if (engine->epoch < heartbeat_epoch(engine, peer) || peer->answer.due)
        return;
    peer->wants_vouch = engine->restless = true;
    request_beat(engine, peer);
}

void request_now(const Engine *engine, Peer *peer)
{
    if (peer->tries <= 1)
        peer->tries = 0;
    else if (!peer->absent)
        peer->retry_ms = engine->now_ms;
}

static void stop_hoping(Engine *engine, Peer *peer)
{
    if (peer->hoped != EPOCH_NEVER)
        peer_mark(engine, peer, peer->hoped);
    peer->hoped = EPOCH_NEVER;
}

static void welcome_back(Engine *engine, Peer *peer)
{
    peer_set_absent(engine, peer, false);
    peer->wants_vouch = true;
    peer->tries = 0;
}

void request_heard(Engine *engine, Peer *peer, const Inbound *inbound)
{
    peer->heard = engine->epoch;
    if (session_clock_wrong(peer->session))
        peer_set_absent(engine, peer, true);
    else if (peer->absent && inbound->echoed)
        welcome_back(engine, peer);
    else if (peer->absent && peer->tries == 0 && inbound->type == MESSAGE_EXCHANGE)
        /* It is leaving and we want nothing more, but it may still need our vouch. */
        endpoint_greet(engine->endpoint, peer->session, engine->now_ms);
    else if (peer->absent && inbound->type != MESSAGE_GROUP_EXCHANGE)
        /* It is there, but only an echo shows that it hears us. */
        peer->retry_ms = earlier(peer->retry_ms, engine->now_ms + engine->timing->retry_ms);
}

void request_acknowledged(Engine *engine, Peer *peer, uint64_t held, bool is_answer)
{
    bool progress = held > peer->boot.acked;
    if (progress) {
        peer->boot.acked = held;
        stop_hoping(engine, peer);
    }
    if (!(progress || is_answer) || peer->absent || peer->tries == 0)
        return;
    if (peer->tries > 1 && peer_in_group(peer))
        group_note_loss(engine);
    /* It is alive. If we still want something, that is a new request, after the usual pause. */
    peer->tries = 1;
    peer->overdue = false;
    peer->retry_ms = engine->now_ms + engine->timing->retry_ms;
}

void request_owe_answer(const Engine *engine, Peer *peer, uint64_t after, Epoch epoch)
{
    /* If our turn in that epoch is about to come, one answer then does the work of two. */
    bool soon = epoch == engine->epoch + 1 &&
                engine_sample_time(engine) <= engine->now_ms + engine->timing->settle_ms + 1;
    if (!peer->answer.due || after < peer->answer.after)
        peer->answer.after = after;
    peer->answer.epoch = soon ? epoch : engine->epoch;
    peer->answer.due = session_usable(peer->session);
}

void request_expire(Engine *engine, Peer *peer)
{
    if (peer->tries == 0 || engine->now_ms < peer->retry_ms)
        return;
    peer->overdue = true;
    stop_hoping(engine, peer);
    if (peer->tries < PATIENCE_TRIES || peer->absent)
        return;
    peer_set_absent(engine, peer, true);
    /* Nodes often fail together. Ask all now, rather than try dead witnesses one after the other. */
    for (uint32_t i = 0; i < engine->peer_count; i++)
        engine->peers[i]->wants_vouch |= engine->peers[i]->boot.last == EPOCH_NEVER;
}

static bool wants_something(const Engine *engine, const Peer *peer)
{
    const PeerBoot *boot = &peer->boot;
    if (!peer_reachable(peer))
        return peer->absent ? boot->last == EPOCH_NEVER || boot->vouched < boot->last : !peer->session->boot;
    return !peer->session->mutual || boot->acked < boot->urgent || boot->held < boot->known ||
           peer->wants_vouch || peer->hoped != EPOCH_NEVER ||
           (engine->hurry > engine->settled && boot->vouched < earlier(engine->hurry, owed_through(peer))) ||
           peer_holds_us(engine, peer);
}

/* Runs the request's timer. True if it is time for a try. */
static bool take_try(Engine *engine, Peer *peer)
{
    if (!wants_something(engine, peer)) {
        peer->tries = 0;
        peer->overdue = false;
        return false;
    }
    if (peer->tries > 0 && engine->now_ms < peer->retry_ms)
        return false;
    peer->tries += peer->tries < UINT32_MAX;
    peer->overdue = peer->tries > 1;
    /* The first wait includes the peer's turn. */
    peer->retry_ms = engine->now_ms + timing_retry_ms(engine->timing, peer->tries) +
                     (peer->overdue ? 0 : engine->timing->settle_ms + peer->session->round_trip_ms);
    return true;
}

/* Announcements in an answer need no request of their own: the asker repeats until it has them. */
static void answer(Engine *engine, Peer *peer, bool asking)
{
    exchange_send(engine, peer, peer->answer.after, EXCHANGE_ANSWER | (asking ? EXCHANGE_ASK : 0),
                  peer->unicast.beating ? TRAFFIC_HEARTBEAT : TRAFFIC_ACKNOWLEDGMENT);
    peer->answer.due = false;
}

static void ask(Engine *engine, Peer *peer, uint64_t after)
{
    exchange_send(engine, peer, after, EXCHANGE_ASK | (peer->unicast.beating ? EXCHANGE_BEAT : 0),
                  peer->overdue ? TRAFFIC_REPEAT : TRAFFIC_HEARTBEAT);
}

int64_t request_flush(Engine *engine, Peer *peer)
{
    if (peer->answer.due && peer->answer.epoch > engine->epoch && !engine->leaving)
        return TIME_NEVER; /* our turn is moments away */
    Channel *channel = peer->channel;
    bool news = channel->sealed < channel->newest && !peer->answer.due;
    /* News follows what was last sent. Anything else starts from what is known to have arrived. */
    uint64_t after = news && peer->tries == 0 ? channel->sealed : peer->boot.acked;
    channel->sealed = channel->newest;
    if (news)
        peer->boot.urgent = channel->newest;

    bool trying = take_try(engine, peer);
    if (trying && (!peer_reachable(peer) || session_needs_greeting(peer->session, peer->tries)))
        endpoint_greet(engine->endpoint, peer->session, engine->now_ms);
    bool asking = (trying || (news && !peer->overdue)) && peer_reachable(peer);
    if (peer->answer.due)
        answer(engine, peer, asking);
    else if (asking)
        ask(engine, peer, after);
    peer->unicast.beating = false;
    if (peer->tries == 0)
        return TIME_NEVER;
    engine->awaiting |= !peer->overdue &&
                        (peer->boot.acked < peer->boot.urgent || peer->hoped != EPOCH_NEVER) &&
                        peer_reachable(peer);
    return peer->retry_ms;
}
