/* A CSV file that a logger appends to. Each new row is a message whose fields are its columns. */
#include "daemon/sources/poller.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/io/clock.h"
#include "daemon/sources/sheet.h"
#include "daemon/sources/tail.h"

typedef struct {
    Poller poller;
    Tail *tail;
    Sheet *sheet;
    const char **names; /* of the columns that any feed asks for */
    uint32_t name_count;
} Csv;

/* Its position. */
static uint32_t want_column(Csv *csv, const char *name)
{
    for (uint32_t i = 0; i < csv->name_count; i++)
        if (strcmp(csv->names[i], name) == 0)
            return i;
    *APPEND(csv->names, csv->name_count) = name;
    return csv->name_count - 1;
}

static void warn_of_columns(Stream *stream)
{
    Csv *csv = stream->state;
    for (uint32_t i = 0; i < stream->feed_count; i++) {
        const Selector *selector = &stream->feeds[i]->source->selector;
        for (uint32_t m = 0; m <= selector->match_count; m++) {
            const char *name = m < selector->match_count ? selector->matches[m].field : selector->field;
            if (!sheet_has_column(csv->sheet, want_column(csv, name)))
                stream_warn(stream, "the header needs exactly one column '%s'", name);
        }
        stream->feeds[i]->told_of_field = true; /* from here on, a missing field is an empty cell */
    }
}

static void take_row(Stream *stream, const char *line, size_t size)
{
    const Csv *csv = stream->state;
    Message message = {.fields = json_object()};
    for (uint32_t i = 0; i < csv->name_count; i++)
        if (sheet_cell(csv->sheet, i)[0])
            json_object_set_new_nocheck(message.fields, csv->names[i],
                                        json_string_nocheck(sheet_cell(csv->sheet, i)));
    stream_take_message(stream, &message, line, size,
                        &(Arrival){clock_utc_ms(), .written_ms = csv->tail->written_ms});
    message_free(&message);
}

static void take_line(Stream *stream, const char *line, size_t size, bool header_only)
{
    const Csv *csv = stream->state;
    SheetLine kind = size > MAX_MESSAGE ? SHEET_MALFORMED : sheet_take(csv->sheet, line, size);
    if (kind == SHEET_HEADER)
        warn_of_columns(stream);
    if (header_only)
        return;
    if (kind == SHEET_ROW)
        take_row(stream, line, size);
    else if (kind == SHEET_NO_HEADER)
        stream_reject(stream, NULL, "no header has named a wanted column yet", line, size);
    else if (kind == SHEET_MALFORMED)
        stream_reject(stream, NULL, "the row does not fit the header, or is longer than 64 KiB", line, size);
}

static void take_chunk(Stream *stream, const TailChunk *chunk, bool header_only)
{
    for (const char *line = chunk->text, *end = line + chunk->size; line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        take_line(stream, line, (size_t)(newline - line), header_only);
        line = newline + 1;
    }
}

static void take_result(Stream *stream)
{
    const Csv *csv = stream->state;
    if (csv->tail->failure)
        stream_warn(stream, "%s", strerror(csv->tail->failure));
    take_chunk(stream, &csv->tail->rest, false);
    if (csv->tail->restarted)
        sheet_forget_header(csv->sheet);
    take_chunk(stream, &csv->tail->head, true);
    take_chunk(stream, &csv->tail->fresh, false);
}

static bool csv_open(Stream *stream, Error *error)
{
    Csv *csv = stream->state = memory_new(1, sizeof *csv);
    for (uint32_t i = 0; i < stream->feed_count; i++) {
        const Selector *selector = &stream->feeds[i]->source->selector;
        want_column(csv, selector->field);
        if (selector->time_field)
            want_column(csv, selector->time_field);
        for (uint32_t m = 0; m < selector->match_count; m++)
            want_column(csv, selector->matches[m].field);
    }
    csv->sheet = sheet_new(csv->names, csv->name_count, true);
    csv->tail = tail_new(stream->source->location);
    csv->poller = (Poller){worker_new(tail_read, tail_free, csv->tail, error), take_result};
    return csv->poller.worker != NULL;
}

static void csv_close(Stream *stream)
{
    Csv *csv = stream->state;
    poller_close(&csv->poller);
    sheet_free(csv->sheet);
    free(csv->names);
    free(csv);
}

const SourceType csv_source = {csv_open, poller_prepare, poller_sample, csv_close};
