#include "cli/recording/times.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "cli/recording/dictionary.h"
#include "cli/recording/number.h"
#include "cli/recording/vocabulary.h"
#include "common/base/memory.h"

enum {
    TIME_BYTES = 128,
    SERIAL_OF_1970 = 25569,
    SERIAL_OF_2100 = 73051,
};

#define UNIX_2000_S 946684800.0
#define UNIX_2100_S 4102444800.0
#define LARGEST_COUNT 1e15

static bool cell_number(Cell cell, double *number)
{
    Cell unit;
    return (number_parse(cell, '.', number, &unit) || number_parse(cell, ',', number, &unit)) && !unit.length;
}

/* Seconds, or a thousandth, millionth or billionth of them. */
static double unix_seconds(double number)
{
    for (int i = 0; i < 3 && number >= UNIX_2100_S; i++)
        number /= 1000;
    return number;
}

static bool is_unix_time(double number)
{
    return unix_seconds(number) >= UNIX_2000_S && unix_seconds(number) < UNIX_2100_S;
}

static bool is_serial(double number)
{
    return number > SERIAL_OF_1970 && number < SERIAL_OF_2100;
}

static bool mostly(const Table *table, uint32_t count)
{
    return 2 * count > table->sample_count;
}

static bool mostly_such(const Table *table, uint32_t column, bool (*such)(double))
{
    uint32_t count = 0;
    double number;
    for (uint32_t r = 0; r < table->sample_count; r++)
        count += cell_number(table->sample[r].cells[column], &number) && such(number);
    return mostly(table, count);
}

/* The smallest step between the numbers of two rows in a row. */
static double smallest_step(const Table *table, uint32_t column)
{
    double step = INFINITY, before = NAN, number;
    for (uint32_t r = 0; r < table->sample_count; r++)
        if (cell_number(table->sample[r].cells[column], &number)) {
            step = number == before ? step : fmin(step, fabs(number - before));
            before = number;
        }
    return step;
}

static Meaning meaning_of(const Table *table, uint32_t column)
{
    return vocabulary_role(cell_of(table->columns[column].name));
}

static bool speaks_of_time(const Table *table, uint32_t column)
{
    const char *name = table->columns[column].name;
    return meaning_of(table, column).role == ROLE_TIME ||
           (column == 0 && (strcasestr(name, "time") || strcasestr(name, "date")));
}

static void add_column(Times *times, uint32_t column)
{
    times->columns[times->column_count++] = column;
}

/* A number such as 20240131 is a date only where one is expected. */
static bool holds_dates(const Table *table, uint32_t index)
{
    const Column *column = &table->columns[index];
    return mostly(table, column->dates) &&
           (!mostly(table, column->numbers) || index == 0 || speaks_of_time(table, index));
}

/* 10.05.00 or 1005 is a time of day only under such a name, and next to a date. */
static bool completes_date(const Table *table, uint32_t date)
{
    Times both = {.columns = {date, date + 1}, .column_count = 2};
    uint32_t count = 0;
    Stamp stamp;
    for (uint32_t r = 0; speaks_of_time(table, date + 1) && r < table->sample_count; r++)
        count += times_stamp(&both, &table->sample[r], &stamp);
    return mostly(table, count) && strlen(table->columns[date + 1].name) > 2;
}

/* Of several, such as the start of a query and the time of a reading, take the one that varies most. */
static bool find_dates(const Table *table, Times *times)
{
    uint32_t date = NOT_FOUND, clock = NOT_FOUND;
    for (uint32_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (date != NOT_FOUND && date + 1 == i && completes_date(table, date))
            clock = i;
        else if (holds_dates(table, i) &&
                 (date == NOT_FOUND || column->distinct > table->columns[date].distinct))
            date = i;
        if (clock == NOT_FOUND && mostly(table, column->clocks) && !mostly(table, column->dates))
            clock = i;
    }
    if (date != NOT_FOUND)
        add_column(times, date);
    if (clock != NOT_FOUND && (date == NOT_FOUND || !table->columns[date].clocks))
        add_column(times, clock);
    return times->column_count > 0;
}

/* Columns named year, month, day, hour and so on; or a date and then an hour. */
static void find_calendar(const Table *table, Times *times)
{
    bool has_date = times->column_count == 1 && !table->columns[times->columns[0]].clocks;
    if (times->column_count && !has_date)
        return;
    for (int rank = has_date ? 3 : 0, wanted = rank; rank == wanted && rank < MAX_TIME_COLUMNS; rank++)
        for (uint32_t i = 0; rank == wanted && i < table->column_count; i++)
            if (meaning_of(table, i).role == ROLE_CALENDAR && meaning_of(table, i).rank == rank) {
                add_column(times, i);
                wanted++;
            }
    if (!has_date && times->column_count < 3)
        times->column_count = 0;
}

static bool counts_rows(const Table *table, uint32_t index)
{
    const Column *column = &table->columns[index];
    return column->wholes == column->filled && 10 * column->distinct > 9 * table->sample_count &&
           table->column_count > 1 && smallest_step(table, index) == 1;
}

static int time_score(const Table *table, uint32_t index)
{
    const Column *column = &table->columns[index];
    Meaning meaning = meaning_of(table, index);
    bool numeric = mostly(table, column->numbers), unnamed = is_digit(column->name[0]);
    if (meaning.role == ROLE_COUNTER && meaning.rank == 0)
        return 6;
    if (numeric && mostly_such(table, index, is_unix_time) && column->distinct > 1 &&
        (index == 0 || unnamed || speaks_of_time(table, index)))
        return 5;
    /* A lone "t" is more often a temperature, unless it comes first. */
    if (speaks_of_time(table, index) && column->filled && (index == 0 || strlen(column->name) > 2))
        return 4;
    if (numeric && (meaning.role == ROLE_COUNTER || meaning.role == ROLE_CALENDAR) &&
        (index == 0 || counts_rows(table, index)))
        return 3;
    return index == 0 && numeric && counts_rows(table, index);
}

static void find_numbers(const Table *table, Times *times)
{
    int best = 0;
    for (uint32_t i = 0; i < table->column_count; i++) {
        int score = time_score(table, i);
        if (score > best) {
            best = score;
            times->columns[0] = i;
            times->column_count = 1;
        }
    }
}

static bool find_named(const Table *table, const char *list, Times *times, Error *error)
{
    return table_find_columns(table, "--time-column", list, times->columns, MAX_TIME_COLUMNS,
                              &times->column_count, error);
}

static double elapsed_unit_ms(const char *name)
{
    static const struct {
        const char *words;
        double ms;
    } units[] = {{"us|micros|microseconds", 0.001},
                 {"ms|millis|milliseconds", 1},
                 {"min|minute|minutes", MINUTE_MS},
                 {"h|hour|hours", HOUR_MS},
                 {"day|days", DAY_MS}};
    while (*name) {
        Cell word = word_take(&name);
        for (size_t i = 0; i < COUNT_OF(units); i++)
            if (cell_among(word, units[i].words) >= 0)
                return units[i].ms;
    }
    return SECOND_MS;
}

static TimeKind kind_of(const Table *table, const Times *times)
{
    if (times->column_count == 0)
        return TIME_ROWS;
    uint32_t index = times->columns[0];
    const Column *column = &table->columns[index];
    bool counts = meaning_of(table, index).role == ROLE_COUNTER, whole = column->wholes == column->numbers;
    if (times->column_count > 1 || (mostly(table, column->dates) && !counts))
        return TIME_DATE;
    if (!mostly(table, column->numbers))
        return mostly(table, column->clocks) && !column->dates ? TIME_OF_DAY : TIME_DATE;
    double step = smallest_step(table, index);
    if (mostly_such(table, index, is_unix_time) && !(counts && step == 1))
        return TIME_UNIX;
    /* No logger counts seconds from 45,000 in steps of less than a tenth that are no round number. */
    bool dated = strcasestr(column->name, "date") || (step < 0.1 && fabs(remainder(step, 0.001)) > 1e-7);
    if (mostly_such(table, index, is_serial) && dated)
        return TIME_SERIAL;
    bool timed = speaks_of_time(table, index) || meaning_of(table, index).role == ROLE_CALENDAR;
    return timed || !whole ? TIME_ELAPSED : TIME_EPOCHS;
}

static bool apply_format(const char *format, Times *times, Error *error)
{
    static const TimeKind kinds[] = {TIME_DATE,   TIME_DATE,    TIME_DATE,  TIME_UNIX,
                                     TIME_SERIAL, TIME_ELAPSED, TIME_EPOCHS};
    int known = cell_among(cell_of(format), "ymd|dmy|mdy|unix|excel|seconds|epochs");
    if (known < 0 && !strchr(format, '%'))
        return error_set(error, ERROR_INPUT, "--date-format: expected %s", DATE_FORMATS);
    if (times->column_count == 0)
        add_column(times, 0);
    times->kind = known < 0 ? TIME_PATTERN : kinds[known];
    times->pattern = format;
    times->unit_ms = SECOND_MS;
    times->order = times->kind == TIME_DATE ? (DateOrder)known : ORDER_COUNT;
    return true;
}

static void find_zone(const Table *table, const ReadOptions *options, Times *times)
{
    times->has_zone = times->kind == TIME_UNIX;
    for (uint32_t i = 0; i < times->column_count; i++)
        times->has_zone |= zone_find(table->columns[times->columns[i]].name, &times->zone_ms);
    if (options->has_zone) {
        times->has_zone = true;
        times->zone_ms = options->zone_ms;
    }
}

bool times_find(const Table *table, const ReadOptions *options, Times *times, Error *error)
{
    *times = (Times){.order = ORDER_COUNT};
    if (options->time_columns) {
        if (!find_named(table, options->time_columns, times, error))
            return false;
    } else {
        find_dates(table, times);
        find_calendar(table, times);
        if (times->column_count == 0)
            find_numbers(table, times);
    }
    times->kind = kind_of(table, times);
    times->unit_ms = elapsed_unit_ms(table->columns[times->columns[0]].name);
    if (options->date_format && !apply_format(options->date_format, times, error))
        return false;
    find_zone(table, options, times);
    return true;
}

Clock times_clock(const Times *times)
{
    return times->kind <= TIME_EPOCHS   ? CLOCK_EPOCHS
           : times->kind <= TIME_OF_DAY ? CLOCK_ELAPSED
                                        : CLOCK_DATES;
}

bool times_use_column(const Times *times, uint32_t column)
{
    for (uint32_t i = 0; i < times->column_count; i++)
        if (times->columns[i] == column)
            return true;
    return false;
}

bool times_stamp(const Times *times, const Row *row, Stamp *stamp)
{
    char buffer[TIME_BYTES];
    Cell text = times->column_count == 1
                    ? row->cells[times->columns[0]]
                    : row_join(row, times->columns, times->column_count, ' ', buffer, sizeof buffer);
    return stamp_scan(text, stamp) && stamp->part_count == 3;
}

static bool read_pattern(const Times *times, const Row *row, int64_t *time)
{
    char buffer[TIME_BYTES];
    row_join(row, times->columns, times->column_count, ' ', buffer, sizeof buffer);
    struct tm fields = {.tm_year = 70, .tm_mday = 1, .tm_gmtoff = times->zone_ms / SECOND_MS};
    const char *rest = strptime(buffer, times->pattern, &fields);
    if (!rest)
        return false;
    char *end = (char *)rest;
    double fraction = *rest == '.' ? strtod(rest, &end) : 0;
    int day = fields.tm_mday;
    int64_t zone_s = fields.tm_gmtoff, seconds = timegm(&fields) - zone_s;
    *time = seconds * SECOND_MS + (fraction < 1 ? llround(1000 * fraction) : 0);
    return *end == '\0' && fields.tm_mday == day && *time >= 0 && seconds < (int64_t)UNIX_2100_S;
}

static bool read_number(const Times *times, Cell cell, int64_t *time)
{
    double number;
    if (!cell_number(cell, &number))
        return false;
    if (times->kind == TIME_UNIX)
        number = unix_seconds(number) < UNIX_2100_S ? unix_seconds(number) * 1000 : -1;
    else if (times->kind == TIME_SERIAL)
        number =
            is_serial(number) ? 1000 * round((number - SERIAL_OF_1970) * 86400) - (double)times->zone_ms : -1;
    else if (times->kind == TIME_ELAPSED)
        number *= times->unit_ms;
    if (number < 0 || number > LARGEST_COUNT)
        return false;
    *time = (int64_t)(number + 0.5);
    return times->kind != TIME_EPOCHS || (double)*time == number;
}

bool times_read(const Times *times, const Row *row, int64_t *time)
{
    Stamp stamp;
    switch (times->kind) {
    case TIME_DATE:
        if (!times_stamp(times, row, &stamp) ||
            !stamp_local_ms(&stamp, stamp.digits[0] == 4 ? ORDER_YMD : times->order, time))
            return false;
        *time -= stamp.has_zone ? stamp.zone_ms : times->zone_ms;
        return *time >= 0;
    case TIME_OF_DAY:
        return stamp_scan(row->cells[times->columns[0]], &stamp) && stamp.part_count == 0 &&
               stamp_local_ms(&stamp, ORDER_YMD, time);
    case TIME_PATTERN:
        return read_pattern(times, row, time);
    default:
        return read_number(times, row->cells[times->columns[0]], time);
    }
}
