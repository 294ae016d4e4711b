/* One boot's encrypted sessions with other parties. Everything that a core sends or receives passes here. */
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "common/fleet/timing.h"
#include "common/wire/envelope.h"
#include "common/wire/party.h"
#include "common/wire/traffic.h"

typedef struct {
    uint64_t highest, seen; /* bit i of `seen`: the counter `highest - i` has been used */
} ReplayWindow;

/* The latest boot that we challenged. */
typedef struct {
    uint64_t boot, counter;
    int64_t clock_ms, challenged_ms;
} Candidate;

enum {
    RETIRED_BOOTS = 4,
};

typedef struct {
    uint32_t party;
    void *owner;   /* for the core's use */
    uint64_t boot; /* 0 until one has echoed our nonce; the fields down to `settings` describe it */
    BootKey keys[MAX_KEYS];
    uint8_t sending_key; /* above 0: the party lacks our preferred key */
    bool mutual;         /* it has shown that it believes our boot too */
    ReplayWindow window;
    Origin origin;
    Epoch first_epoch;
    int64_t round_trip_ms;            /* of the last hello, up to the longest wait between tries */
    int64_t clock_offset_ms;          /* its clock minus ours, when it last told us */
    bool is_ahead, says_we_are_ahead; /* by more than the fleet's limit */
    uint8_t monitors[MAX_MONITORS];   /* our position for each of its monitors, or MONITOR_UNMATCHED */
    uint32_t settings;                /* a bit for each of our monitors that it has too */

    bool silent;        /* set by the core: a twin may take this boot's place */
    uint64_t nonce;     /* waiting for its echo, or 0 */
    uint32_t unechoed;  /* challenges since the last echo: many mean that our datagrams do not arrive */
    uint32_t greetings; /* since the last echo */
    Candidate candidate;
    uint64_t retired[RETIRED_BOOTS]; /* newest first */
    int64_t retired_ms;
    bool twin_told;
} Session;

#define MONITOR_UNMATCHED UINT8_MAX

typedef struct {
    const Fleet *fleet;
    Timing timing;
    Shell shell;
    uint32_t party;
    Epoch first_epoch;
    uint64_t boot, counter, draws;
    BootSeed seed;
    BootKey keys[MAX_KEYS];
    uint32_t fingerprints[MAX_KEYS];
    Session **sessions; /* sorted by party */
    uint32_t session_count;
    Traffic traffic;
} Endpoint;

typedef struct {
    Session *session;
    MessageType type;
    bool new_boot; /* with MESSAGE_HELLO: forget all that the party's earlier boot said */
    bool echoed;   /* with MESSAGE_HELLO: it answers a greeting of ours, so the path works both ways */
    size_t size;
    uint8_t payload[MAX_DATAGRAM];
} Inbound;

void endpoint_init(Endpoint *endpoint, const Fleet *fleet, uint32_t party, Epoch first_epoch,
                   const BootSeed *seed, const Shell *shell);
void endpoint_free(Endpoint *endpoint);

/* Made on first use. The pointer stays valid. */
Session *endpoint_session(Endpoint *endpoint, uint32_t party);

/* Sends a hello that asks for an echo. The caller repeats it until the session has a boot, and again
 * whenever requests go unanswered: a party that has restarted cannot read them. */
void endpoint_greet(Endpoint *endpoint, Session *session, int64_t now_ms);

/* The message must pack to at most MAX_PAYLOAD bytes. The session must have a boot; NULL is the group. */
void endpoint_send(Endpoint *endpoint, const Session *session, MessageType type, TrafficKind kind,
                   const ProtobufCMessage *message);

/* True if the datagram is authentic, new, and from a proved boot. Hellos are answered here; they are passed
 * on only so that the core can look at the session again. */
bool endpoint_receive(Endpoint *endpoint, int64_t now_ms, const uint8_t *datagram, size_t size,
                      const Origin *origin, Inbound *inbound);

/* Counts a datagram that is not used. Always returns false. */
bool endpoint_drop(Endpoint *endpoint, DropKind kind);

/* Takes note of a time that the party has stated. */
void endpoint_check_clock(Endpoint *endpoint, Session *session, int64_t now_ms, int64_t their_ms);

void endpoint_notify(const Endpoint *endpoint, const Session *session, PartyEvent event);

static inline bool session_clock_wrong(const Session *session)
{
    return session->is_ahead || session->says_we_are_ahead;
}

static inline bool session_usable(const Session *session)
{
    return session->boot && !session_clock_wrong(session);
}

/* Whether a try of a request comes with a hello. The party cannot read the request if it missed our last
 * hello, which is likely until it has shown otherwise, or if it has restarted. */
static inline bool session_needs_greeting(const Session *session, uint32_t tries)
{
    return !session_usable(session) || (!session->mutual && tries > 1) || tries % 3 == 0 ||
           tries > PATIENCE_TRIES;
}

static inline bool session_settings_differ(const Session *session, const Fleet *fleet)
{
    return session->boot && session->settings != ((uint64_t)1 << fleet->monitor_count) - 1;
}

static inline bool session_shares_monitor(const Session *session, uint32_t monitor)
{
    return (session->settings >> monitor) & 1;
}
