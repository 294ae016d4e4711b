#include "common/wire/arena.h"

static void *take(void *context, size_t size)
{
    Arena *arena = context;
    if (size > sizeof arena->bytes - arena->used)
        return NULL;
    void *memory = arena->bytes + arena->used;
    arena->used += (size + 7) & ~(size_t)7;
    return memory;
}

static void keep(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

void *arena_unpack(Arena *arena, const ProtobufCMessageDescriptor *type, const uint8_t *bytes, size_t size)
{
    arena->used = 0;
    ProtobufCAllocator allocator = {take, keep, arena};
    return protobuf_c_message_unpack(type, &allocator, size, bytes);
}
