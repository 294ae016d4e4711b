#include "cli/recording/collect.h"

#include <inttypes.h>
#include <math.h>

#include "cli/recording/limits.h"
#include "cli/recording/progress.h"
#include "cli/recording/vocabulary.h"
#include "common/base/memory.h"

/* The state of one pass over a table. */
typedef struct {
    Collector *collector;
    const Layout *layout;
    Dictionary keys;  /* of a long table: its sensor and quantity cells as they are written */
    uint32_t *series; /* for each key, or just once, the series of each value column */
    uint64_t rows, timed_rows;
    int64_t time, days_ms;
} Pass;

static void skip(const Pass *pass, SkipKind kind, const Row *row, Cell cell)
{
    Skipped *skipped = &pass->collector->recording->skipped[kind];
    if (skipped->count++)
        return;
    char *text = cell_printable(cell);
    skipped->first = memory_format(*text ? "%s:%" PRIu64 ": '%s'" : "%s:%" PRIu64 "%s",
                                   basename(pass->layout->table->name), row->line, text);
    free(text);
}

static char *quantity_of(const Pass *pass, const Row *row, uint32_t value)
{
    const Layout *layout = pass->layout;
    const char *asked = pass->collector->options->quantities;
    for (uint32_t i = 0; layout->picked_by_quantity && i < value; i++)
        list_take(&asked, ',');
    if (layout->picked_by_quantity)
        return cell_printable(list_take(&asked, ','));
    if (row && layout->quantity_column != NOT_FOUND)
        return cell_printable(row->cells[layout->quantity_column]);
    /* Files may spell their one column differently. */
    if (layout->shape == SHAPE_WIDE || layout->value_count == 1)
        return memory_copy_text("value");
    return cell_printable(vocabulary_stem(cell_of(layout->table->columns[layout->values[value]].name)));
}

static char *unit_of(const Layout *layout, const Row *row, const Column *column)
{
    Cell unit = layout->unit_column != NOT_FOUND && row ? row->cells[layout->unit_column]
                : column->unit                          ? cell_of(column->unit)
                                                        : vocabulary_unit_in(column->name);
    if (unit.length > 2 && (cell_take(&unit, "[") || cell_take(&unit, "(")))
        unit.length--;
    return unit.length ? cell_printable(unit) : NULL;
}

/* Finds or adds the series of each value column. `row` is NULL unless the table is long. */
static bool open_series(Pass *pass, uint32_t key, Cell sensor, const Row *row, Error *error)
{
    const Layout *layout = pass->layout;
    Recording *recording = pass->collector->recording;
    pass->series = memory_grow(pass->series, key, layout->value_count * sizeof *pass->series);
    for (uint32_t v = 0; v < layout->value_count; v++) {
        const Column *column = &layout->table->columns[layout->values[v]];
        Series series = {
            .sensor = cell_printable(layout->shape == SHAPE_WIDE ? cell_of(column->name) : sensor),
            .quantity = quantity_of(pass, row, v),
            .unit = unit_of(layout, row, column),
        };
        char *name = memory_format("%s\n%s", series.sensor, series.quantity);
        series.kind = vocabulary_quantity_in(column->name);
        series.kind = series.kind ? series.kind : vocabulary_quantity_in(name);
        uint32_t index = dictionary_add(&pass->collector->names, cell_of(name));
        free(name);
        pass->series[(size_t)key * layout->value_count + v] = index;
        if (index == recording->series_count)
            *APPEND(recording->series, recording->series_count) = series;
        else
            series_free(&series);
    }
    return (recording->series_count <= MAX_SERIES && key < 2 * MAX_SERIES) ||
           error_set(error, ERROR_INPUT,
                     "%s:%" PRIu64
                     ": more sensors than the limit of %d; see --sensor-column and --value-column",
                     layout->table->name, row ? row->line : layout->table->body_line, MAX_SERIES);
}

/* NOT_FOUND for a row without a name, and on failure. */
static uint32_t key_of(Pass *pass, const Row *row, Error *error)
{
    const Layout *layout = pass->layout;
    uint32_t columns[MAX_SENSOR_COLUMNS + 1], count = layout->sensor_column_count, known = pass->keys.count;
    memcpy(columns, layout->sensor_columns, sizeof layout->sensor_columns);
    columns[count] = layout->quantity_column;
    char buffer[2 * MAX_NAME_BYTES];
    Cell name = row_join(row, columns, count + (columns[count] != NOT_FOUND), '\n', buffer, sizeof buffer);
    if (name.length == 0) {
        skip(pass, SKIP_SENSOR, row, row->text);
        return NOT_FOUND;
    }
    uint32_t key = dictionary_add(&pass->keys, name);
    if (key < known)
        return key;
    return open_series(pass, key, row_join(row, columns, count, '/', buffer, sizeof buffer), row, error)
               ? key
               : NOT_FOUND;
}

static void add_sample(Series *series, int64_t time, double value)
{
    if ((series->count & (series->count - 1)) == 0)
        series->samples = memory_resize(series->samples, 2 * series->count, sizeof(Sample));
    series->samples[series->count++] = (Sample){time, value};
}

static void take_values(const Pass *pass, const Row *row, uint32_t key)
{
    const Layout *layout = pass->layout;
    const uint32_t *indexes = &pass->series[(size_t)key * layout->value_count];
    for (uint32_t v = 0; v < layout->value_count; v++) {
        const Column *column = &layout->table->columns[layout->values[v]];
        Series *series = &pass->collector->recording->series[indexes[v]];
        Cell cell = row->cells[layout->values[v]];
        double value;
        if (column_number(column, cell, &value)) {
            add_sample(series, pass->time, value);
        } else if (cell_is_missing(cell)) {
            if (column->filled)
                skip(pass, SKIP_MISSING, row, cell);
        } else if (cell_among(cell, "unavailable|unknown|offline") >= 0) {
            skip(pass, SKIP_MISSING, row, cell);
            add_sample(series, pass->time, NAN);
        } else {
            skip(pass, SKIP_NOT_A_NUMBER, row, cell);
        }
    }
}

static bool read_time(Pass *pass, const Row *row)
{
    const Times *times = &pass->layout->times;
    int64_t time = (int64_t)pass->rows - 1;
    if (times->kind != TIME_ROWS && !times_read(times, row, &time))
        return false;
    /* Without dates, a step back of more than half a day is midnight. */
    if (times->kind == TIME_OF_DAY && pass->layout->shape != SHAPE_LONG &&
        time + pass->days_ms < pass->time - DAY_MS / 2)
        pass->days_ms += DAY_MS;
    pass->time = time + pass->days_ms;
    pass->timed_rows++;
    return true;
}

/* Files that were joined have a header each, which is harmless only if it is the same. */
static bool skip_untimed(const Pass *pass, const Row *row, Error *error)
{
    const Table *table = pass->layout->table;
    const Times *times = &pass->layout->times;
    Cell name = cell_of(table->columns[times->columns[0]].name);
    bool is_header = false, same = row->filled <= table->column_count;
    for (uint32_t i = 0; table->header_line && times->column_count && i < row->filled; i++) {
        Cell cell = row->cells[i];
        cell_take(&cell, "\xef\xbb\xbf");
        is_header |= cell_equal(cell, name);
        same = same && (cell.length == 0 || cell_equal(cell, cell_of(table->columns[i].name)));
    }
    if (is_header && !same)
        return error_set(error, ERROR_INPUT,
                         "%s:%" PRIu64
                         ": a second header with other columns; give each table as its own file",
                         table->name, row->line);
    if (is_header)
        skip(pass, SKIP_HEADER, row, cell_of(""));
    else if (table_row_is_whole(table, row))
        skip(pass, SKIP_TIME, row, row->cells[times->columns[0]]);
    else
        skip(pass, row->bad_quote ? SKIP_QUOTE : SKIP_CELL_COUNT, row, cell_of(""));
    return true;
}

static bool take_row(Pass *pass, const Row *row, Error *error)
{
    pass->rows++;
    if (!table_row_is_whole(pass->layout->table, row) || !read_time(pass, row))
        return skip_untimed(pass, row, error);
    uint32_t key = pass->layout->shape == SHAPE_LONG ? key_of(pass, row, error) : 0;
    if (key != NOT_FOUND)
        take_values(pass, row, key);
    return error->kind == ERROR_NONE;
}

static bool check_times(const Pass *pass, Error *error)
{
    const Skipped *untimed = &pass->collector->recording->skipped[SKIP_TIME];
    if (2 * pass->timed_rows >= pass->rows || !untimed->count)
        return true;
    return error_set(error, ERROR_INPUT,
                     "%s is not a time, nor are most others in the column '%s'. Give --time-column, or "
                     "--date-format with %s",
                     untimed->first, pass->layout->table->columns[pass->layout->times.columns[0]].name,
                     DATE_FORMATS);
}

bool collect_rows(Collector *collector, const Layout *layout, Error *error)
{
    const Table *table = layout->table;
    Pass pass = {.collector = collector, .layout = layout};
    error->kind = ERROR_NONE;
    bool good = layout->shape == SHAPE_LONG ||
                open_series(&pass, 0, cell_of(layout->sensor ? layout->sensor : ""), NULL, error);
    Progress progress = progress_start("Reading", (int64_t)table->body.length);
    Rows rows;
    table_rows(table, &rows);
    for (const Row *row; good && (row = rows_next(&rows));) {
        good = take_row(&pass, row, error);
        progress_show(&progress, rows.at - table->body.text);
    }
    rows_close(&rows);
    progress_end(&progress);
    collector->recording->row_count += pass.rows;
    dictionary_free(&pass.keys);
    free(pass.series);
    return good && check_times(&pass, error);
}
