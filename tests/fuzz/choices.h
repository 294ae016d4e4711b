/* A fuzzer's input, read as a sequence of choices. Past its end every choice is zero. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/bytes.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
} Choices;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Returns how many bytes there were. */
static inline size_t choose_bytes(Choices *choices, uint8_t *bytes, size_t most)
{
    size_t size = most < choices->size ? most : choices->size;
    memcpy(bytes, choices->bytes, size);
    choices->bytes += size;
    choices->size -= size;
    return size;
}

static inline uint64_t choose_number(Choices *choices, size_t size)
{
    uint8_t bytes[8];
    return bytes_get(bytes, choose_bytes(choices, bytes, size));
}

static inline size_t choose_below(Choices *choices, size_t limit)
{
    return choose_number(choices, limit > 256 ? 2 : 1) % limit;
}
