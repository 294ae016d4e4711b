#include "daemon/monitor/exchange.h"

#include "daemon/monitor/announcement_wire.h"
#include "daemon/monitor/group.h"
#include "daemon/monitor/peer.h"

enum {
    MAX_ANNOUNCEMENTS = 48,
    HEADER_ROOM = 72,   /* for the exchange's own numbers at their longest */
    LISTENER_ROOM = 14, /* for one recipient of a multicast vouch */
    MAX_LISTENERS = MAX_PAYLOAD / LISTENER_ROOM,
};

typedef struct {
    const Sensor *sensor;
    Announcement *announcement;
} Entry;

typedef struct {
    Wire__Exchange exchange;
    Wire__Announcement announcements[MAX_ANNOUNCEMENTS], *pointers[MAX_ANNOUNCEMENTS];
    AnnouncementScratch scratch[MAX_ANNOUNCEMENTS];
    uint32_t boots[MAX_LISTENERS];
    uint64_t held[MAX_LISTENERS];
    size_t room;
} Draft;

/* Keeps the lowest numbers, sorted, and one more than can be sent so as to tell whether that is all. */
static uint32_t keep_lowest(Entry entries[MAX_ANNOUNCEMENTS + 1], uint32_t count, Entry entry)
{
    uint32_t at = count;
    for (; at > 0 && entries[at - 1].announcement->number > entry.announcement->number; at--)
        if (at <= MAX_ANNOUNCEMENTS)
            entries[at] = entries[at - 1];
    if (at <= MAX_ANNOUNCEMENTS)
        entries[at] = entry;
    return count + (count <= MAX_ANNOUNCEMENTS);
}

static uint32_t gather(Voice *const *voices, uint32_t voice_count, Epoch floor, uint64_t after,
                       Entry *entries)
{
    uint32_t count = 0;
    for (uint32_t v = 0; v < voice_count; v++) {
        const Track *track = &voices[v]->track;
        if (voices[v]->newest <= after)
            continue;
        uint32_t through = track_count_through(track, floor);
        for (uint32_t i = through ? through - 1 : 0; i < track->count; i++)
            if (track_entry(track, i)->number > after)
                count = keep_lowest(entries, count, (Entry){voices[v]->sensor, track_entry(track, i)});
    }
    return count;
}

static bool add_announcement(const Engine *engine, Draft *draft, Entry entry)
{
    size_t at = draft->exchange.n_announcements;
    if (at == MAX_ANNOUNCEMENTS)
        return false;
    Wire__Announcement *wire = draft->pointers[at] = &draft->announcements[at];
    *wire = (Wire__Announcement)WIRE__ANNOUNCEMENT__INIT;
    wire->monitor = entry.sensor->monitor;
    wire->sensor = entry.sensor->ordinal;
    wire->age = (uint64_t)(engine->epoch - entry.announcement->epoch);
    announcement_encode(&entry.sensor->geometry, entry.announcement, wire, &draft->scratch[at]);
    size_t size = wire__announcement__get_packed_size(wire) + 3;
    if (size > draft->room)
        return false;
    draft->room -= size;
    draft->exchange.n_announcements++;
    return true;
}

/* The voices' log after the number `after`, as far as it bears on `floor` and later. True if it all fits. */
static bool draft_log(const Engine *engine, Draft *draft, const Channel *channel, Voice *const *voices,
                      uint32_t voice_count, Epoch floor, uint64_t after)
{
    Wire__Exchange *exchange = &draft->exchange;
    *exchange = (Wire__Exchange)WIRE__EXCHANGE__INIT;
    exchange->sampled = (uint64_t)(engine->epoch + 1 - engine->endpoint->first_epoch);
    exchange->announcements = draft->pointers;
    draft->room = MAX_PAYLOAD - HEADER_ROOM;

    Entry entries[MAX_ANNOUNCEMENTS + 1];
    uint32_t count = gather(voices, voice_count, floor, after, entries), added = 0;
    while (added < count && add_announcement(engine, draft, entries[added]))
        added++;
    exchange->newest = added == count ? channel->newest : entries[added].announcement->number - 1;
    exchange->skipped = exchange->newest - after - added;
    return added == count;
}

static TrafficKind classify(Channel *channel, const Wire__Exchange *exchange, TrafficKind bare)
{
    if (exchange->n_announcements == 0)
        return bare;
    if (exchange->newest <= channel->sent)
        return TRAFFIC_REPEAT;
    bool needed = channel->needed > channel->sent;
    channel->sent = exchange->newest;
    return needed ? TRAFFIC_UPDATE : TRAFFIC_HEARTBEAT;
}

static uint64_t open_epochs(const Engine *engine)
{
    return (uint64_t)(engine->epoch + 2 - engine->floor);
}

/* The first epoch that a vouch covers, if the peer would otherwise assume more; or 0. */
static Epoch vouch_since(const Engine *engine, const Peer *peer)
{
    Epoch since = later(peer->boot.floor, engine_horizon(engine));
    return since > later(peer->boot.needs_from, engine->endpoint->first_epoch) ? since : 0;
}

static bool releases(const Engine *engine, const Peer *peer)
{
    return engine->settled >= earlier(peer->boot.last, engine->leaving ? engine->epoch : EPOCH_NEVER);
}

void exchange_send(Engine *engine, Peer *peer, uint64_t after, uint32_t flags, TrafficKind bare)
{
    Draft draft;
    Wire__Exchange *exchange = &draft.exchange;
    bool whole =
        draft_log(engine, &draft, peer->channel, peer->voices, peer->voice_count, peer->boot.floor, after);
    exchange->held = peer->boot.held;
    exchange->flags =
        flags | (engine->leaving ? EXCHANGE_LEAVING : 0) | (releases(engine, peer) ? EXCHANGE_RELEASED : 0);
    if (!whole) {
        exchange->flags |= EXCHANGE_MORE;
    } else if (!peer->absent) { /* obligations towards an absent peer are not being met */
        exchange->flags |= EXCHANGE_VOUCH;
        exchange->since = (uint64_t)vouch_since(engine, peer);
    }
    if (engine->floor - peer->boot.told_floor >= engine->timing->heartbeat_epochs) {
        exchange->open = open_epochs(engine);
        peer->boot.told_floor = engine->floor;
    }
    endpoint_send(engine->endpoint, peer->session, MESSAGE_EXCHANGE, classify(peer->channel, exchange, bare),
                  &exchange->base);
}

/* A peer that is left out, for lack of room or because its vouch needs more words, asks by unicast. */
static void list_listeners(Engine *engine, Draft *draft)
{
    Wire__Exchange *exchange = &draft->exchange;
    exchange->boots = draft->boots;
    exchange->held_by_boot = draft->held;
    exchange->open = open_epochs(engine);
    for (uint32_t i = 0; i < engine->peer_count && draft->room >= LISTENER_ROOM; i++) {
        const Peer *peer = engine->peers[i];
        if (!group_owes_vouch(engine, peer) || vouch_since(engine, peer))
            continue;
        draft->boots[exchange->n_boots++] = (uint32_t)peer->session->boot;
        draft->held[exchange->n_held_by_boot++] = peer->boot.held;
        draft->room -= LISTENER_ROOM;
    }
}

void exchange_multicast(Engine *engine, uint64_t after, uint32_t flags)
{
    Channel *channel = &engine->group.channel;
    Draft draft;
    for (bool whole = false; !whole; after = draft.exchange.newest) {
        whole =
            draft_log(engine, &draft, channel, channel->voices, channel->voice_count, channel->floor, after);
        draft.exchange.flags = whole ? flags : flags & ~(uint32_t)EXCHANGE_VOUCH;
        if (draft.exchange.flags & EXCHANGE_VOUCH)
            list_listeners(engine, &draft);
        TrafficKind bare = flags & EXCHANGE_REPEAT ? TRAFFIC_REPEAT : TRAFFIC_HEARTBEAT;
        endpoint_send(engine->endpoint, NULL, MESSAGE_GROUP_EXCHANGE,
                      classify(channel, &draft.exchange, bare), &draft.exchange.base);
    }
}
