/* The encrypted, authenticated frame around every message.
 *
 *   version and type (1)  key id (1)  sender (4)  counter (5)  [boot (8), in a hello]  payload  tag (16)
 *
 * The key is derived for the sender's boot, and the counter is the nonce. The recipient and its boot are
 * authenticated without being sent, so a datagram is worthless to any other party or later boot. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/limits.h"

enum {
    ENVELOPE_OVERHEAD = 27,
    MAX_PAYLOAD = MAX_DATAGRAM - ENVELOPE_OVERHEAD,
};

typedef enum {
    MESSAGE_HELLO,
    MESSAGE_EXCHANGE,
    MESSAGE_GROUP_EXCHANGE,
    MESSAGE_REPORT,
    MESSAGE_RECEIPT,
    MESSAGE_GOSSIP,
    MESSAGE_QUERY, /* outside any session, so it names its boot like a hello; the shells handle it */
    MESSAGE_TYPE_COUNT,
} MessageType;

typedef struct {
    uint8_t bytes[KEY_SIZE];
} BootKey;

typedef struct {
    MessageType type;
    uint8_t key_id;
    uint32_t sender;
    uint64_t counter;
    uint64_t boot; /* sent only in a hello */
    /* Never sent. A hello and a multicast have no recipient's boot. */
    uint32_t recipient;
    uint64_t recipient_boot;
} Envelope;

/* Names a fleet key without giving it away. Its low byte is the key id. */
uint32_t key_fingerprint(const uint8_t fleet_key[KEY_SIZE]);
BootKey boot_key_derive(const uint8_t fleet_key[KEY_SIZE], uint32_t sender, uint64_t boot);

/* Returns the datagram's size. */
size_t envelope_seal(const Envelope *envelope, const BootKey *key, const uint8_t *payload, size_t size,
                     uint8_t datagram[MAX_DATAGRAM]);

/* Reads the fields that are sent. Nothing in them can be trusted until envelope_open succeeds. */
bool envelope_peek(Envelope *envelope, const uint8_t *datagram, size_t size);

/* For a datagram that envelope_peek took, once the caller has filled in the recipient. */
bool envelope_open(const Envelope *envelope, const BootKey *key, const uint8_t *datagram, size_t size,
                   uint8_t payload[MAX_DATAGRAM], size_t *payload_size);
