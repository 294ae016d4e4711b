/* Lines on standard input. */
#include "daemon/sources/stream.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/io/clock.h"
#include "daemon/sources/inlet.h"
#include "daemon/sources/lines.h"

/* It outlives a reload, or the second half of a number would pass for a reading. */
static Lines lines;

static void take_line(void *stream, const char *line, size_t size)
{
    stream_take_text(stream, line, size, &(Arrival){clock_utc_ms()});
}

static void take_bytes(void *stream, const char *bytes, size_t size)
{
    lines_feed(&lines, bytes, size, take_line, stream);
    if (size > 0)
        return;
    lines_finish(&lines, take_line, stream);
    stream_warn(stream, "it has ended, so its sensors will go stale");
}

static bool stdin_open(Stream *stream, Error *error)
{
    stream->state = inlet_open(stream->loop, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3), take_bytes, stream);
    return stream->state || error_set(error, ERROR_INPUT,
                                      "'%s' is read from standard input, which must be a pipe or a terminal",
                                      stream->feeds[0]->sensor);
}

static void stdin_close(Stream *stream)
{
    inlet_close(stream->state);
}

const SourceType stdin_source = {stdin_open, NULL, NULL, stdin_close};
