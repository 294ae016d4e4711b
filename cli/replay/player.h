/* Gives a fleet's inputs the readings of a recording, epoch by epoch. A row is an epoch, counted from 0. */
#pragma once

#include "cli/recording/recording.h"
#include "common/fleet/fleet.h"
#include "daemon/sources/probe.h"

#define MAX_REPLAY_EPOCHS INT64_C(100000000)

typedef struct {
    const Series *series; /* NULL if the recording has nothing for this input */
    Probe probe;
    size_t next;
} Feed;

typedef struct {
    const Recording *recording;
    const Fleet *fleet;
    Feed *feeds;               /* for each input */
    int64_t tick_ms, shift_ms; /* a time of the recording, times the one and plus the other, is UTC */
    Epoch first_epoch;
    int64_t epoch_count;
} Player;

/* `series` has an entry for each of the fleet's inputs. */
bool player_init(Player *player, const Recording *recording, const Fleet *fleet, const Series *const *series,
                 Error *error);
void player_free(Player *player);

/* Quick, for rows in order. */
Reading player_next(Player *player, uint32_t input, int64_t row);
void player_rewind(Player *player);

/* The same for any row. */
Reading player_peek(const Player *player, uint32_t input, int64_t row);

/* A member's vector as its node has it. False if it has no vote. */
bool player_vector(const Player *player, const FleetMonitor *monitor, uint32_t member, int64_t row,
                   double *vector);

/* How many rows to look at for an estimate about a monitor, and which is number `index` of those. */
int64_t player_sample_count(const Player *player, const FleetMonitor *monitor);
int64_t player_sample_row(const Player *player, int64_t index, int64_t count);

/* One quantity in those rows, member after member; NaN where it is not valid. The caller frees them. */
double *player_sample_values(const Player *player, const FleetMonitor *monitor, uint32_t quantity);

/* The file's own number for a file without times, and otherwise the row. */
int64_t player_epoch_number(const Player *player, Epoch epoch);

/* A time of UTC, and a length of time, in the recording's terms. */
ScalarText player_time_text(const Player *player, int64_t time_ms);
ScalarText player_span_text(const Player *player, int64_t span_ms);

/* ISO 8601 for a recording with dates; with a zone only if the recording has one. */
ScalarText player_time_stamp(const Player *player, int64_t time_ms);
