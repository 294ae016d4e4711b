/* What a live source says: as one message, and as a stream of messages or of CSV rows that comes in pieces.
 * Whatever it is, only a finite number becomes a usable reading. */
#include <math.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "daemon/sources/lines.h"
#include "daemon/sources/probe.h"
#include "daemon/sources/sheet.h"
#include "tests/fuzz/choices.h"

static const char *const columns[] = {"time", "t", "probe"};

static void check_value(double value, int64_t time_ms)
{
    InputSettings settings = input_settings_default();
    Probe probe = probe_start(&settings);
    probe_put(&probe, time_ms, value);
    Reading reading = probe_read(&probe, 0);
    if (reading.reason == REASON_NONE && !isfinite(reading.value))
        abort();
}

static void take_message(const char *text, size_t size)
{
    static char value[] = "t", nested[] = "probe.t", time[] = "time", id[] = "id", seven[] = "7";
    static FieldMatch match = {id, seven};
    static const Selector selectors[] = {
        {value, .takes_bare_number = true},
        {nested, .time_field = time},
        {value, .time_field = time, .matches = &match, .match_count = 1},
    };
    message_spans_lines(text, size);
    Message message = message_parse(text, size);
    for (size_t i = 0; !message.problem && i < COUNT_OF(selectors); i++) {
        Pick pick = message_pick(&message, &selectors[i]);
        if (pick.kind == PICK_VALUE)
            check_value(pick.value, pick.has_time ? pick.time_ms : 0);
    }
    message_free(&message);
}

static void take_line(void *sheet, const char *line, size_t size)
{
    /* A copy of just its size, so that reading past it is caught. */
    char *exact = memcpy(memory_new(size, 1), line, size);
    take_message(exact, size);
    double value;
    int64_t time_ms;
    if (sheet_take(sheet, exact, size) == SHEET_ROW && scalar_parse_time(sheet_cell(sheet, 0), &time_ms) &&
        scalar_parse_number(sheet_cell(sheet, 1), &value))
        check_value(value, time_ms);
    free(exact);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes;
    take_message(text, size);

    static Lines lines;
    Sheet *sheet = sheet_new(columns, COUNT_OF(columns), true);
    lines_reset(&lines);
    lines_feed(&lines, text, size / 2, take_line, sheet);
    lines_feed(&lines, text + size / 2, size - size / 2, take_line, sheet);
    lines_finish(&lines, take_line, sheet);
    sheet_free(sheet);
    return 0;
}
