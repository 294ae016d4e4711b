/* The whole text of a file. It is kept in memory because its last line can settle how to read its first. */
#pragma once

#include "cli/recording/cell.h"
#include "common/base/error.h"

/* `path` may be "-". `name` is for messages. NULL on failure. */
char *text_file_read(const char *path, const char *name, size_t *size, Error *error);

/* Ends every line with '\n', and gives the text behind any byte-order mark. Refuses what is not text. */
bool text_file_prepare(char *bytes, size_t size, const char *name, Cell *text, Error *error);
