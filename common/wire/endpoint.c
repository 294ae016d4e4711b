#include "common/wire/endpoint.h"

#include <sodium.h>
#include <string.h>

#include "common/base/bytes.h"
#include "common/base/memory.h"
#include "common/wire/handshake.h"

static uint32_t party_id(const Fleet *fleet, uint32_t party)
{
    return party >= PARTY_FIRST_RESERVED ? party : fleet->nodes[party].id;
}

uint64_t endpoint_draw(Endpoint *endpoint)
{
    uint8_t bytes[crypto_kdf_BYTES_MIN];
    crypto_kdf_derive_from_key(bytes, sizeof bytes, endpoint->draws++, "oddout  ", endpoint->seed.bytes);
    return bytes_get(bytes, 8) | (uint64_t)1 << 63;
}

void endpoint_init(Endpoint *endpoint, const Fleet *fleet, uint32_t party, Epoch first_epoch,
                   const BootSeed *seed, const Shell *shell)
{
    *endpoint = (Endpoint){
        .fleet = fleet,
        .timing = timing_of(fleet),
        .shell = *shell,
        .party = party,
        .first_epoch = first_epoch,
        .seed = *seed,
    };
    endpoint->boot = endpoint_draw(endpoint);
    for (uint32_t key = 0; key < fleet->key_count; key++) {
        endpoint->keys[key] = boot_key_derive(fleet->keys[key], party_id(fleet, party), endpoint->boot);
        endpoint->fingerprints[key] = key_fingerprint(fleet->keys[key]);
    }
}

void endpoint_free(Endpoint *endpoint)
{
    for (uint32_t i = 0; i < endpoint->session_count; i++)
        free(endpoint->sessions[i]);
    free(endpoint->sessions);
}

/* Where the party's session is, or would be. */
static uint32_t session_position(const Endpoint *endpoint, uint32_t party)
{
    uint32_t low = 0, high = endpoint->session_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (endpoint->sessions[middle]->party < party)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Session *find_session(const Endpoint *endpoint, uint32_t party)
{
    uint32_t at = session_position(endpoint, party);
    return at < endpoint->session_count && endpoint->sessions[at]->party == party ? endpoint->sessions[at]
                                                                                  : NULL;
}

Session *endpoint_session(Endpoint *endpoint, uint32_t party)
{
    Session *session = find_session(endpoint, party);
    if (session)
        return session;
    session = memory_new(1, sizeof *session);
    session->party = party;
    uint32_t at = session_position(endpoint, party);
    endpoint->sessions = memory_grow(endpoint->sessions, endpoint->session_count, sizeof session);
    memmove(endpoint->sessions + at + 1, endpoint->sessions + at,
            (endpoint->session_count++ - at) * sizeof session);
    return endpoint->sessions[at] = session;
}

void endpoint_notify(const Endpoint *endpoint, const Session *session, PartyEvent event)
{
    event.party = session->party;
    event.origin = &session->origin;
    event.clock_offset_ms = session->clock_offset_ms;
    if (endpoint->shell.notify)
        endpoint->shell.notify(endpoint->shell.context, &event);
}

void endpoint_transmit(Endpoint *endpoint, uint32_t party, const Origin *origin, Envelope envelope,
                       uint32_t key, TrafficKind kind, const ProtobufCMessage *message)
{
    uint8_t payload[MAX_DATAGRAM], datagram[MAX_DATAGRAM];
    if (protobuf_c_message_get_packed_size(message) > MAX_PAYLOAD)
        abort(); /* a bug of ours: every sender measures what it adds */
    size_t size = protobuf_c_message_pack(message, payload);
    envelope.key_id = (uint8_t)endpoint->fingerprints[key];
    envelope.sender = party_id(endpoint->fleet, endpoint->party);
    envelope.counter = ++endpoint->counter;
    envelope.boot = endpoint->boot;
    envelope.recipient = party_id(endpoint->fleet, party);
    size = envelope_seal(&envelope, &endpoint->keys[key], payload, size, datagram);
    endpoint->traffic.datagrams[kind]++;
    endpoint->traffic.bytes[kind] += size;
    endpoint->shell.send(endpoint->shell.context, party, origin && origin->size ? origin : NULL, datagram,
                         size);
}

/* While keys change, the group uses the old one for as long as a listener lacks the new. */
static uint32_t group_key(const Endpoint *endpoint)
{
    for (uint32_t i = 0; endpoint->fleet->key_count > 1 && i < endpoint->session_count; i++) {
        const Session *session = endpoint->sessions[i];
        if (session->sending_key && session->party != PARTY_COORDINATOR && !session->silent)
            return session->sending_key;
    }
    return 0;
}

void endpoint_send(Endpoint *endpoint, const Session *session, MessageType type, TrafficKind kind,
                   const ProtobufCMessage *message)
{
    if (session)
        endpoint_transmit(endpoint, session->party, &session->origin,
                          (Envelope){.type = type, .recipient_boot = session->boot}, session->sending_key,
                          kind, message);
    else
        endpoint_transmit(endpoint, PARTY_GROUP, NULL, (Envelope){.type = type}, group_key(endpoint), kind,
                          message);
}

bool endpoint_drop(Endpoint *endpoint, DropKind kind)
{
    endpoint->traffic.dropped[kind]++;
    return false;
}

bool session_admit(Endpoint *endpoint, Session *session, uint64_t counter, const Origin *origin)
{
    ReplayWindow *window = &session->window;
    if (counter > window->highest) {
        uint64_t step = counter - window->highest;
        window->seen = (step < 64 ? window->seen << step : 0) | 1;
        window->highest = counter;
        session->origin = *origin;
        return true;
    }
    uint64_t age = window->highest - counter;
    if (age >= 64 || (window->seen >> age) & 1)
        return endpoint_drop(endpoint, DROP_REPLAYED);
    window->seen |= (uint64_t)1 << age;
    return true;
}

/* Without a session the datagram is a hello, which names the boot that its key is derived for. */
static bool authenticate(const Endpoint *endpoint, const Session *session, const Envelope *envelope,
                         const uint8_t *datagram, size_t size, Inbound *inbound)
{
    const Fleet *fleet = endpoint->fleet;
    for (uint32_t key = 0; key < fleet->key_count; key++) {
        if ((uint8_t)endpoint->fingerprints[key] != envelope->key_id)
            continue;
        BootKey boot_key = session ? session->keys[key]
                                   : boot_key_derive(fleet->keys[key], envelope->sender, envelope->boot);
        if (envelope_open(envelope, &boot_key, datagram, size, inbound->payload, &inbound->size))
            return true;
    }
    return false;
}

bool endpoint_receive(Endpoint *endpoint, int64_t now_ms, const uint8_t *datagram, size_t size,
                      const Origin *origin, Inbound *inbound)
{
    const Fleet *fleet = endpoint->fleet;
    Envelope envelope;
    endpoint->traffic.received++;
    if (!envelope_peek(&envelope, datagram, size) || envelope.type == MESSAGE_QUERY)
        return endpoint_drop(endpoint, DROP_MALFORMED);
    uint32_t party =
        envelope.sender == PARTY_COORDINATOR ? PARTY_COORDINATOR : fleet_node_by_id(fleet, envelope.sender);
    bool to_group = envelope.type == MESSAGE_GROUP_EXCHANGE;
    if (party == endpoint->party && to_group)
        return false; /* our own, looped back */
    if (party == FLEET_NONE || party == endpoint->party)
        return endpoint_drop(endpoint, DROP_FORGED);
    envelope.recipient = to_group ? PARTY_GROUP : party_id(fleet, endpoint->party);
    inbound->type = envelope.type;
    inbound->new_boot = inbound->echoed = false;

    if (envelope.type == MESSAGE_HELLO) {
        if (!authenticate(endpoint, NULL, &envelope, datagram, size, inbound))
            return endpoint_drop(endpoint, DROP_FORGED);
        inbound->session = endpoint_session(endpoint, party);
        return handshake_receive(endpoint, now_ms, &envelope, origin, inbound);
    }
    Session *session = inbound->session = find_session(endpoint, party);
    if (!session || !session->boot)
        return endpoint_drop(endpoint, DROP_NO_SESSION);
    envelope.recipient_boot = to_group ? 0 : endpoint->boot;
    if (!authenticate(endpoint, session, &envelope, datagram, size, inbound))
        return endpoint_drop(endpoint, DROP_FORGED);
    if (!session_admit(endpoint, session, envelope.counter, origin))
        return false;
    session->mutual |= !to_group;
    return true;
}
