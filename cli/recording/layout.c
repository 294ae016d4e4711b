#include "cli/recording/layout.h"

#include <inttypes.h>
#include <regex.h>

#include "cli/recording/dictionary.h"
#include "cli/recording/key_columns.h"
#include "cli/recording/vocabulary.h"
#include "common/base/epoch.h"
#include "common/base/memory.h"

/* A logger's own count of its rows. */
static bool only_counts_up(const Table *table, uint32_t index)
{
    const Column *column = &table->columns[index];
    uint32_t rises = 0;
    for (uint32_t r = 1; r < table->sample_count; r++) {
        double before, now;
        rises += column_number(column, table->sample[r - 1].cells[index], &before) &&
                 column_number(column, table->sample[r].cells[index], &now) && now > before;
    }
    return column->wholes == column->filled && 10 * rises > 9 * (table->sample_count - 1);
}

static bool could_be_reading(const Layout *layout, uint32_t index)
{
    const Table *table = layout->table;
    const Column *column = &table->columns[index];
    Role role = vocabulary_role(cell_of(column->name)).role;
    if (layout_is_key(layout, index) || column->numbers == 0)
        return false;
    /* The clean form has nothing but sensors after its epochs, whatever they are called. */
    if (layout->times.kind == TIME_EPOCHS && !layout->sensor_column_count)
        return true;
    bool whole = column->wholes == column->numbers, unnamed = is_digit(column->name[0]);
    if (role == ROLE_COUNTER || role == ROLE_SENSOR || (unnamed && !table->has_names) ||
        (unnamed && index == 0))
        return !only_counts_up(table, index) &&
               !(whole && role == ROLE_SENSOR && layout->sensor_column_count);
    /* Some loggers put their own name over the row numbers. */
    if (index == 0 && layout->times.kind != TIME_ROWS && only_counts_up(table, index))
        return false;
    return role != ROLE_DETAIL && !(role == ROLE_CALENDAR && whole) &&
           !(role == ROLE_TIME && strlen(column->name) > 2);
}

/* A sensor that was read only now and then may have no number in the sample. */
static bool is_unseen(const Layout *layout, uint32_t index)
{
    const Column *column = &layout->table->columns[index];
    return !layout_is_key(layout, index) && column->filled == 0 &&
           !(layout->table->has_names && is_digit(column->name[0]) &&
             strtoul(column->name, NULL, 10) == index + 1);
}

static int reading_score(const Table *table, uint32_t index)
{
    const Column *column = &table->columns[index];
    Meaning meaning = vocabulary_role(cell_of(column->name));
    const char *quantity = vocabulary_quantity_in(column->name);
    size_t length = strlen(column->name);
    if (meaning.role == ROLE_VALUE)
        return 100 - meaning.rank;
    if (column->distinct == 1 || (length > 2 && strcasecmp(column->name + length - 3, "_id") == 0))
        return 1;
    Cell kind = cell_of(quantity ? quantity : "");
    if (4 * column->numbers <= table->sample_count || cell_among(kind, "battery|signal|energy") >= 0)
        return 2;
    return cell_equal(kind, cell_of("temperature")) ? 4 : 3;
}

/* NOT_FOUND if there is none. */
static uint32_t best_reading(const Layout *layout)
{
    uint32_t found = NOT_FOUND;
    int best = 0;
    for (uint32_t i = 0; i < layout->table->column_count; i++)
        if (could_be_reading(layout, i) && reading_score(layout->table, i) > best) {
            best = reading_score(layout->table, i);
            found = i;
        }
    return found;
}

static void list_unused(Layout *layout)
{
    for (uint32_t i = 0; i < layout->table->column_count; i++)
        if (i != layout->values[0] && could_be_reading(layout, i) && reading_score(layout->table, i) > 1) {
            char *name = cell_printable(vocabulary_stem(cell_of(layout->table->columns[i].name)));
            listing_add(&layout->unused, name);
            free(name);
        }
}

static void take_all_readings(Layout *layout)
{
    for (uint32_t i = 0; i < layout->table->column_count; i++) {
        if (could_be_reading(layout, i) || is_unseen(layout, i))
            layout->values[layout->value_count++] = i;
        else if (!layout_is_key(layout, i) && layout->table->columns[i].filled)
            listing_add(&layout->unused, layout->table->columns[i].name);
    }
}

static bool find_values(Layout *layout, const ReadOptions *options, Error *error)
{
    const Table *table = layout->table;
    layout->values = memory_new(table->column_count, sizeof *layout->values);
    if (options->value_columns)
        return table_find_columns(table, "--value-column", options->value_columns, layout->values,
                                  table->column_count, &layout->value_count, error);
    uint32_t best = best_reading(layout);
    if (best == NOT_FOUND)
        return error_set(error, ERROR_INPUT, "%s:%" PRIu64 ": no column holds readings; give --value-column",
                         table->name, table->body_line);
    if (layout->shape == SHAPE_WIDE) {
        take_all_readings(layout);
        return true;
    }
    Error unfound;
    if (options->quantities && layout->quantity_column == NOT_FOUND &&
        table_find_columns(table, "", options->quantities, layout->values, table->column_count,
                           &layout->value_count, &unfound)) {
        layout->picked_by_quantity = true;
        return true;
    }
    layout->values[0] = best;
    layout->value_count = 1;
    list_unused(layout);
    return true;
}

typedef struct {
    int64_t first, last;
    Cell reading; /* the name of its main column */
    uint32_t readings;
} Extent;

static Extent extent_of(const Layout *layout)
{
    Extent extent = {.first = INT64_MAX, .last = 0, .reading = {"", 0}};
    const Table *table = layout->table;
    int64_t time = 0;
    for (uint32_t r = 0; r < table->sample_count; r++)
        if (layout->times.kind == TIME_ROWS || times_read(&layout->times, &table->sample[r], &time)) {
            extent.first = earlier(extent.first, time);
            extent.last = later(extent.last, time);
        }
    for (uint32_t i = 0; i < table->column_count; i++)
        extent.readings += could_be_reading(layout, i);
    if (extent.readings)
        extent.reading = vocabulary_stem(cell_of(table->columns[best_reading(layout)].name));
    return extent;
}

static bool overlap(const Extent *a, const Extent *b)
{
    if (a->first > a->last || b->first > b->last)
        return false;
    return 2 * (earlier(a->last, b->last) - later(a->first, b->first)) >=
           earlier(a->last - a->first, b->last - b->first);
}

/* Two files cannot both hold one sensor's column for the same time, so then it is a quantity's. */
static bool is_file_for_each_sensor(const Layout *layouts, uint32_t count)
{
    Extent *extents = memory_new(count, sizeof *extents);
    bool shared = false, single = true, alike = true;
    for (uint32_t i = 0; i < count && !shared; i++) {
        extents[i] = extent_of(&layouts[i]);
        single &= extents[i].readings == 1;
        alike &= cell_equal(extents[i].reading, extents[0].reading);
        for (uint32_t j = 0; j < i; j++)
            shared |= !layouts[i].sensor_column_count && !layouts[j].sensor_column_count &&
                      cell_equal(extents[i].reading, extents[j].reading) && overlap(&extents[i], &extents[j]);
    }
    free(extents);
    return shared || (count > 1 && single && alike);
}

/* "logs/hall_2024-03-12.csv" is of the sensor "hall", or with its folder "logs/hall". */
static char *sensor_of_file(const char *path, bool with_folder)
{
    char *name = memory_copy_text(with_folder ? path : basename(path));
    regex_t noise;
    regmatch_t match;
    regcomp(&noise, "[-_ ]?(19|20)[0-9]{2}[-_][01][0-9]([-_][0-3][0-9])?[-_ ]?|\\.[a-z]{2,3}(\\.gz)?$",
            REG_EXTENDED | REG_ICASE);
    while (regexec(&noise, name, 1, &match, 0) == 0 && (match.rm_so || !strchr(".", name[match.rm_eo])))
        memmove(name + match.rm_so, name + match.rm_eo, strlen(name + match.rm_eo) + 1);
    regfree(&noise);
    return name;
}

static void name_by_files(Layout *layouts, uint32_t count)
{
    Dictionary names = {0};
    for (uint32_t i = 0; i < count; i++) {
        layouts[i].sensor = sensor_of_file(layouts[i].table->name, false);
        dictionary_add(&names, cell_of(layouts[i].sensor));
    }
    for (uint32_t i = 0; names.count == 1 && i < count; i++) {
        free(layouts[i].sensor);
        layouts[i].sensor = sensor_of_file(layouts[i].table->name, true);
    }
    dictionary_free(&names);
}

/* A column that says "site: north" in every row of every file does not make a table long. */
static bool names_one_place(const Layout *layouts, uint32_t count)
{
    for (const Layout *layout = layouts; layout < layouts + count; layout++) {
        if (layout->sensor_column_count == 0 || layout->quantity_column != NOT_FOUND)
            return false;
        const Column *column = &layout->table->columns[layout->sensor_columns[0]];
        if (column->distinct > 1 || column->numbers || extent_of(layout).readings < 2 ||
            !cell_equal(layout->table->sample->cells[layout->sensor_columns[0]],
                        layouts->table->sample->cells[layouts->sensor_columns[0]]))
            return false;
    }
    return true;
}

static bool check_names_differ(const Layout *layout, Error *error)
{
    const Table *table = layout->table;
    Dictionary names = {0};
    const char *repeated = NULL;
    for (uint32_t i = 0; !repeated && i < layout->value_count; i++) {
        const char *name = table->columns[layout->values[i]].name;
        repeated = dictionary_add(&names, cell_of(name)) < i ? name : NULL;
    }
    dictionary_free(&names);
    return !repeated || error_set(error, ERROR_INPUT,
                                  "%s:%" PRIu64 ": two columns are named '%s'; rename them with --columns",
                                  table->name, table->header_line, repeated);
}

bool layouts_find(Layout *layouts, uint32_t count, const ReadOptions *options, Error *error)
{
    for (uint32_t i = 0; i < count; i++)
        if (!key_columns_find(&layouts[i], options, error))
            return false;
    bool one_place =
        options->shape == SHAPE_ANY && !options->sensor_columns && names_one_place(layouts, count);
    for (uint32_t i = 0; one_place && i < count; i++)
        layouts[i].sensor_column_count = 0;
    bool by_files = options->shape == SHAPE_FILES ||
                    (options->shape == SHAPE_ANY && count > 1 && is_file_for_each_sensor(layouts, count));
    if (by_files)
        name_by_files(layouts, count);
    for (Layout *layout = layouts; layout < layouts + count; layout++) {
        layout->shape = layout->sensor_column_count ? SHAPE_LONG : by_files ? SHAPE_FILES : SHAPE_WIDE;
        if (layout->shape == SHAPE_LONG && layout->times.kind == TIME_ROWS)
            return error_set(error, ERROR_INPUT,
                             "%s:%" PRIu64 ": no column holds the time; give --time-column",
                             layout->table->name, layout->table->body_line);
        if (!find_values(layout, options, error) || !check_names_differ(layout, error) ||
            !table_settle_decimals(layout->table, layout->values, layout->value_count, error))
            return false;
    }
    return true;
}

static char *list_columns(const Table *table, const uint32_t *columns, uint32_t count)
{
    char *listing = NULL;
    for (uint32_t i = 0; i < count; i++) {
        Cell stem = vocabulary_stem(cell_of(table->columns[columns[i]].name));
        char *name = memory_format(table->has_names ? "'%.*s'" : "column %.*s", (int)stem.length, stem.text);
        listing_add(&listing, name);
        free(name);
    }
    return listing;
}

static const char *spelling_of(const Times *times)
{
    static const char *const orders[] = {"", " (day first)", " (month first)"};
    if (times->kind == TIME_DATE)
        return orders[times->order];
    return times->kind == TIME_SERIAL    ? " (spreadsheet days)"
           : times->kind == TIME_ELAPSED ? " (since a start)"
                                         : "";
}

void layout_describe(const Layout *layout, Recording *recording)
{
    const Table *table = layout->table;
    char *times = list_columns(table, layout->times.columns, layout->times.column_count);
    char *sensors = list_columns(table, layout->sensor_columns, layout->sensor_column_count);
    char *values = list_columns(table, layout->values, layout->value_count);
    const char *spelling = spelling_of(&layout->times), *time = times ? times : "the order of the rows";
    const char *commas = table->columns[layout->values[0]].decimal_mark == ',' ? ", decimal commas" : "";
    if (layout->shape == SHAPE_WIDE)
        recording_note(recording, "time from %s%s, a sensor in each column%s", time, spelling, commas);
    else
        recording_note(recording, "time from %s%s, sensor from %s, reading from %s%s", time, spelling,
                       sensors ? sensors : "the file's name", values, commas);
    if (layout->unused)
        recording_note(recording, "%s: %s",
                       layout->shape == SHAPE_WIDE ? "not taken for readings"
                                                   : "--quantity picks another column",
                       layout->unused);
    free(times);
    free(sensors);
    free(values);
}

void layout_free(Layout *layout)
{
    table_free(layout->table);
    free(layout->values);
    free(layout->unused);
    free(layout->sensor);
    *layout = (Layout){0};
}
