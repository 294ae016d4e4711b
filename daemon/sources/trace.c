/* A recorded CSV file, one row an epoch. It is read as the epochs come, so its length costs no memory. */
#include "daemon/sources/stream.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "daemon/sources/sheet.h"

typedef struct {
    FILE *file;
    const char **columns; /* one for each feed */
    Sheet *sheet;
    char *line;
    size_t capacity, size;
    SheetLine kind; /* of the line, which is read ahead so that the last row is known as the last */
    Epoch epoch;    /* of the line; EPOCH_NEVER until the node has started */
} Trace;

static bool read_line(Trace *trace)
{
    ssize_t size = getline(&trace->line, &trace->capacity, trace->file);
    if (size <= 0)
        return false;
    trace->size = (size_t)size - (trace->line[size - 1] == '\n');
    trace->kind = sheet_take(trace->sheet, trace->line, trace->size);
    return true;
}

/* Empty cells between delimiters are an epoch without readings; an empty line is nothing. */
static void read_row(Stream *stream)
{
    Trace *trace = stream->state;
    do
        stream->ended = !read_line(trace);
    while (!stream->ended && trace->kind == SHEET_BLANK && !strpbrk(trace->line, ",;\t\""));
}

static bool read_header(Stream *stream, Error *error)
{
    Trace *trace = stream->state;
    while (trace->kind != SHEET_HEADER && read_line(trace))
        continue;
    for (uint32_t i = 0; i < stream->feed_count; i++)
        if (!sheet_has_column(trace->sheet, i))
            return error_set(error, ERROR_INPUT, "%s: the header needs exactly one column '%s'",
                             stream->source->location, trace->columns[i]);
    read_row(stream);
    return !stream->ended || error_set(error, ERROR_INPUT, "%s: there are no rows", stream->source->location);
}

static bool trace_open(Stream *stream, Error *error)
{
    const SourceSettings *source = stream->source;
    Trace *trace = stream->state = memory_new(1, sizeof *trace);
    trace->columns = memory_new(stream->feed_count, sizeof *trace->columns);
    for (uint32_t i = 0; i < stream->feed_count; i++)
        trace->columns[i] = stream->feeds[i]->source->selector.field;
    trace->sheet = sheet_new(trace->columns, stream->feed_count, false);
    trace->kind = SHEET_NO_HEADER;
    trace->epoch = source->has_start ? source->start_ms / stream->epoch_ms : EPOCH_NEVER;

    struct stat status;
    if (stat(source->location, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, ERROR_INPUT, "%s: a trace must be a plain file", source->location);
    trace->file = fopen(source->location, "re");
    if (!trace->file)
        return error_set(error, ERROR_INPUT, "%s: %s", source->location, strerror(errno));
    return read_header(stream, error);
}

/* REASON_NONE if the cell names none. */
static Reason reason_in(const char *cell)
{
    if (strcasecmp(cell, "invalid") == 0)
        return REASON_ERROR_CODE;
    if (strcasecmp(cell, "stale") == 0)
        return REASON_TOO_OLD;
    for (Reason reason = REASON_ERROR_CODE; reason <= REASON_NEVER_READ; reason++)
        if (strcasecmp(cell, reason_name(reason)) == 0)
            return reason;
    return REASON_NONE;
}

static void put_cell(Stream *stream, Feed *feed, const char *cell, int64_t time_ms)
{
    double value;
    if (scalar_parse_number(cell, &value))
        probe_put(&feed->probe, time_ms, value);
    else if (reason_in(cell) != REASON_NONE)
        probe_put_failure(&feed->probe, time_ms, reason_in(cell));
    else if (cell[0])
        stream_reject(stream, feed->sensor, "the value is not a number", cell, strlen(cell));
}

static void trace_sample(Stream *stream, Epoch epoch)
{
    Trace *trace = stream->state;
    if (trace->epoch == EPOCH_NEVER)
        trace->epoch = epoch;
    for (; !stream->ended && trace->epoch <= epoch; trace->epoch++) {
        if (trace->kind == SHEET_MALFORMED)
            stream_reject(stream, NULL, "the row does not fit the header", trace->line, trace->size);
        for (uint32_t i = 0; trace->kind == SHEET_ROW && i < stream->feed_count; i++)
            put_cell(stream, stream->feeds[i], sheet_cell(trace->sheet, i), trace->epoch * stream->epoch_ms);
        read_row(stream);
    }
}

static void trace_close(Stream *stream)
{
    Trace *trace = stream->state;
    if (trace->file)
        fclose(trace->file);
    sheet_free(trace->sheet);
    free(trace->columns);
    free(trace->line);
    free(trace);
}

const SourceType trace_source = {trace_open, NULL, trace_sample, trace_close};
