#include "cli/recording/tidy.h"

#include <math.h>

#include "cli/recording/names.h"
#include "cli/recording/number.h"
#include "cli/recording/stamp.h"
#include "common/base/epoch.h"
#include "common/base/memory.h"

enum {
    STRAY_EPOCHS = 1000000,
    SPAN_SAMPLES = 4096,
};

static int compare_numbers(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double quantile_of(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return values[(size_t)(share * (double)(count - 1))];
}

size_t series_count_before(const Series *series, int64_t time)
{
    size_t low = 0, high = series->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (series->samples[middle].time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A merge sort, because equal times must keep their order and most series are sorted already. */
static void sort_samples(Sample *samples, size_t count, Sample *spare)
{
    for (size_t width = 1; width < count; width *= 2)
        for (size_t start = 0; start + width < count; start += 2 * width) {
            size_t right = start + width, end = right + width < count ? right + width : count, out = start;
            if (samples[right - 1].time <= samples[right].time)
                continue;
            memcpy(spare, samples + start, width * sizeof *spare);
            for (size_t left = 0; left < width;)
                samples[out++] =
                    right < end && samples[right].time < spare[left].time ? samples[right++] : spare[left++];
        }
}

static void sort_series(Recording *recording, Series *series)
{
    size_t kept = 1;
    while (kept < series->count && series->samples[kept - 1].time < series->samples[kept].time)
        kept++;
    if (kept >= series->count)
        return;
    Sample *samples = series->samples, *spare = memory_resize(NULL, series->count, sizeof *spare);
    sort_samples(samples, series->count, spare);
    free(spare);
    Skipped *replaced = &recording->skipped[SKIP_SAME_TIME];
    kept = 1;
    for (size_t i = 1; i < series->count; i++) {
        bool repeats = samples[i].time == samples[kept - 1].time;
        if (repeats && islessgreater(samples[i].value, samples[kept - 1].value) && replaced->count++ == 0)
            replaced->first = memory_format("'%s' at %s", series->sensor,
                                            recording_time_text(recording, samples[i].time).text);
        kept += !repeats;
        samples[kept - 1] = samples[i];
    }
    series->count = kept;
}

static bool share_a_time(const Series *a, const Series *b)
{
    for (size_t i = 0; i < a->count; i++) {
        size_t at = series_count_before(b, a->samples[i].time);
        if (at < b->count && b->samples[at].time == a->samples[i].time)
            return true;
    }
    return false;
}

/* The spelling with more readings names both. */
static void join(Recording *recording, Series *into, Series *other)
{
    if (other->count > into->count) {
        Series larger = *other;
        *other = *into;
        *into = larger;
    }
    recording_note(recording, "'%s' is taken to be '%s'", other->sensor, into->sensor);
    into->samples = memory_resize(into->samples, into->count + other->count, sizeof(Sample));
    memcpy(into->samples + into->count, other->samples, other->count * sizeof(Sample));
    into->count += other->count;
    other->count = 0;
    sort_series(recording, into);
}

static char *key_of(const Series *series)
{
    size_t length = strlen(series->sensor);
    length -= length > 1 && series->sensor[length - 1] == '.';
    return memory_format("%.*s\n%s", (int)length, series->sensor, series->quantity);
}

/* "Hall" and "hall" are one sensor, unless both have a reading at the same time. */
static void join_spellings(Recording *recording)
{
    Dictionary names = {0};
    uint32_t *firsts = memory_new(recording->series_count, sizeof *firsts);
    for (uint32_t i = 0; i < recording->series_count; i++) {
        Series *series = &recording->series[i];
        char *name = key_of(series), *folded = name_folded(name);
        uint32_t known = names.count, number = dictionary_add(&names, cell_of(folded));
        if (number == known)
            firsts[number] = i;
        else if (!share_a_time(series, &recording->series[firsts[number]]))
            join(recording, &recording->series[firsts[number]], series);
        free(name);
        free(folded);
    }
    free(firsts);
    dictionary_free(&names);
}

void tidy_drop_empty(Recording *recording)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < recording->series_count; i++) {
        if (recording->series[i].count)
            recording->series[kept++] = recording->series[i];
        else
            series_free(&recording->series[i]);
    }
    recording->series_count = kept;
}

static bool has_number(const Series *series)
{
    for (size_t i = 0; i < series->count; i++)
        if (!isnan(series->samples[i].value))
            return true;
    return false;
}

static void note_escaped_name(Recording *recording)
{
    const Series *series = recording->series;
    while (series < recording_end(recording) && !strstr(series->sensor, "\\x"))
        series++;
    if (series < recording_end(recording))
        recording_note(recording,
                       "'%s' has bytes that are not UTF-8 text; for the right letters, save as \"CSV UTF-8\"",
                       series->sensor);
}

void tidy_series(Recording *recording)
{
    char *empty = NULL;
    for (Series *series = recording->series; series < recording_end(recording); series++) {
        if (has_number(series)) {
            sort_series(recording, series);
        } else {
            series->count = 0;
            listing_add(&empty, series->sensor);
        }
    }
    if (empty)
        recording_note(recording, "left out for having no readings: %s", empty);
    free(empty);
    tidy_drop_empty(recording);
    join_spellings(recording);
    tidy_drop_empty(recording);
    note_escaped_name(recording);
}

static int compare_names(const void *a, const void *b)
{
    const Series *x = a, *y = b;
    int order = strverscmp(x->sensor, y->sensor);
    return order ? order : strcmp(x->quantity, y->quantity);
}

void tidy_order_by_name(Recording *recording)
{
    if (recording->series_count)
        qsort(recording->series, recording->series_count, sizeof *recording->series, compare_names);
}

/* Keeps the times from `first` up to but without `end`. Counts the others in `skipped`, if it is given. */
static void keep_span(Recording *recording, int64_t first, int64_t end, Skipped *skipped)
{
    for (Series *series = recording->series; series < recording_end(recording); series++) {
        size_t from = series_count_before(series, first), to = series_count_before(series, later(first, end));
        if (to - from == series->count)
            continue;
        if (skipped && !skipped->first)
            skipped->first =
                memory_format("'%s' at %s", series->sensor,
                              recording_time_text(recording, series->samples[from ? 0 : to].time).text);
        if (skipped)
            skipped->count += series->count - (to - from);
        series->count = to - from;
        memmove(series->samples, series->samples + from, series->count * sizeof(Sample));
    }
    tidy_drop_empty(recording);
}

/* A logger that starts in 1970 must not add decades of empty epochs. */
static void drop_strays(Recording *recording)
{
    size_t total = 0, count = 0, at = 0;
    for (uint32_t i = 0; i < recording->series_count; i++)
        total += recording->series[i].count;
    double times[SPAN_SAMPLES];
    for (uint32_t i = 0; i < recording->series_count; at -= recording->series[i++].count)
        for (; at < recording->series[i].count; at += total / SPAN_SAMPLES + 1)
            times[count++] = (double)recording->series[i].samples[at].time;
    int64_t low = (int64_t)quantile_of(times, count, 0.2), high = (int64_t)quantile_of(times, count, 0.8);
    int64_t far = 20 * (high - low) + (recording->clock == CLOCK_EPOCHS ? STRAY_EPOCHS : 360 * DAY_MS);
    keep_span(recording, low - far, high + far, &recording->skipped[SKIP_STRAY_TIME]);
}

/* A date without a time of day, as an end, means the whole of that day. */
static bool read_bound(const Recording *recording, const char *text, bool is_end, int64_t *time, Error *error)
{
    Stamp stamp;
    double number;
    if (!text || (recording->clock == CLOCK_ELAPSED && scalar_parse_duration(text, time)))
        return true;
    if (recording->clock == CLOCK_EPOCHS && scalar_parse_number(text, &number) && fabs(number) < 1e15) {
        *time = (int64_t)number;
        return true;
    }
    if (recording->clock == CLOCK_DATES && stamp_scan(cell_of(text), &stamp) && stamp.digits[0] == 4 &&
        stamp_local_ms(&stamp, ORDER_YMD, time)) {
        *time -= stamp.has_zone ? stamp.zone_ms : recording->zone_ms;
        *time += is_end && !stamp.has_clock ? DAY_MS - 1 : 0;
        return true;
    }
    static const char *const examples[] = {"a time such as '2024-03-12 08:00'", "a duration such as 90m",
                                           "the number of an epoch"};
    return error_set(error, ERROR_INPUT, "--%s: expected %s", is_end ? "to" : "from",
                     examples[recording->clock]);
}

bool tidy_span(Recording *recording, const ReadOptions *options, Error *error)
{
    int64_t from = 0, to = EPOCH_NEVER;
    if (!read_bound(recording, options->from, false, &from, error) ||
        !read_bound(recording, options->to, true, &to, error))
        return false;
    keep_span(recording, from, to + 1, NULL);
    if (recording->series_count == 0)
        return error_set(error, ERROR_INPUT, "there are no readings between --from and --to");
    if (!options->from || !options->to)
        drop_strays(recording);
    recording->first = INT64_MAX;
    for (const Series *series = recording->series; series < recording_end(recording); series++) {
        recording->first = earlier(recording->first, series->samples[0].time);
        recording->last = later(recording->last, series->samples[series->count - 1].time);
    }
    return true;
}
