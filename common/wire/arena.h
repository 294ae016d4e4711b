/* Unpacks one message into memory of a fixed size: a small datagram can ask protobuf-c for much. */
#pragma once

#include <protobuf-c/protobuf-c.h>

typedef struct {
    size_t used;
    _Alignas(8) uint8_t bytes[32768];
} Arena;

/* NULL if the bytes are malformed or need more than the arena. The arena needs no setting up or freeing. */
void *arena_unpack(Arena *arena, const ProtobufCMessageDescriptor *type, const uint8_t *bytes, size_t size);
