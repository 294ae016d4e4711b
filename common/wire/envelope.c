#include "common/wire/envelope.h"

#include <sodium.h>
#include <string.h>

#include "common/base/bytes.h"

enum {
    VERSION = 1,
    AT_KEY_ID = 1,
    AT_SENDER = 2,
    AT_COUNTER = 6,
    AT_BOOT = 11,
    COUNTER_SIZE = AT_BOOT - AT_COUNTER,
    LONG_HEADER = AT_BOOT + 8,
    UNSENT_SIZE = 12,
    TAG_SIZE = crypto_aead_chacha20poly1305_ietf_ABYTES,
};

_Static_assert(ENVELOPE_OVERHEAD == AT_BOOT + TAG_SIZE, "the header has changed");

static size_t header_size(MessageType type)
{
    return type == MESSAGE_HELLO || type == MESSAGE_QUERY ? LONG_HEADER : AT_BOOT;
}

uint32_t key_fingerprint(const uint8_t fleet_key[KEY_SIZE])
{
    static const char label[] = "oddout fingerprint";
    uint8_t digest[crypto_generichash_BYTES_MIN];
    crypto_generichash(digest, sizeof digest, (const uint8_t *)label, sizeof label - 1, fleet_key, KEY_SIZE);
    return (uint32_t)bytes_get(digest, 4);
}

BootKey boot_key_derive(const uint8_t fleet_key[KEY_SIZE], uint32_t sender, uint64_t boot)
{
    uint8_t name[12];
    bytes_put(name, 4, sender);
    bytes_put(name + 4, 8, boot);
    BootKey key;
    crypto_generichash(key.bytes, sizeof key.bytes, name, sizeof name, fleet_key, KEY_SIZE);
    return key;
}

typedef struct {
    uint8_t nonce[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
    uint8_t data[LONG_HEADER + UNSENT_SIZE];
    size_t size;
} Associated;

static Associated associate(const Envelope *envelope, const uint8_t *header)
{
    Associated associated = {.size = header_size(envelope->type)};
    bytes_put(associated.nonce, COUNTER_SIZE, envelope->counter);
    memcpy(associated.data, header, associated.size);
    bytes_put(associated.data + associated.size, 4, envelope->recipient);
    bytes_put(associated.data + associated.size + 4, 8, envelope->recipient_boot);
    associated.size += UNSENT_SIZE;
    return associated;
}

size_t envelope_seal(const Envelope *envelope, const BootKey *key, const uint8_t *payload, size_t size,
                     uint8_t datagram[MAX_DATAGRAM])
{
    size_t header = header_size(envelope->type);
    /* Either would be a bug of ours, and the second would reuse a nonce. */
    if (header + size + TAG_SIZE > MAX_DATAGRAM || envelope->counter >> (8 * COUNTER_SIZE))
        abort();
    datagram[0] = (uint8_t)(VERSION << 4 | envelope->type);
    datagram[AT_KEY_ID] = envelope->key_id;
    bytes_put(datagram + AT_SENDER, 4, envelope->sender);
    bytes_put(datagram + AT_COUNTER, COUNTER_SIZE, envelope->counter);
    bytes_put(datagram + AT_BOOT, header - AT_BOOT, envelope->boot);
    Associated associated = associate(envelope, datagram);
    crypto_aead_chacha20poly1305_ietf_encrypt(datagram + header, NULL, payload, size, associated.data,
                                              associated.size, NULL, associated.nonce, key->bytes);
    return header + size + TAG_SIZE;
}

bool envelope_peek(Envelope *envelope, const uint8_t *datagram, size_t size)
{
    if (size < ENVELOPE_OVERHEAD || size > MAX_DATAGRAM || datagram[0] >> 4 != VERSION)
        return false;
    MessageType type = (MessageType)(datagram[0] & 15);
    if (type >= MESSAGE_TYPE_COUNT || size < header_size(type) + TAG_SIZE)
        return false;
    *envelope = (Envelope){
        .type = type,
        .key_id = datagram[AT_KEY_ID],
        .sender = (uint32_t)bytes_get(datagram + AT_SENDER, 4),
        .counter = bytes_get(datagram + AT_COUNTER, COUNTER_SIZE),
        .boot = bytes_get(datagram + AT_BOOT, header_size(type) - AT_BOOT),
    };
    return true;
}

bool envelope_open(const Envelope *envelope, const BootKey *key, const uint8_t *datagram, size_t size,
                   uint8_t payload[MAX_DATAGRAM], size_t *payload_size)
{
    size_t header = header_size(envelope->type);
    Associated associated = associate(envelope, datagram);
    *payload_size = size - header - TAG_SIZE;
    return crypto_aead_chacha20poly1305_ietf_decrypt(payload, NULL, NULL, datagram + header, size - header,
                                                     associated.data, associated.size, associated.nonce,
                                                     key->bytes) == 0;
}
