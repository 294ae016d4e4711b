/* A boot is believed once it has echoed a nonce of ours. The same hellos compare clocks and settings. */
#include "common/wire/handshake.h"

#include <string.h>

#include "common/wire/arena.h"
#include "proto/session.pb-c.h"

enum {
    STALE_CHALLENGE_GAP_MS = 1000,
    TWIN_MARGIN_MS = 1000,
};

static void send_hello(Endpoint *endpoint, int64_t now_ms, uint32_t party, const Origin *origin, uint32_t key,
                       Wire__Hello *hello)
{
    const Fleet *fleet = endpoint->fleet;
    uint64_t settings[MAX_MONITORS];
    for (uint32_t i = 0; i < fleet->monitor_count; i++)
        settings[i] = fleet->monitors[i].settings_hash;
    Wire__Hello full = *hello;
    full.clock_ms = now_ms;
    full.settings = settings;
    full.n_settings = fleet->monitor_count;
    full.keys = endpoint->fingerprints;
    full.n_keys = fleet->key_count;
    full.first_epoch = endpoint->first_epoch;
    endpoint_transmit(endpoint, party, origin, (Envelope){.type = MESSAGE_HELLO}, key, TRAFFIC_HANDSHAKE,
                      &full.base);
}

static uint64_t outstanding_nonce(Endpoint *endpoint, Session *session)
{
    if (!session->nonce)
        session->nonce = endpoint_draw(endpoint);
    return session->nonce;
}

void endpoint_greet(Endpoint *endpoint, Session *session, int64_t now_ms)
{
    Wire__Hello hello = WIRE__HELLO__INIT;
    hello.nonce = outstanding_nonce(endpoint, session);
    hello.you_are_ahead = session->is_ahead;
    hello.clock_unjudged = session->unechoed > 0;
    /* The party may have either key, and be where it was or where the fleet says: try each in turn. */
    uint32_t key_count = endpoint->fleet->key_count, turn = session->greetings++;
    uint32_t key = (session->sending_key + turn) % key_count;
    send_hello(endpoint, now_ms, session->party, turn / key_count % 2 ? &session->origin : NULL, key, &hello);
}

/* The first of our keys that the party has too. */
static uint8_t shared_key(const Endpoint *endpoint, const Wire__Hello *hello)
{
    for (uint32_t key = 0; key < endpoint->fleet->key_count; key++)
        for (size_t i = 0; i < hello->n_keys; i++)
            if (hello->keys[i] == endpoint->fingerprints[key])
                return (uint8_t)key;
    return 0;
}

static bool is_ahead(const Endpoint *endpoint, int64_t now_ms, int64_t their_ms)
{
    /* A delay can only make a clock look late, so each end judges just the other direction. */
    return their_ms - now_ms > endpoint->fleet->max_clock_skew_ms;
}

static void answer(Endpoint *endpoint, int64_t now_ms, const Session *session, const Origin *origin,
                   const Wire__Hello *theirs, uint64_t nonce)
{
    Wire__Hello hello = WIRE__HELLO__INIT;
    hello.nonce = nonce;
    hello.echo = theirs->nonce;
    hello.echo_ms = theirs->clock_ms;
    hello.you_are_ahead = is_ahead(endpoint, now_ms, theirs->clock_ms);
    send_hello(endpoint, now_ms, session->party, origin, shared_key(endpoint, theirs), &hello);
}

static void judge_clock(Endpoint *endpoint, Session *session, int64_t now_ms, int64_t their_ms,
                        bool we_are_ahead)
{
    bool was_wrong = session_clock_wrong(session);
    session->clock_offset_ms = their_ms - now_ms;
    session->is_ahead = is_ahead(endpoint, now_ms, their_ms);
    session->says_we_are_ahead = we_are_ahead;
    if (session_clock_wrong(session) && !was_wrong)
        endpoint_notify(endpoint, session, (PartyEvent){PARTY_WRONG_CLOCK});
}

void endpoint_check_clock(Endpoint *endpoint, Session *session, int64_t now_ms, int64_t their_ms)
{
    judge_clock(endpoint, session, now_ms, their_ms, session->says_we_are_ahead);
}

static void match_settings(Endpoint *endpoint, Session *session, const Wire__Hello *hello)
{
    const Fleet *fleet = endpoint->fleet;
    memset(session->monitors, MONITOR_UNMATCHED, sizeof session->monitors);
    session->settings = 0;
    for (uint32_t own = 0; own < fleet->monitor_count; own++) {
        for (size_t theirs = 0; theirs < hello->n_settings; theirs++) {
            if (hello->settings[theirs] == fleet->monitors[own].settings_hash) {
                session->monitors[theirs] = (uint8_t)own;
                session->settings |= 1U << own;
            }
        }
        if (!session_shares_monitor(session, own))
            endpoint_notify(endpoint, session, (PartyEvent){PARTY_SETTINGS_DIFFER, .monitor = own});
    }
}

static void accept_boot(Endpoint *endpoint, Session *session, int64_t now_ms, const Envelope *envelope,
                        const Origin *origin, const Wire__Hello *hello)
{
    if (session->boot) {
        memmove(session->retired + 1, session->retired, (RETIRED_BOOTS - 1) * sizeof *session->retired);
        session->retired[0] = session->boot;
        session->retired_ms = now_ms + later(0, session->clock_offset_ms);
    }
    session->boot = envelope->boot;
    for (uint32_t key = 0; key < endpoint->fleet->key_count; key++)
        session->keys[key] = boot_key_derive(endpoint->fleet->keys[key], envelope->sender, envelope->boot);
    session->sending_key = shared_key(endpoint, hello);
    session->window = (ReplayWindow){envelope->counter, UINT64_MAX};
    session->origin = *origin;
    session->first_epoch = hello->first_epoch;
    session->mutual = session->is_ahead = session->says_we_are_ahead = session->silent = session->twin_told =
        false;
    endpoint_notify(endpoint, session, (PartyEvent){PARTY_JOINED});
    match_settings(endpoint, session, hello);
}

/* A boot that was replaced is either a recording or, if it speaks of a later time, a second process under
 * the same name. That one is heard again only when its successor has gone silent. */
static bool may_be_challenged(Endpoint *endpoint, Session *session, const Envelope *envelope,
                              const Origin *origin, const Wire__Hello *hello)
{
    bool retired = false;
    for (int i = 0; i < RETIRED_BOOTS; i++)
        retired |= session->retired[i] == envelope->boot;
    if (!retired)
        return true;
    if (hello->clock_ms <= session->retired_ms + TWIN_MARGIN_MS)
        return false;
    if (!session->silent && !session->twin_told) {
        session->twin_told = true;
        endpoint_notify(endpoint, session, (PartyEvent){PARTY_TWIN, .twin_origin = origin});
    }
    return session->silent;
}

/* Recordings of boots that we never knew cannot be told from new boots, so they get a rate limit. */
static void challenge(Endpoint *endpoint, Session *session, int64_t now_ms, const Envelope *envelope,
                      const Origin *origin, const Wire__Hello *hello)
{
    Candidate *candidate = &session->candidate;
    bool fresh = envelope->boot == candidate->boot
                     ? envelope->counter > candidate->counter
                     : hello->clock_ms > candidate->clock_ms ||
                           now_ms - candidate->challenged_ms >= STALE_CHALLENGE_GAP_MS;
    if (!fresh) {
        endpoint_drop(endpoint, DROP_REPLAYED);
        return;
    }
    *candidate = (Candidate){envelope->boot, envelope->counter, hello->clock_ms, now_ms};
    session->unechoed++;
    answer(endpoint, now_ms, session, origin, hello, outstanding_nonce(endpoint, session));
}

bool handshake_receive(Endpoint *endpoint, int64_t now_ms, const Envelope *envelope, const Origin *origin,
                       Inbound *inbound)
{
    Session *session = inbound->session;
    Arena arena;
    const Wire__Hello *hello =
        arena_unpack(&arena, &wire__hello__descriptor, inbound->payload, inbound->size);
    if (!hello || !envelope->boot || hello->n_settings > MAX_MONITORS || !time_plausible(hello->clock_ms) ||
        !time_plausible(hello->echo_ms) || !time_plausible(hello->first_epoch))
        return endpoint_drop(endpoint, DROP_MALFORMED);

    bool echoed = session->nonce && hello->echo == session->nonce;
    if (envelope->boot == session->boot) {
        if (!session_admit(endpoint, session, envelope->counter, origin))
            return false;
    } else if (!may_be_challenged(endpoint, session, envelope, origin, hello)) {
        return endpoint_drop(endpoint, DROP_REPLAYED);
    } else if (echoed) {
        accept_boot(endpoint, session, now_ms, envelope, origin, hello);
        inbound->new_boot = true;
    } else {
        challenge(endpoint, session, now_ms, envelope, origin, hello);
        return false;
    }
    inbound->echoed = echoed;
    session->mutual |= hello->echo && !hello->nonce;
    if (echoed) {
        session->nonce = session->unechoed = session->greetings = 0;
        session->round_trip_ms = later(0, earlier(now_ms - hello->echo_ms, 5 * endpoint->timing.retry_ms));
    }
    judge_clock(endpoint, session, now_ms, hello->clock_ms,
                hello->clock_unjudged ? session->says_we_are_ahead : hello->you_are_ahead);
    if (hello->nonce)
        answer(endpoint, now_ms, session, origin, hello, 0);
    return true;
}
