/* Cuts a stream of bytes into whole lines. JSON that is printed over several lines, from a lone `{` to a
 * lone `}`, counts as one. Nothing here does I/O. */
#pragma once

#include "daemon/sources/message.h"

/* The line comes without its end. One that is too long comes cut to MAX_MESSAGE + 1 bytes. */
typedef void LineHandler(void *context, const char *line, size_t size);

/* It starts zeroed. */
typedef struct {
    size_t size;
    size_t start; /* of the current line; above 0 inside printed JSON */
    char text[MAX_MESSAGE + 1];
} Lines;

void lines_feed(Lines *lines, const char *bytes, size_t size, LineHandler *handle, void *context);

/* At the end of the stream, the last line needs no newline. */
void lines_finish(Lines *lines, LineHandler *handle, void *context);

/* Forgets an unfinished line. */
void lines_reset(Lines *lines);
