/* After decryption: the parties hold the key, and some of what they say is changed before it is sealed.
 * A liar can cause wrong verdicts, but never a crash, a leak or a hang. */
#include "common/base/memory.h"
#include "common/wire/envelope.h"
#include "proto/gossip.pb-c.h"
#include "proto/monitor.pb-c.h"
#include "proto/report.pb-c.h"
#include "proto/session.pb-c.h"
#include "tests/fuzz/episode.h"
#include "tests/fuzz/tamper.h"

enum {
    ROOM = MAX_PAYLOAD - 8, /* a hello's envelope names its boot */
};

static const ProtobufCMessageDescriptor *const schemas[] = {
    [MESSAGE_HELLO] = &wire__hello__descriptor,
    [MESSAGE_EXCHANGE] = &wire__exchange__descriptor,
    [MESSAGE_GROUP_EXCHANGE] = &wire__exchange__descriptor,
    [MESSAGE_REPORT] = &wire__report__descriptor,
    [MESSAGE_RECEIPT] = &wire__receipt__descriptor,
    [MESSAGE_GOSSIP] = &wire__gossip__descriptor,
};

static Choices choices;
static size_t next_type, to_skip; /* the next victim: the first of this type after so many others */

/* The linker puts the second in the place of envelope_seal. */
__typeof__(envelope_seal) seal_truly __asm__("__real_envelope_seal"), seal_lie
    __asm__("__wrap_envelope_seal");

static void choose_victim(void)
{
    next_type = choose_below(&choices, COUNT_OF(schemas) + 2);
    to_skip = choose_below(&choices, 16);
}

static size_t tamper_payload(MessageType type, uint8_t *payload, size_t size)
{
    size_t edits = choose_below(&choices, 8);
    if (edits == 7)
        return tamper_bytes(&choices, payload, size, ROOM);
    ProtobufCMessage *message = protobuf_c_message_unpack(schemas[type], NULL, size, payload);
    for (size_t i = 0; i <= edits / 2; i++)
        tamper_field(&choices, message);
    if (protobuf_c_message_get_packed_size(message) <= ROOM)
        size = protobuf_c_message_pack(message, payload);
    protobuf_c_message_free_unpacked(message, NULL);
    return size;
}

size_t seal_lie(const Envelope *envelope, const BootKey *key, const uint8_t *payload, size_t size,
                uint8_t datagram[MAX_DATAGRAM])
{
    bool wanted = next_type == envelope->type || next_type >= COUNT_OF(schemas);
    if (choices.size == 0 || size > ROOM || !wanted || to_skip-- > 0)
        return seal_truly(envelope, key, payload, size, datagram);
    uint8_t lie[MAX_DATAGRAM];
    size = tamper_payload(envelope->type, memcpy(lie, payload, size), size);
    Envelope relabeled = *envelope;
    if (next_type > COUNT_OF(schemas))
        relabeled.type = (MessageType)choose_below(&choices, COUNT_OF(schemas));
    choose_victim();
    return seal_truly(&relabeled, key, lie, size, datagram);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    choices = (Choices){bytes, size};
    uint64_t seed = choose_below(&choices, EPISODES);
    choose_victim();
    episode_run(seed);
    return 0;
}
