#include "cli/replay/player.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "cli/recording/tidy.h"
#include "common/base/memory.h"
#include "daemon/monitor/history.h"

/* Readings without dates start on 1 January 2026, so that epochs take as many bytes as in a real fleet. */
#define UNDATED_START_MS INT64_C(1767225600000)

enum {
    MOST_SAMPLE_ROWS = 1000,
    FEWEST_SAMPLE_ROWS = 20,
    SAMPLE_READINGS = 100000,
};

static int64_t utc_ms(const Player *player, int64_t time)
{
    int64_t start = player->recording->clock == CLOCK_EPOCHS ? player->recording->first : 0;
    return (time - start) * player->tick_ms + player->shift_ms;
}

static int64_t recording_time(const Player *player, int64_t time_ms)
{
    int64_t start = player->recording->clock == CLOCK_EPOCHS ? player->recording->first : 0;
    return (time_ms - player->shift_ms) / player->tick_ms + start;
}

bool player_init(Player *player, const Recording *recording, const Fleet *fleet, const Series *const *series,
                 Error *error)
{
    int64_t epoch_ms = fleet->epoch_ms;
    bool dated = recording->clock == CLOCK_DATES && recording->first >= 365 * DAY_MS;
    *player = (Player){
        .recording = recording,
        .fleet = fleet,
        .tick_ms = recording->clock == CLOCK_EPOCHS ? epoch_ms : 1,
        .shift_ms = dated ? 0 : UNDATED_START_MS / epoch_ms * epoch_ms,
    };
    int64_t ticks = epoch_ms / player->tick_ms;
    player->epoch_count = recording->last / ticks - recording->first / ticks + 1;
    if (player->epoch_count > MAX_REPLAY_EPOCHS)
        return error_set(error, ERROR_INPUT,
                         "the readings span %" PRId64 " epochs, and the limit is %" PRId64
                         "; give a longer --epoch, or --from and --to",
                         player->epoch_count, MAX_REPLAY_EPOCHS);
    player->first_epoch = utc_ms(player, recording->first) / epoch_ms;
    player->feeds = memory_new(fleet->input_count, sizeof *player->feeds);
    for (uint32_t i = 0; i < fleet->input_count; i++)
        player->feeds[i].series = series[i];
    player_rewind(player);
    return true;
}

void player_free(Player *player)
{
    free(player->feeds);
}

void player_rewind(Player *player)
{
    for (uint32_t i = 0; i < player->fleet->input_count; i++)
        player->feeds[i] =
            (Feed){player->feeds[i].series, probe_start(&player->fleet->inputs[i].settings), 0};
}

/* An epoch has the last reading that was taken before its end. */
static Reading feed_read(const Player *player, Feed *feed, int64_t row)
{
    int64_t start_ms = (player->first_epoch + row) * player->fleet->epoch_ms, now_ms = start_ms;
    for (; feed->series && feed->next < feed->series->count; feed->next++) {
        Sample sample = feed->series->samples[feed->next];
        int64_t time_ms = utc_ms(player, sample.time);
        if (time_ms >= start_ms + player->fleet->epoch_ms)
            break;
        if (isnan(sample.value))
            probe_put_failure(&feed->probe, time_ms, REASON_TOO_OLD);
        else
            probe_put(&feed->probe, time_ms, sample.value);
        now_ms = later(now_ms, time_ms);
    }
    return probe_read(&feed->probe, now_ms);
}

Reading player_next(Player *player, uint32_t input, int64_t row)
{
    return feed_read(player, &player->feeds[input], row);
}

Reading player_peek(const Player *player, uint32_t input, int64_t row)
{
    const InputSettings *settings = &player->fleet->inputs[input].settings;
    const Series *series = player->feeds[input].series;
    Feed feed = {series, probe_start(settings), 0};
    int64_t end = recording_time(player, (player->first_epoch + row + 1) * player->fleet->epoch_ms);
    size_t count = series ? series_count_before(series, end) : 0;
    if (count) {
        /* Whether a reading is stuck or a power-on value depends on those before it. */
        int64_t memory_ms = settings->stuck_after_ms + (settings->ds18b20 ? HOUR_MS : 0);
        feed.next =
            memory_ms
                ? series_count_before(series, series->samples[count - 1].time - memory_ms / player->tick_ms)
                : count;
        feed.next -= feed.next > 0;
    }
    return feed_read(player, &feed, row);
}

bool player_vector(const Player *player, const FleetMonitor *monitor, uint32_t member, int64_t row,
                   double *vector)
{
    Geometry geometry = geometry_of(monitor);
    History history;
    /* From a window earlier, for the last valid reading that stands in for an invalid one. */
    int64_t first = later(0, row + 2 - 2 * (int64_t)monitor->window);
    history_init(&history, monitor, first, monitor->window);
    for (int64_t at = first; at <= row; at++) {
        Reading readings[MAX_QUANTITIES];
        for (uint32_t q = 0; q < monitor->quantity_count; q++)
            readings[q] = player_peek(player, monitor->members[member].inputs[q], at);
        history_append(&history, &geometry, readings);
    }
    const double *held = history_vector(&history, &geometry, row);
    if (held)
        memcpy(vector, held, geometry.dimensions * sizeof *vector);
    history_free(&history);
    return held != NULL;
}

int64_t player_sample_count(const Player *player, const FleetMonitor *monitor)
{
    int64_t readings = (int64_t)monitor->member_count * monitor->window * monitor->quantity_count;
    return earlier(player->epoch_count,
                   later(FEWEST_SAMPLE_ROWS, earlier(MOST_SAMPLE_ROWS, SAMPLE_READINGS / readings)));
}

int64_t player_sample_row(const Player *player, int64_t index, int64_t count)
{
    /* Even steps could fall on the same time of every day. */
    double place = (double)index + (count < player->epoch_count ? fmod((double)index * 0.618034, 1) : 0.5);
    return (int64_t)(place * (double)player->epoch_count / (double)count);
}

double *player_sample_values(const Player *player, const FleetMonitor *monitor, uint32_t quantity)
{
    int64_t rows = player_sample_count(player, monitor);
    double *values = memory_new((size_t)rows * monitor->member_count, sizeof *values), *next = values;
    for (uint32_t m = 0; m < monitor->member_count; m++)
        for (int64_t i = 0; i < rows; i++) {
            Reading reading =
                player_peek(player, monitor->members[m].inputs[quantity], player_sample_row(player, i, rows));
            *next++ = reading.reason ? NAN : reading.value;
        }
    return values;
}

int64_t player_epoch_number(const Player *player, Epoch epoch)
{
    return epoch - player->first_epoch +
           (player->recording->clock == CLOCK_EPOCHS ? player->recording->first : 0);
}

ScalarText player_time_text(const Player *player, int64_t time_ms)
{
    return recording_time_text(player->recording, recording_time(player, time_ms));
}

ScalarText player_span_text(const Player *player, int64_t span_ms)
{
    if (player->recording->clock != CLOCK_EPOCHS) {
        int64_t step_ms = span_ms >= DAY_MS ? HOUR_MS : span_ms >= HOUR_MS ? MINUTE_MS : 1;
        return scalar_format_duration((span_ms + step_ms / 2) / step_ms * step_ms);
    }
    ScalarText text;
    int64_t epochs = span_ms / player->tick_ms;
    snprintf(text.text, sizeof text.text, "%" PRId64 " epoch%s", epochs, epochs == 1 ? "" : "s");
    return text;
}

ScalarText player_time_stamp(const Player *player, int64_t time_ms)
{
    const Recording *recording = player->recording;
    int64_t time = recording_time(player, time_ms);
    time_t seconds = time / SECOND_MS;
    struct tm fields;
    ScalarText text;
    size_t length = strftime(text.text, sizeof text.text, "%FT%T", gmtime_r(&seconds, &fields));
    snprintf(text.text + length, sizeof text.text - length, time % SECOND_MS ? ".%03d%s" : "%.0d%s",
             (int)(time % SECOND_MS), recording->has_zone ? "Z" : "");
    return text;
}
