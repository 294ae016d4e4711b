/* A fleet key on disk: 64 hexadecimal digits and a newline. */
#pragma once

#include <stdint.h>

#include "common/base/error.h"
#include "common/base/limits.h"

bool key_file_read(const char *path, uint8_t key[KEY_SIZE], Error *error);

/* A new random key that only its owner can read. It never replaces a file. */
bool key_file_create(const char *path, Error *error);
