/* Readings from one or many exports, as a series in order of time for each sensor and quantity. */
#pragma once

#include "cli/recording/table.h"
#include "common/config/scalar.h"

typedef enum {
    SHAPE_ANY,
    SHAPE_WIDE,  /* a column for each sensor */
    SHAPE_LONG,  /* a column names the sensor */
    SHAPE_FILES, /* a file for each sensor */
} Shape;

/* Zeroed: find everything out from the files. Lists have commas between their items. */
typedef struct {
    TableOptions table;
    Shape shape;
    const char *time_columns, *sensor_columns, *quantity_column, *value_columns;
    const char *date_format;
    bool has_zone;
    int64_t zone_ms;        /* of times that name none */
    const char *sensors;    /* names or patterns to keep */
    const char *quantities; /* names of columns, or what a quantity column or the sensors' names hold */
    bool quantity_is_hint;  /* if the files have nothing of that name, take their readings anyway */
    const char *from, *to;
} ReadOptions;

typedef enum {
    CLOCK_DATES,   /* milliseconds of UTC */
    CLOCK_ELAPSED, /* milliseconds since some start */
    CLOCK_EPOCHS,  /* the file's own epoch numbers */
} Clock;

typedef struct {
    int64_t time;
    double value; /* NaN: the export says that the sensor is unavailable */
} Sample;

typedef struct {
    char *sensor, *quantity;
    char *unit;       /* may be NULL */
    const char *kind; /* such as "temperature", if a name says so; else NULL */
    Sample *samples;
    size_t count;
} Series;

/* The first kinds cost a row, and the others one value. */
typedef enum {
    SKIP_CELL_COUNT,
    SKIP_QUOTE,
    SKIP_HEADER,
    SKIP_TIME,
    SKIP_SENSOR,
    SKIP_MISSING,
    SKIP_NOT_A_NUMBER,
    SKIP_SAME_TIME,
    SKIP_STRAY_TIME,
    SKIP_KIND_COUNT,
} SkipKind;

typedef struct {
    uint64_t count;
    char *first; /* such as "a.csv:17: 'ERR'"; may be NULL */
} Skipped;

/* Every text in it is printable. */
typedef struct {
    Series *series; /* none is empty */
    uint32_t series_count;
    char **quantities;
    uint32_t quantity_count;
    Clock clock;
    int64_t first, last;
    bool has_zone;   /* otherwise times are as written */
    int64_t zone_ms; /* to show times in */
    bool on_change;  /* a sensor has a row only when its value changes */
    uint32_t file_count;
    uint64_t row_count;
    Skipped skipped[SKIP_KIND_COUNT];
    char **notes; /* what was made of the files, for the operator */
    uint32_t note_count;
} Recording;

/* `paths` ends with NULL. NULL on failure. */
Recording *recording_read(char *const *paths, const ReadOptions *options, Error *error);
Recording *recording_from_memory(const void *bytes, size_t size, const ReadOptions *options, Error *error);
void recording_free(Recording *recording);

static inline Series *recording_end(const Recording *recording)
{
    return recording->series + recording->series_count;
}

void series_free(Series *series);

/* Adds a note, unless it is there already. */
void recording_note(Recording *recording, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "2024-03-12 23:50", "1h30m" or "epoch 17". */
ScalarText recording_time_text(const Recording *recording, int64_t time);

/* One word for scripts, and for people the words that follow "row" or "value". */
const char *skip_kind_name(SkipKind kind);
const char *skip_kind_text(SkipKind kind);
