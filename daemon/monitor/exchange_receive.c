#include "daemon/monitor/exchange.h"

#include "common/wire/arena.h"
#include "daemon/monitor/announcement_wire.h"
#include "daemon/monitor/group.h"
#include "daemon/monitor/peer.h"
#include "daemon/monitor/request.h"

#define MAX_NUMBER ((uint64_t)1 << 50)

/* NULL for a sensor that none of ours is linked to, or a monitor whose settings differ. */
static Remote *remote_of(const Peer *peer, const Wire__Announcement *wire)
{
    return wire->monitor < MAX_MONITORS
               ? peer_find_remote(peer, peer->session->monitors[wire->monitor], wire->sensor)
               : NULL;
}

/* Checks all of it first, so that a malformed exchange changes nothing. */
static bool well_formed(const Peer *peer, const Wire__Exchange *exchange)
{
    if ((exchange->sampled | exchange->newest | exchange->skipped | exchange->open | exchange->since) >=
            MAX_NUMBER ||
        exchange->skipped + exchange->n_announcements > exchange->newest ||
        exchange->held > peer->channel->sealed || exchange->n_boots != exchange->n_held_by_boot)
        return false;
    for (size_t i = 0; i < exchange->n_announcements; i++) {
        const Wire__Announcement *wire = exchange->announcements[i];
        const Remote *remote = remote_of(peer, wire);
        DecodedAnnouncement decoded;
        if (wire->age >= exchange->sampled ||
            (remote && !announcement_decode(&remote->hearers[0]->geometry, wire, &decoded)))
            return false;
    }
    return true;
}

/* Adding an announcement twice changes nothing, except that flags add up. */
static bool merge(Remote *remote, Epoch epoch, const Wire__Announcement *wire)
{
    const Geometry *geometry = &remote->hearers[0]->geometry;
    DecodedAnnouncement decoded;
    announcement_decode(geometry, wire, &decoded);
    Announcement *announcement = track_at(&remote->track, epoch);
    if (announcement && announcement->epoch == epoch)
        return neighbor_set_add_all(&announcement->watch, &decoded.watch);
    announcement = track_insert(&remote->track, epoch);
    announcement->watch = decoded.watch;
    announcement->has_vote = decoded.has_vote;
    if (decoded.has_vote) {
        memcpy(announcement->vector, decoded.vector, geometry->dimensions * sizeof(double));
        memcpy(announcement_trend(announcement, geometry), decoded.trend,
               (size_t)geometry->quantities * TREND_TERMS * sizeof(float));
    }
    return true;
}

/* A piece that leaves a gap is not used: the log that we hold must be the one that `held` names. */
static void take_log(Engine *engine, Peer *peer, const Wire__Exchange *exchange, Epoch epoch)
{
    PeerBoot *boot = &peer->boot;
    bool was_behind = boot->held < boot->known;
    bool gap = exchange->newest - exchange->skipped - exchange->n_announcements > boot->held;
    bool news = !gap && exchange->newest > boot->held;
    for (size_t i = 0; news && i < exchange->n_announcements; i++) {
        const Wire__Announcement *wire = exchange->announcements[i];
        Remote *remote = remote_of(peer, wire);
        Epoch announced = epoch - (Epoch)wire->age;
        if (!remote || !merge(remote, announced, wire))
            continue;
        peer_log_changed(engine, peer, announced);
        for (uint32_t h = 0; h < remote->hearer_count; h++)
            engine_mark(engine, remote->hearers[h], later(announced, boot->floor));
    }
    if (peer_in_group(peer) && boot->held > 0 && (gap || (news && exchange->flags & EXCHANGE_REPEAT)))
        group_note_loss(engine);
    if (news)
        boot->held = exchange->newest;
    uint64_t known = exchange->newest + (exchange->flags & EXCHANGE_MORE ? 1 : 0);
    if (known > boot->known)
        boot->known = known;
    if (boot->held < boot->known && (news || !was_behind))
        request_now(engine, peer);
}

/* The first epoch that the part of our log after the number `held` bears on. */
static Epoch first_unseen(const Peer *peer, uint64_t held)
{
    Epoch first = EPOCH_NEVER;
    for (uint32_t v = 0; v < peer->voice_count; v++) {
        const Track *track = &peer->voices[v]->track;
        for (uint32_t i = 0; peer->voices[v]->newest > held && i < track->count; i++) {
            if (track_entry(track, i)->number > held) {
                first = earlier(first, track_entry(track, i)->epoch);
                break;
            }
        }
    }
    return first;
}

/* A vouch is about the two logs as its sender held them. It counts for the epochs in which we hold the same.
 */
static void take_vouch(Engine *engine, Peer *peer, const Wire__Exchange *exchange, Epoch epoch, uint64_t held)
{
    if (exchange->newest != peer->boot.held)
        return;
    Epoch through = earlier(epoch, first_unseen(peer, held) - 1);
    peer_vouches(engine, peer, (Epoch)exchange->since, through);
    if (through >= epoch - 1) {
        peer->vouch_heard = engine->epoch;
        peer->wants_vouch = false;
    }
}

static void take_unicast(Engine *engine, Peer *peer, const Wire__Exchange *exchange, Epoch epoch)
{
    request_acknowledged(engine, peer, exchange->held, exchange->flags & EXCHANGE_ANSWER);
    if (exchange->flags & EXCHANGE_VOUCH)
        take_vouch(engine, peer, exchange, epoch, exchange->held);
    if (exchange->flags & EXCHANGE_LEAVING)
        peer_leaves(engine, peer, epoch);
    if (exchange->flags & EXCHANGE_RELEASED)
        peer->boot.released = true;
    if (exchange->flags & EXCHANGE_ASK)
        request_owe_answer(engine, peer, exchange->held, epoch);
    if (exchange->flags & EXCHANGE_BEAT)
        request_beat(engine, peer);
}

static void take_multicast(Engine *engine, Peer *peer, const Wire__Exchange *exchange, Epoch epoch)
{
    for (size_t i = 0; exchange->flags & EXCHANGE_VOUCH && i < exchange->n_boots; i++) {
        uint64_t held = exchange->held_by_boot[i];
        if (exchange->boots[i] != (uint32_t)engine->endpoint->boot || held > peer->channel->sealed)
            continue;
        request_acknowledged(engine, peer, held, false);
        take_vouch(engine, peer, exchange, epoch, held);
    }
}

void exchange_receive(Engine *engine, Peer *peer, const Inbound *inbound)
{
    Session *session = peer->session;
    bool multicast = inbound->type == MESSAGE_GROUP_EXCHANGE;
    if (!session_usable(session) || !session->settings || (multicast && !peer_in_group(peer)))
        return;
    Arena arena;
    const Wire__Exchange *exchange =
        arena_unpack(&arena, &wire__exchange__descriptor, inbound->payload, inbound->size);
    Epoch epoch = 0;
    int64_t their_ms = 0;
    if (!exchange || !well_formed(peer, exchange) ||
        __builtin_mul_overflow(epoch = session->first_epoch - 1 + (Epoch)exchange->sampled,
                               engine->timing->epoch_ms, &their_ms)) {
        endpoint_drop(engine->endpoint, DROP_MALFORMED);
        return;
    }
    if (their_ms - engine->now_ms > engine->endpoint->fleet->max_clock_skew_ms) {
        endpoint_check_clock(engine->endpoint, session, engine->now_ms, their_ms);
        return;
    }
    take_log(engine, peer, exchange, epoch);
    if (exchange->open)
        peer->boot.needs_from = later(peer->boot.needs_from, epoch + 2 - (Epoch)exchange->open);
    (multicast ? take_multicast : take_unicast)(engine, peer, exchange, epoch);
}
