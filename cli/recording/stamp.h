/* Dates and times as exports spell them. Which number is the day is left to whoever sees the whole file. */
#pragma once

#include <stdint.h>

#include "cli/recording/cell.h"
#include "common/config/scalar.h"

typedef enum {
    ORDER_YMD,
    ORDER_DMY,
    ORDER_MDY,
    ORDER_COUNT,
} DateOrder;

typedef struct {
    int parts[3], digits[3]; /* of the date, as written; a month's name has no digits */
    int part_count;          /* 0 for a time of day alone, or 3 */
    bool has_clock, has_zone;
    int64_t clock_ms, zone_ms;
} Stamp;

/* True for a time of day, or for a date that exists in some order, with or without a time. */
bool stamp_scan(Cell cell, Stamp *stamp);

/* The time as written, without its zone, in milliseconds from 1970. False if there is no such date. */
bool stamp_local_ms(const Stamp *stamp, DateOrder order, int64_t *ms);

/* Reads "+02:00", "-5", "GMT+01:00", "Z" or "CEST" as the distance from UTC. */
bool zone_parse(Cell cell, int64_t *zone_ms);

/* Finds one in a column's name, as in "Date Time, GMT+01:00". */
bool zone_find(const char *name, int64_t *zone_ms);
