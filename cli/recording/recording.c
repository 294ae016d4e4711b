#include "cli/recording/recording.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "common/base/memory.h"

enum {
    MAX_NOTES = 12,
};

static const struct {
    const char *name, *text;
} skip_kinds[SKIP_KIND_COUNT] = {
    [SKIP_CELL_COUNT] = {"cell_count", "with too few or too many cells"},
    [SKIP_QUOTE] = {"quote", "with a broken quote"},
    [SKIP_HEADER] = {"header", "repeating the header"},
    [SKIP_TIME] = {"time", "without a readable time"},
    [SKIP_SENSOR] = {"sensor", "without a sensor's name"},
    [SKIP_MISSING] = {"missing", "empty or marked as missing"},
    [SKIP_NOT_A_NUMBER] = {"not_a_number", "not readable as a number"},
    [SKIP_SAME_TIME] = {"same_time", "replaced by a later row with the same sensor and time"},
    [SKIP_STRAY_TIME] = {"stray_time", "dated far from all the others"},
};

const char *skip_kind_name(SkipKind kind)
{
    return skip_kinds[kind].name;
}

const char *skip_kind_text(SkipKind kind)
{
    return skip_kinds[kind].text;
}

void series_free(Series *series)
{
    free(series->sensor);
    free(series->quantity);
    free(series->unit);
    free(series->samples);
}

void recording_free(Recording *recording)
{
    if (!recording)
        return;
    for (uint32_t i = 0; i < recording->series_count; i++)
        series_free(&recording->series[i]);
    for (uint32_t i = 0; i < recording->quantity_count; i++)
        free(recording->quantities[i]);
    for (uint32_t i = 0; i < recording->note_count; i++)
        free(recording->notes[i]);
    for (SkipKind kind = 0; kind < SKIP_KIND_COUNT; kind++)
        free(recording->skipped[kind].first);
    free(recording->series);
    free(recording->quantities);
    free(recording->notes);
    free(recording);
}

void recording_note(Recording *recording, const char *format, ...)
{
    char *note;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&note, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    bool wanted = recording->note_count < MAX_NOTES;
    for (uint32_t i = 0; i < recording->note_count; i++)
        wanted &= strcmp(recording->notes[i], note) != 0;
    if (wanted)
        *APPEND(recording->notes, recording->note_count) = note;
    else
        free(note);
}

ScalarText recording_time_text(const Recording *recording, int64_t time)
{
    ScalarText text;
    if (recording->clock == CLOCK_EPOCHS) {
        snprintf(text.text, sizeof text.text, "epoch %" PRId64, time);
        return text;
    }
    if (recording->clock == CLOCK_ELAPSED)
        return scalar_format_duration(time);
    time_t seconds = (time + recording->zone_ms) / SECOND_MS;
    struct tm fields;
    gmtime_r(&seconds, &fields);
    strftime(text.text, sizeof text.text, fields.tm_sec ? "%F %T" : "%F %R", &fields);
    return text;
}
