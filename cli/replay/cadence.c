#include "cli/replay/cadence.h"

#include <math.h>

#include "cli/recording/tidy.h"
#include "common/base/epoch.h"
#include "common/base/memory.h"
#include "common/fleet/input_settings.h"

enum {
    GAPS_SAMPLED = 2048,
    /* A file without times gets the defaults of a fleet that reads once a minute. */
    UNTIMED_AGE_EPOCHS = 15,
    UNTIMED_HOLD_EPOCHS = 5,
    EPOCHS_FOR_A_READING = 20, /* more would mean that the readings come in bursts */
};

/* Of the times between two readings; 0 for a single reading. */
static int64_t gap_at(const Series *series, double share)
{
    double gaps[GAPS_SAMPLED] = {0};
    size_t count = 0;
    for (size_t i = 1; i < series->count; i += series->count / GAPS_SAMPLED + 1)
        gaps[count++] = (double)(series->samples[i].time - series->samples[i - 1].time);
    return count ? (int64_t)quantile_of(gaps, count, share) : 0;
}

static int64_t round_duration(double ms)
{
    static const double round_s[] = {0.01, 0.02, 0.05, 0.1,  0.2,   0.5,   1,     2,    5,
                                     10,   15,   20,   30,   60,    120,   300,   600,  900,
                                     1200, 1800, 3600, 7200, 10800, 21600, 43200, 86400};
    size_t i = 0;
    while (i + 1 < COUNT_OF(round_s) && ms > 1000 * sqrt(round_s[i] * round_s[i + 1]))
        i++;
    return llround(1000 * round_s[i]);
}

int64_t cadence_epoch_ms(const Recording *recording)
{
    if (recording->clock == CLOCK_EPOCHS)
        return UNTIMED_EPOCH_MS;
    double *gaps = memory_new(recording->series_count, sizeof *gaps);
    size_t count = 0, most = 1, steady = 0;
    for (const Series *series = recording->series; series < recording_end(recording); series++) {
        most = series->count > most ? series->count : most;
        if (series->count > 1) {
            gaps[count] = (double)gap_at(series, 0.3);
            steady += gap_at(series, 0.05) == gap_at(series, 0.6);
            count++;
        }
    }
    double usual = count ? quantile_of(gaps, count, 0.5) : MINUTE_MS;
    free(gaps);
    double least =
        (double)(recording->last - recording->first) / (double)(EPOCHS_FOR_A_READING * most + 100000);
    bool exact = 2 * steady > count && usual >= fmax(least, MIN_EPOCH_MS) && usual <= DAY_MS;
    return exact ? (int64_t)usual : round_duration(fmax(usual, least));
}

int64_t cadence_max_age_ms(const Recording *recording, const Series *series, int64_t epoch_ms)
{
    int64_t gap = gap_at(series, 0.9);
    if (recording->clock == CLOCK_EPOCHS)
        return earlier(later(UNTIMED_AGE_EPOCHS, 3 * gap), MAX_DURATION_MS / epoch_ms) * epoch_ms;
    int64_t least = later(recording->on_change ? DAY_MS : DEFAULT_MAX_AGE_MS, 3 * epoch_ms);
    return 3 * gap <= least ? least
                            : earlier((3 * gap + MINUTE_MS - 1) / MINUTE_MS * MINUTE_MS, MAX_DURATION_MS);
}

int64_t cadence_hold_ms(const Recording *recording, int64_t epoch_ms)
{
    if (recording->clock == CLOCK_DATES)
        return later(earlier(5 * MINUTE_MS, 60 * epoch_ms), 3 * epoch_ms);
    return UNTIMED_HOLD_EPOCHS * epoch_ms;
}
