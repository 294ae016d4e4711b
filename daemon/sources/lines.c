#include "daemon/sources/lines.h"

#include <string.h>

void lines_reset(Lines *lines)
{
    lines->size = lines->start = 0;
}

static void append(Lines *lines, const char *bytes, size_t size)
{
    size_t room = sizeof lines->text - lines->size, taken = size < room ? size : room;
    memcpy(lines->text + lines->size, bytes, taken);
    lines->size += taken;
}

static void end_line(Lines *lines, LineHandler *handle, void *context)
{
    char *line = lines->text + lines->start;
    size_t length = lines->size - lines->start;
    bool full = lines->size == sizeof lines->text, indented = length > 0 && (*line == ' ' || *line == '\t');
    if (lines->start > 0 && !full && !indented && !(length > 0 && *line == '}')) {
        /* The JSON broke off. It must not take this line with it. */
        handle(context, lines->text, lines->start - 1);
        line = memmove(lines->text, line, length);
        lines->size = length;
        lines->start = 0;
    }
    bool opens = (length == 1 || (length == 2 && line[1] == '\r')) && *line == '{';
    if (!full && (opens || (lines->start > 0 && indented))) {
        append(lines, "\n", 1);
        lines->start = lines->size;
        return;
    }
    handle(context, lines->text, lines->size);
    lines_reset(lines);
}

void lines_feed(Lines *lines, const char *bytes, size_t size, LineHandler *handle, void *context)
{
    while (size > 0) {
        const char *newline = memchr(bytes, '\n', size);
        size_t length = newline ? (size_t)(newline - bytes) : size;
        append(lines, bytes, length);
        if (!newline)
            return;
        end_line(lines, handle, context);
        bytes += length + 1;
        size -= length + 1;
    }
}

void lines_finish(Lines *lines, LineHandler *handle, void *context)
{
    if (lines->size > 0)
        handle(context, lines->text, lines->size);
    lines_reset(lines);
}
