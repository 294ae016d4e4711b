/* Which columns of a table hold the time, and how it is spelled. */
#pragma once

#include "cli/recording/recording.h"
#include "cli/recording/stamp.h"

enum {
    MAX_TIME_COLUMNS = 6,
};

#define DATE_FORMATS "dmy, mdy, ymd, unix, excel, seconds, epochs, or a pattern such as '%d.%m.%Y %H:%M'"

typedef enum {
    TIME_ROWS, /* no column: each row is an epoch */
    TIME_EPOCHS,
    TIME_ELAPSED,
    TIME_OF_DAY,
    TIME_DATE,
    TIME_PATTERN,
    TIME_UNIX,
    TIME_SERIAL, /* a spreadsheet's days since 1899 */
} TimeKind;

typedef struct {
    TimeKind kind;
    uint32_t columns[MAX_TIME_COLUMNS], column_count; /* read as one text */
    double unit_ms;                                   /* of TIME_ELAPSED */
    const char *pattern;
    DateOrder order; /* ORDER_COUNT until it is settled */
    bool has_zone;
    int64_t zone_ms; /* of times that name none */
} Times;

bool times_find(const Table *table, const ReadOptions *options, Times *times, Error *error);

Clock times_clock(const Times *times);
bool times_use_column(const Times *times, uint32_t column);

/* False if the row has no date. Only for TIME_DATE. */
bool times_stamp(const Times *times, const Row *row, Stamp *stamp);

/* In the unit of its clock. Not for TIME_ROWS. */
bool times_read(const Times *times, const Row *row, int64_t *time);
