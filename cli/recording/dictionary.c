#include "cli/recording/dictionary.h"

#include "common/base/memory.h"

/* FNV-1a, then linear probing. */
static uint32_t *slot_of(const Dictionary *dictionary, Cell key)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < key.length; i++)
        hash = (hash ^ (uint8_t)key.text[i]) * 0x100000001b3;
    for (hash ^= hash >> 32;; hash++) {
        uint32_t *slot = &dictionary->slots[hash & (dictionary->slot_count - 1)];
        if (*slot == 0 || cell_equal(dictionary->keys[*slot - 1], key))
            return slot;
    }
}

static void grow(Dictionary *dictionary)
{
    free(dictionary->slots);
    dictionary->slot_count = dictionary->slot_count ? 2 * dictionary->slot_count : 64;
    dictionary->slots = memory_new(dictionary->slot_count, sizeof *dictionary->slots);
    for (uint32_t i = 0; i < dictionary->count; i++)
        *slot_of(dictionary, dictionary->keys[i]) = i + 1;
}

uint32_t dictionary_add(Dictionary *dictionary, Cell key)
{
    if (2 * dictionary->count >= dictionary->slot_count)
        grow(dictionary);
    uint32_t *slot = slot_of(dictionary, key);
    if (*slot == 0) {
        char *copy = memcpy(memory_new(key.length + 1, 1), key.text, key.length);
        *APPEND(dictionary->keys, dictionary->count) = (Cell){copy, key.length};
        *slot = dictionary->count;
    }
    return *slot - 1;
}

uint32_t dictionary_find(const Dictionary *dictionary, Cell key)
{
    return dictionary->count ? *slot_of(dictionary, key) - 1 : NOT_FOUND;
}

void dictionary_free(Dictionary *dictionary)
{
    for (uint32_t i = 0; i < dictionary->count; i++)
        free((char *)dictionary->keys[i].text);
    free(dictionary->keys);
    free(dictionary->slots);
    *dictionary = (Dictionary){0};
}
