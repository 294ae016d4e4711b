/* From series as they were collected to series that can be played. */
#pragma once

#include "cli/recording/recording.h"

/* Sorts by time, keeps the last of equal times, joins spellings of one name, and drops empty series. */
void tidy_series(Recording *recording);

/* So that the order of a long table's rows changes nothing. */
void tidy_order_by_name(Recording *recording);

/* Drops readings that are dated far from the rest or outside --from and --to, and sets `first` and `last`. */
bool tidy_span(Recording *recording, const ReadOptions *options, Error *error);

/* Drops the series that have no sample left. */
void tidy_drop_empty(Recording *recording);

/* How many samples come before `time`. */
size_t series_count_before(const Series *series, int64_t time);

/* The value that has this share of them below it. Sorts them. */
double quantile_of(double *values, size_t count, double share);
