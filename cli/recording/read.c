/* The steps from files to a recording. */
#include "cli/recording/collect.h"
#include "cli/recording/date_order.h"
#include "cli/recording/selection.h"
#include "cli/recording/tidy.h"
#include "common/base/memory.h"

static bool settle_times(Layout *layouts, uint32_t count, const ReadOptions *options, Error *error)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!times_find(layouts[i].table, options, &layouts[i].times, error))
            return false;
        if (times_clock(&layouts[i].times) != times_clock(&layouts[0].times))
            return error_set(error, ERROR_INPUT,
                             "%s: it does not count time as %s does, so the two cannot be lined up; "
                             "see --time-column and --date-format",
                             layouts[i].table->name, layouts[0].table->name);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!date_order_settle(layouts + i, count - i, error))
            return false;
    return true;
}

static bool zone_of(const Layout *layout, int64_t *zone_ms)
{
    Stamp stamp;
    bool in_cells = layout->times.kind == TIME_DATE &&
                    times_stamp(&layout->times, layout->table->sample, &stamp) && stamp.has_zone;
    *zone_ms = in_cells ? stamp.zone_ms : layout->times.zone_ms;
    return in_cells || layout->times.has_zone;
}

/* Times are shown in the first zone that a file names. */
static void describe_clock(Recording *recording, const Layout *layouts, uint32_t count)
{
    const char *zoneless = NULL;
    recording->clock = times_clock(&layouts[0].times);
    for (uint32_t i = count; i-- > 0;) {
        int64_t zone_ms;
        if (zone_of(&layouts[i], &zone_ms)) {
            recording->has_zone = recording->clock == CLOCK_DATES;
            recording->zone_ms = zone_ms;
        } else {
            zoneless = layouts[i].table->name;
        }
        const char *name = layouts[i].table->columns[layouts[i].times.columns[0]].name;
        recording->on_change |= strcasecmp(name, "last_changed") == 0;
    }
    if (recording->has_zone && zoneless)
        recording_note(recording, "%s names no time zone and is taken as UTC; --zone gives another",
                       zoneless);
}

static bool fill(Recording *recording, Layout *layouts, uint32_t count, const ReadOptions *options,
                 Error *error)
{
    if (!settle_times(layouts, count, options, error) || !layouts_find(layouts, count, options, error))
        return false;
    describe_clock(recording, layouts, count);
    Collector collector = {recording, options};
    char *name = memory_copy_text(layouts[0].table->name);
    bool good = true, by_name = layouts[0].shape == SHAPE_LONG;
    for (uint32_t i = 0; good && i < count; i++) {
        layout_describe(&layouts[i], recording);
        good = collect_rows(&collector, &layouts[i], error);
        layout_free(&layouts[i]);
    }
    dictionary_free(&collector.names);
    if (good)
        tidy_series(recording);
    if (good && by_name)
        tidy_order_by_name(recording);
    if (good && recording->series_count == 0)
        good = error_set(error, ERROR_INPUT, "%s: no row has both a time and a reading", name);
    free(name);
    return good && selection_apply(recording, options, error) && tidy_span(recording, options, error);
}

/* Takes over the layouts. A missing last table means that opening it failed. */
static Recording *recording_of(Layout *layouts, uint32_t count, const ReadOptions *options, Error *error)
{
    Recording *recording = memory_new(1, sizeof *recording);
    recording->file_count = count;
    if (!layouts[count - 1].table || !fill(recording, layouts, count, options, error)) {
        recording_free(recording);
        recording = NULL;
    }
    for (uint32_t i = 0; i < count; i++)
        layout_free(&layouts[i]);
    free(layouts);
    return recording;
}

Recording *recording_read(char *const *paths, const ReadOptions *options, Error *error)
{
    Layout *layouts = NULL;
    uint32_t count = 0;
    do {
        Table *table = table_open(paths[count], &options->table, error);
        APPEND(layouts, count)->table = table;
    } while (paths[count] && layouts[count - 1].table);
    return recording_of(layouts, count, options, error);
}

Recording *recording_from_memory(const void *bytes, size_t size, const ReadOptions *options, Error *error)
{
    Layout *layout = memory_new(1, sizeof *layout);
    layout->table = table_from_memory("memory", bytes, size, &options->table, error);
    return recording_of(layout, 1, options, error);
}
