#include "cli/replay/neighbors.h"

#include <inttypes.h>

#include "cli/recording/names.h"
#include "cli/recording/vocabulary.h"
#include "cli/replay/likeness.h"
#include "common/base/memory.h"
#include "common/config/neighborhood.h"

typedef struct {
    Table *table;
    uint32_t name, axes[3], axis_count;
} Positions;

static bool find_axes(Positions *positions, Error *error)
{
    Table *table = positions->table;
    for (uint32_t i = table->column_count; i-- > 0;)
        if (vocabulary_role(cell_of(table->columns[i].name)).role == ROLE_SENSOR ||
            !table->columns[i].numbers)
            positions->name = i;
    if (vocabulary_role(cell_of(table->columns[0].name)).role != ROLE_DETAIL &&
        cell_among(cell_of(table->columns[0].name), "x|y|z") < 0)
        positions->name = 0;
    for (uint32_t i = 0; i < table->column_count && positions->axis_count < COUNT_OF(positions->axes); i++)
        if (i != positions->name && 2 * table->columns[i].numbers > table->columns[i].filled)
            positions->axes[positions->axis_count++] = i;
    if (positions->axis_count == 0)
        return error_set(error, ERROR_INPUT, "%s:%" PRIu64 ": expected a sensor, x and y in each row",
                         table->name, table->body_line);
    return table_settle_decimals(table, positions->axes, positions->axis_count, error);
}

static bool place_sensor(const Positions *positions, const Row *row, FleetSensor *sensor, Error *error)
{
    const Table *table = positions->table;
    bool good = table_row_is_whole(table, row) && !sensor->has_position;
    for (uint32_t i = 0; good && i < positions->axis_count; i++) {
        uint32_t column = positions->axes[i];
        good = column_number(&table->columns[column], row->cells[column], &sensor->position[i]);
    }
    if (!good)
        return error_set(error, ERROR_INPUT, "%s:%" PRIu64 ": the position of '%s' is %s", table->name,
                         row->line, sensor->name, sensor->has_position ? "given twice" : "not readable");
    sensor->has_position = true;
    return true;
}

static uint32_t name_number(const Positions *positions, const Row *row, Dictionary *names)
{
    char *name = cell_printable(row->cells[positions->name]);
    uint32_t number = dictionary_add(names, cell_of(name));
    free(name);
    return number;
}

/* Lists the table's names, and returns the sensor of each. */
static uint32_t *find_sensors(const Positions *positions, const Fleet *fleet, Dictionary *names)
{
    Rows rows;
    table_rows(positions->table, &rows);
    for (const Row *row; (row = rows_next(&rows));)
        name_number(positions, row, names);
    rows_close(&rows);
    Dictionary sensors = {0};
    for (uint32_t i = 0; i < fleet->sensor_count; i++)
        dictionary_add(&sensors, cell_of(fleet->sensors[i].name));
    uint32_t *found = names_pair_up(names, &sensors);
    dictionary_free(&sensors);
    return found;
}

static bool place_sensors(const Positions *positions, Fleet *fleet, Error *error)
{
    Dictionary names = {0};
    uint32_t *sensors = find_sensors(positions, fleet, &names);
    bool good = true;
    Rows rows;
    table_rows(positions->table, &rows);
    for (const Row *row; good && (row = rows_next(&rows));) {
        uint32_t sensor = sensors[name_number(positions, row, &names)];
        good = sensor == NOT_FOUND || place_sensor(positions, row, &fleet->sensors[sensor], error);
    }
    rows_close(&rows);
    free(sensors);
    dictionary_free(&names);
    for (uint32_t i = 0; good && i < fleet->sensor_count; i++)
        good =
            fleet->sensors[i].has_position ||
            error_set(error, ERROR_INPUT, "%s: '%s' has no position; add it, or leave it out with --sensors",
                      positions->table->name, fleet->sensors[i].name);
    return good;
}

static bool connect_by_position(Fleet *fleet, const Request *request, Error *error)
{
    Positions positions = {table_open(request->positions_path, &(TableOptions){0}, error)};
    bool placed = positions.table && find_axes(&positions, error) && place_sensors(&positions, fleet, error);
    table_free(positions.table);
    uint32_t nearest = request->nearest || request->radius > 0 ? request->nearest : DEFAULT_NEAREST;
    return placed &&
           (request->radius == 0 || neighborhood_radius(fleet, fleet->monitors, request->radius, error)) &&
           (nearest == 0 || neighborhood_nearest(fleet, fleet->monitors, nearest, error));
}

static bool connect_group(Fleet *fleet, char *const *folded_names, const char *patterns, Error *error)
{
    uint32_t *members = NULL, count = 0;
    bool good = true;
    while (good && *patterns) {
        char *pattern = cell_printable(list_take(&patterns, ',')), *folded = name_folded(pattern);
        uint32_t before = count;
        for (uint32_t i = 0; i < fleet->sensor_count; i++)
            if (name_matches(folded, folded_names[i]))
                *APPEND(members, count) = i;
        good = count > before || error_set(error, ERROR_INPUT, "--groups: no sensor is named '%s'", pattern);
        free(pattern);
        free(folded);
    }
    good = good && neighborhood_group(fleet, fleet->monitors, members, count, error);
    free(members);
    return good;
}

static bool connect_groups(Fleet *fleet, const char *groups, Error *error)
{
    char **folded_names = memory_new(fleet->sensor_count, sizeof *folded_names);
    for (uint32_t i = 0; i < fleet->sensor_count; i++)
        folded_names[i] = name_folded(fleet->sensors[i].name);
    bool good = true;
    while (good && *groups) {
        Cell group = list_take(&groups, ';');
        char *patterns = memory_format("%.*s", (int)group.length, group.text);
        good = connect_group(fleet, folded_names, patterns, error);
        free(patterns);
    }
    for (uint32_t i = 0; i < fleet->sensor_count; i++)
        free(folded_names[i]);
    free(folded_names);
    return good;
}

static void note_lonely(const Fleet *fleet, Recording *recording)
{
    char *lonely = NULL;
    for (uint32_t i = 0; i < fleet->sensor_count; i++)
        if (fleet->monitors->members[i].neighbor_count == 0)
            listing_add(&lonely, fleet->sensors[i].name);
    if (lonely && fleet->sensor_count > 1)
        recording_note(recording, "without a neighbor to be compared with: %s", lonely);
    free(lonely);
}

bool neighbors_connect(Plan *plan, const Request *request, Error *error)
{
    Fleet *fleet = plan->fleet;
    bool unsaid = !request->positions_path && !request->groups && !request->most_alike;
    bool by_default =
        unsaid && request->usual_most_alike && fleet->sensor_count > 4 * request->usual_most_alike;
    uint32_t most_alike = by_default ? request->usual_most_alike : request->most_alike;
    bool with_all = unsaid && !by_default;
    if (with_all && fleet->sensor_count > MAX_NEIGHBORS + 1)
        return error_set(error, ERROR_INPUT,
                         "%" PRIu32 " sensors cannot all be neighbors: the limit is %d neighbors each. Give "
                         "--most-alike 8, --positions FILE, --groups, or fewer --sensors",
                         fleet->sensor_count, MAX_NEIGHBORS);
    if ((with_all && !neighborhood_all(fleet, fleet->monitors, error)) ||
        (request->positions_path && !connect_by_position(fleet, request, error)) ||
        (most_alike && !likeness_connect(&plan->player, fleet->monitors, most_alike, error)) ||
        (request->groups && !connect_groups(fleet, request->groups, error)))
        return false;
    note_lonely(fleet, plan->recording);
    return true;
}
