#include "cli/recording/key_columns.h"

#include "cli/recording/dictionary.h"
#include "cli/recording/vocabulary.h"
#include "common/base/memory.h"

enum {
    KEY_BYTES = 1024,
};

bool layout_is_key(const Layout *layout, uint32_t column)
{
    bool is_key = times_use_column(&layout->times, column) || column == layout->quantity_column ||
                  column == layout->unit_column;
    for (uint32_t i = 0; i < layout->sensor_column_count; i++)
        is_key |= layout->sensor_columns[i] == column;
    return is_key;
}

static bool holds_text(const Column *column)
{
    return 2 * column->numbers <= column->filled && 2 * column->clocks <= column->filled &&
           2 * column->dates <= column->filled;
}

static bool could_be_key(const Layout *layout, uint32_t index)
{
    const Column *column = &layout->table->columns[index];
    return !layout_is_key(layout, index) && 4 * column->filled > 3 * layout->table->sample_count &&
           (holds_text(column) || 10 * column->wholes > 9 * column->numbers);
}

/* Rows of the sample that have the same time, sensor and `extra` column as an earlier one. */
static uint32_t count_repeats(const Layout *layout, uint32_t extra)
{
    uint32_t columns[MAX_TIME_COLUMNS + MAX_SENSOR_COLUMNS + 1], count = layout->times.column_count;
    memcpy(columns, layout->times.columns, count * sizeof *columns);
    for (uint32_t i = 0; i < layout->sensor_column_count; i++)
        columns[count++] = layout->sensor_columns[i];
    if (extra != NOT_FOUND)
        columns[count++] = extra;
    Dictionary seen = {0};
    uint32_t rows = 0;
    for (uint32_t r = 0; r < layout->table->sample_count; r++) {
        char buffer[KEY_BYTES];
        Cell key = row_join(&layout->table->sample[r], columns, count, '\n', buffer, sizeof buffer);
        if (key.length) {
            dictionary_add(&seen, key);
            rows++;
        }
    }
    rows -= seen.count;
    dictionary_free(&seen);
    return rows;
}

static bool separates_repeats(const Layout *layout, uint32_t column)
{
    uint32_t repeats = count_repeats(layout, NOT_FOUND);
    return 10 * repeats > layout->table->sample_count && 4 * count_repeats(layout, column) < repeats;
}

/* One sensor's rows after another's: time turns around only where the column changes. */
static bool separates_runs(const Layout *layout, uint32_t column)
{
    const Table *table = layout->table;
    uint32_t changes = 0, steps[2][2] = {{0}}; /* by whether it changes, and whether time goes back */
    for (uint32_t r = 1; r < table->sample_count; r++) {
        const Row *before = &table->sample[r - 1], *row = &table->sample[r];
        bool changed = !cell_equal(before->cells[column], row->cells[column]);
        int64_t then, now;
        changes += changed;
        if (times_read(&layout->times, before, &then) && times_read(&layout->times, row, &now) && now != then)
            steps[changed][now < then]++;
    }
    bool backward = steps[0][1] > steps[0][0];
    return changes < 2 * table->columns[column].distinct && 4 * changes < table->sample_count &&
           4 * steps[1][!backward] >= changes && steps[1][!backward] > steps[0][!backward];
}

static uint32_t count_numeric(const Layout *layout)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < layout->table->column_count; i++)
        count += !layout_is_key(layout, i) && layout->table->columns[i].numbers > 0;
    return count;
}

static bool has_value_column(const Table *table)
{
    for (uint32_t i = 0; i < table->column_count; i++)
        if (vocabulary_role(cell_of(table->columns[i].name)).role == ROLE_VALUE)
            return true;
    return false;
}

/* Whole numbers under "room" or "probe" are more likely readings, unless they act like names. */
static bool holds_names(const Layout *layout, uint32_t index)
{
    const Column *column = &layout->table->columns[index];
    if (holds_text(column))
        return column->distinct < column->filled || count_numeric(layout) == 1;
    if (separates_repeats(layout, index) || separates_runs(layout, index))
        return true;
    return 2 * column->distinct <= column->filled &&
           (strcasestr(column->name, "id")
                ? layout->times.kind != TIME_EPOCHS || layout->table->column_count == 3
                : count_numeric(layout) == 2 && has_value_column(layout->table));
}

/* One that varies comes before one with a more telling name. */
static uint32_t find_by_name(const Layout *layout, Role role)
{
    const Table *table = layout->table;
    uint32_t found = NOT_FOUND;
    int best = INT32_MAX;
    for (uint32_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        Meaning meaning = vocabulary_role(cell_of(column->name));
        if (meaning.role != role || !could_be_key(layout, i))
            continue;
        int rank = meaning.rank + 1000 * (column->distinct == 1);
        if (rank < best && holds_names(layout, i)) {
            best = rank;
            found = i;
        }
    }
    return found;
}

static uint32_t find_by_content(const Layout *layout, bool numbers_too)
{
    const Table *table = layout->table;
    uint32_t found = NOT_FOUND;
    for (uint32_t i = 0; layout->times.kind != TIME_ROWS && i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (!could_be_key(layout, i) || column->distinct < 2 || column->distinct == column->filled ||
            !(holds_text(column) || (numbers_too && count_numeric(layout) > 1)))
            continue;
        bool better = found == NOT_FOUND || (holds_text(column) && !holds_text(&table->columns[found]));
        if (better &&
            (separates_repeats(layout, i) || (!layout->sensor_column_count && separates_runs(layout, i))))
            found = i;
    }
    return found;
}

/* Sensors that report at their own times, all through one column of values. */
static uint32_t find_only_text(const Layout *layout)
{
    const Table *table = layout->table;
    for (uint32_t i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (could_be_key(layout, i) && holds_text(column) && column->distinct > 1 &&
            2 * column->distinct <= column->filled)
            return i;
    }
    return NOT_FOUND;
}

static uint32_t find_sensor_column(const Layout *layout, Shape shape)
{
    const Table *table = layout->table;
    uint32_t named = find_by_name(layout, ROLE_SENSOR);
    if (named != NOT_FOUND && table->columns[named].distinct > 1)
        return named;
    uint32_t found = find_by_content(layout, !table->has_names || table->column_count == 3);
    if (found != NOT_FOUND && (named == NOT_FOUND || found != find_by_name(layout, ROLE_QUANTITY)))
        return found;
    if (named == NOT_FOUND && (shape == SHAPE_LONG || table->column_count == layout->times.column_count + 2))
        return find_only_text(layout);
    return named;
}

static uint32_t find_quantity_column(const Layout *layout)
{
    uint32_t named = find_by_name(layout, ROLE_QUANTITY);
    if (named != NOT_FOUND && layout->table->columns[named].distinct > 1 &&
        (count_numeric(layout) == 1 || separates_repeats(layout, named)))
        return named;
    return find_by_content(layout, false);
}

bool key_columns_find(Layout *layout, const ReadOptions *options, Error *error)
{
    const Table *table = layout->table;
    uint32_t count;
    layout->quantity_column = layout->unit_column = NOT_FOUND;
    if (options->shape == SHAPE_WIDE || options->shape == SHAPE_FILES)
        return true;
    if (options->quantity_column && !table_find_columns(table, "--quantity-column", options->quantity_column,
                                                        &layout->quantity_column, 1, &count, error))
        return false;
    layout->unit_column = find_by_name(layout, ROLE_UNIT);
    if (options->sensor_columns) {
        if (!table_find_columns(table, "--sensor-column", options->sensor_columns, layout->sensor_columns,
                                MAX_SENSOR_COLUMNS, &layout->sensor_column_count, error))
            return false;
    } else {
        layout->sensor_columns[0] = find_sensor_column(layout, options->shape);
        layout->sensor_column_count = layout->sensor_columns[0] != NOT_FOUND;
    }
    if (layout->sensor_column_count == 0)
        return (options->shape != SHAPE_LONG && !options->quantity_column) ||
               error_set(error, ERROR_INPUT, "%s: no column names the sensor; give --sensor-column",
                         table->name);
    if (!options->quantity_column)
        layout->quantity_column = find_quantity_column(layout);
    return true;
}
