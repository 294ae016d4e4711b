#include "coordinator/http/token.h"

#include <sodium.h>
#include <string.h>

#include "common/base/memory.h"
#include "coordinator/alerts/secret.h"

enum {
    TOKEN_BYTES = 16,
    SHORTEST_TOKEN = 16,
};

static char *derive(const uint8_t key[KEY_SIZE])
{
    uint8_t bytes[TOKEN_BYTES];
    crypto_kdf_derive_from_key(bytes, sizeof bytes, 0, "httptokn", key);
    return sodium_bin2hex(memory_new(2 * TOKEN_BYTES + 1, 1), 2 * TOKEN_BYTES + 1, bytes, sizeof bytes);
}

static bool is_fit_for_a_header(const char *token)
{
    for (const char *at = token; *at; at++)
        if (*at <= ' ' || *at > '~')
            return false;
    return strlen(token) >= SHORTEST_TOKEN;
}

bool tokens_load(Tokens *tokens, const Fleet *fleet, Error *error)
{
    *tokens = (Tokens){0};
    const char *path = fleet->coordinator.token_file;
    for (uint32_t key = 0; !path && key < fleet->key_count; key++)
        tokens->texts[key] = derive(fleet->keys[key]);
    if (!path)
        return true;
    tokens->texts[0] = secret_read(path, error);
    if (!tokens->texts[0] || is_fit_for_a_header(tokens->texts[0]))
        return tokens->texts[0] != NULL;
    tokens_free(tokens);
    return error_set(error, ERROR_INPUT, "%s:1: a token is at least %d characters of ASCII, without spaces",
                     path, SHORTEST_TOKEN);
}

void tokens_free(Tokens *tokens)
{
    for (size_t i = 0; i < MAX_KEYS; i++)
        free(tokens->texts[i]);
    *tokens = (Tokens){0};
}

bool tokens_accept(const Tokens *tokens, const char *shown)
{
    bool accepted = false;
    for (size_t i = 0; i < MAX_KEYS && tokens->texts[i]; i++)
        accepted |= strlen(shown) == strlen(tokens->texts[i]) &&
                    sodium_memcmp(shown, tokens->texts[i], strlen(shown)) == 0;
    return accepted;
}
