/* Numbers distinct texts in the order of their first appearance. Starts zeroed. */
#pragma once

#include <stdint.h>

#include "cli/recording/cell.h"

#define NOT_FOUND UINT32_MAX

typedef struct {
    Cell *keys; /* copies, also terminated */
    uint32_t count;
    uint32_t *slots, slot_count; /* a key's number plus one */
} Dictionary;

/* The key's number, which is the former `count` if the key is new. */
uint32_t dictionary_add(Dictionary *dictionary, Cell key);
uint32_t dictionary_find(const Dictionary *dictionary, Cell key);
void dictionary_free(Dictionary *dictionary);
