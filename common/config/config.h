/* The fleet file. docs/configuration.md describes it. */
#pragma once

#include <stddef.h>

#include "common/fleet/fleet.h"

typedef struct {
    /* Leave the key files unread, and `key_count` 0. */
    bool without_keys;
    /* For `replay`: sensors need no source, and nodes no address. */
    bool offline;
    /* If set, sources are kept for the node of this name alone, which saves memory; "" keeps none. */
    const char *sources_of;
    /* If set, receives the absolute paths of up to MAX_KEYS key files on success. The caller frees them. */
    char **key_paths;
    /* If set, receives a hash of the file's text, which tells a reload whether it has changed. */
    uint64_t *text_hash;
} ConfigOptions;

/* A finished fleet, or NULL with "file:line:column: cause". Paths in it are absolute. */
Fleet *config_load(const char *path, ConfigOptions options, Error *error);

/* The same from memory. `path` names the text in messages, and relative paths start at its folder. */
Fleet *config_parse(const char *path, const char *text, size_t size, ConfigOptions options, Error *error);
