/* Stored timelines for the API: exact, or shrunk to strips for drawing. Each gives NULL on failure. */
#pragma once

#include "coordinator/desk/desk.h"

enum {
    MAX_STRIP_CELLS = 1000,
    MAX_STRIPS = 512,
    MAX_TIMELINE_RUNS = 20000, /* in one answer */
};

typedef struct {
    int64_t first_ms, last_ms;
} Span;

/* Every timeline that concerns the sensor. */
json_t *timelines_json(Desk *desk, const char *sensor, Span span, Error *error);

/* `subjects` is a list of numbers with commas. A strip has a letter for each cell, for its most urgent state:
 * `a` for the first State and so on, as a capital if the whole cell is confirmed; `-` before any record. */
json_t *strips_json(Desk *desk, const char *subjects, Span span, int64_t cells, Error *error);
