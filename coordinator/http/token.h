/* The token that HTTP clients show. Without a token file it is derived from the fleet's key, so that whoever
 * may join the fleet may use the commands, and a token that leaks gives away no key. */
#pragma once

#include "common/fleet/fleet.h"

typedef struct {
    char *texts[MAX_KEYS]; /* the first is the one to show; the old key's works during a change of keys */
} Tokens;

bool tokens_load(Tokens *tokens, const Fleet *fleet, Error *error);
void tokens_free(Tokens *tokens);

/* In constant time. */
bool tokens_accept(const Tokens *tokens, const char *shown);
