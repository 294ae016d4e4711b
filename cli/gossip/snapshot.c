#include "cli/gossip/snapshot.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "cli/recording/dictionary.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/mixture/mixture.h"

typedef struct {
    Snapshot *snapshot;
    Table *table;
    Error *error;
    uint32_t *columns, column_count; /* the position's, then the dimensions' */
    uint32_t axis_count;
    uint32_t label; /* a column, or NOT_FOUND */
} Reader;

static bool add_named_columns(Reader *reader, const char *names)
{
    char *copy = memory_copy_text(names), *rest = copy;
    bool found = true;
    for (char *name; found && (name = strsep(&rest, ","));) {
        uint32_t column = *APPEND(reader->columns, reader->column_count) =
            table_find_column(reader->table, name);
        found = column != NOT_FOUND || error_set(reader->error, ERROR_INPUT, "%s: there is no column '%s'",
                                                 reader->table->name, name);
    }
    free(copy);
    return found;
}

/* A column that numbers the nodes holds no readings. */
static bool holds_numbers(const Column *column)
{
    if (column->wholes == column->filled && cell_among(cell_of(column->name), "node|sensor|id|index") >= 0)
        return false;
    return column->numbers > 0 && 2 * column->numbers >= column->filled;
}

static void add_numeric_columns(Reader *reader)
{
    for (uint32_t column = 0; column < reader->table->column_count; column++) {
        bool wanted = holds_numbers(&reader->table->columns[column]);
        for (uint32_t axis = 0; axis < reader->axis_count; axis++)
            wanted &= reader->columns[axis] != column;
        if (wanted)
            *APPEND(reader->columns, reader->column_count) = column;
    }
}

static uint32_t find_label(const Table *table)
{
    for (uint32_t i = 0; i < table->column_count; i++)
        if (table->columns[i].filled && !holds_numbers(&table->columns[i]) && !table->columns[i].dates)
            return i;
    return NOT_FOUND;
}

static bool choose_columns(Reader *reader, const SnapshotOptions *options)
{
    Table *table = reader->table;
    if (!add_named_columns(reader, options->position))
        return false;
    reader->axis_count = reader->column_count;
    if (reader->axis_count > 3)
        return error_set(reader->error, ERROR_INPUT, "--position takes up to three columns");
    if (!options->columns)
        add_numeric_columns(reader);
    if (!add_named_columns(reader, options->columns))
        return false;
    uint32_t dimensions = reader->column_count - reader->axis_count;
    if (dimensions == 0)
        return error_set(reader->error, ERROR_INPUT, "%s: no column holds numbers", table->name);
    if (dimensions > MAX_SAMPLE_DIMENSIONS)
        return error_set(
            reader->error, ERROR_INPUT,
            "%s: %u columns, but gossip takes up to %d dimensions: a row is a node; choose columns "
            "with --dimensions",
            table->name, dimensions, MAX_SAMPLE_DIMENSIONS);
    reader->label = find_label(table);
    reader->snapshot->fleet->monitors[0].quantity_count = dimensions;
    return table_settle_decimals(table, reader->columns, reader->column_count, reader->error);
}

/* A position must be given. A reading may be missing, as from a sensor that has none. */
static bool read_cell(const Reader *reader, const Row *row, uint32_t index, Reading *reading)
{
    const Column *column = &reader->table->columns[reader->columns[index]];
    Cell cell = row->cells[reader->columns[index]];
    *reading = (Reading){0};
    bool is_number = column_number(column, cell, &reading->value);
    if (!is_number || fabs(reading->value) > MAX_MAGNITUDE)
        reading->reason = is_number ? REASON_OUT_OF_RANGE : REASON_NEVER_READ;
    if (!reading->reason || (index >= reader->axis_count && (is_number || cell_is_missing(cell))))
        return true;
    char *text = cell_printable(cell);
    error_set(reader->error, ERROR_INPUT, "%s:%" PRIu64 ": '%.40s' in column %s is not a %s",
              reader->table->name, row->line, text, column->name,
              index < reader->axis_count ? "position" : "number");
    free(text);
    return false;
}

static uint32_t add_node(const Reader *reader, const Row *row)
{
    Fleet *fleet = reader->snapshot->fleet;
    char *name = memory_format("%u", fleet->node_count);
    bool has_label = reader->label != NOT_FOUND && row->cells[reader->label].length;
    char *label =
        has_label ? cell_printable(row->cells[reader->label]) : memory_format("line %" PRIu64, row->line);
    uint32_t sensor = fleet_add_sensor(fleet, fleet_add_node(fleet, name), label);
    free(name);
    free(label);
    return sensor;
}

static bool read_row(const Reader *reader, const Row *row)
{
    Snapshot *snapshot = reader->snapshot;
    Fleet *fleet = snapshot->fleet;
    if (!table_row_is_whole(reader->table, row))
        return error_set(reader->error, ERROR_INPUT, "%s:%" PRIu64 ": the row does not fit the %u columns",
                         reader->table->name, row->line, reader->table->column_count);
    if (fleet->node_count == MAX_SNAPSHOT_NODES)
        return error_set(reader->error, ERROR_INPUT, "%s:%" PRIu64 ": more than %d nodes",
                         reader->table->name, row->line, MAX_SNAPSHOT_NODES);
    uint32_t sensor = add_node(reader, row), inputs[MAX_QUANTITIES];
    bool unread = false;
    for (uint32_t i = 0; i < reader->column_count; i++) {
        Reading reading;
        if (!read_cell(reader, row, i, &reading))
            return false;
        unread |= reading.reason != REASON_NONE;
        if (i < reader->axis_count) {
            fleet->sensors[sensor].has_position = true;
            fleet->sensors[sensor].position[i] = reading.value;
            continue;
        }
        snapshot->readings = memory_grow(snapshot->readings, fleet->input_count, sizeof reading);
        snapshot->readings[fleet->input_count] = reading;
        inputs[i - reader->axis_count] =
            fleet_add_input(fleet, sensor, reader->table->columns[reader->columns[i]].name);
    }
    if (unread && snapshot->unread++ == 0)
        snapshot->first_unread_line = row->line;
    monitor_add_member(&fleet->monitors[0], sensor, inputs);
    return true;
}

static bool is_summary(const Reader *reader, const Row *row)
{
    if (reader->label == NOT_FOUND ||
        cell_among(row->cells[reader->label], "total|totals|sum|average|mean") < 0)
        return false;
    fprintf(stderr, "%s:%" PRIu64 ": skipped, since this row sums up the others\n", reader->table->name,
            row->line);
    return true;
}

static bool read_rows(const Reader *reader)
{
    Rows rows;
    table_rows(reader->table, &rows);
    bool read = true;
    for (const Row *row; read && (row = rows_next(&rows));)
        read = is_summary(reader, row) || read_row(reader, row);
    rows_close(&rows);
    if (read && reader->snapshot->unread == reader->snapshot->fleet->node_count)
        return error_set(reader->error, ERROR_INPUT, "%s: no row has a reading within ±%g in every column",
                         reader->table->name, MAX_MAGNITUDE);
    return read;
}

static void shuffle_names(Fleet *fleet, Random random)
{
    for (uint32_t left = fleet->node_count; left > 1; left--) {
        FleetNode *last = &fleet->nodes[left - 1], *other = &fleet->nodes[random_below(&random, left)];
        char *name = last->name;
        last->name = other->name;
        other->name = name;
    }
}

bool snapshot_read(Snapshot *snapshot, const char *path, const SnapshotOptions *options, uint64_t seed,
                   Error *error)
{
    *snapshot = (Snapshot){fleet_new()};
    fleet_add_monitor(snapshot->fleet, "snapshot");
    Reader reader = {snapshot, table_open(path, &options->table, error), error};
    if (!reader.table)
        return false;
    bool read = choose_columns(&reader, options) && read_rows(&reader);
    shuffle_names(snapshot->fleet, (Random){seed});
    free(reader.columns);
    table_free(reader.table);
    return read;
}

void snapshot_free(Snapshot *snapshot)
{
    fleet_free(snapshot->fleet);
    free(snapshot->readings);
}
