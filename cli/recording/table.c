#include "cli/recording/table.h"

#include <inttypes.h>

#include "cli/recording/header.h"
#include "cli/recording/names.h"
#include "cli/recording/number.h"
#include "cli/recording/stamp.h"
#include "cli/recording/text_file.h"
#include "common/base/memory.h"

enum {
    SAMPLE_STRETCHES = 64,
    SAMPLE_STRETCH_ROWS = 48,
    SAMPLE_CELLS = 200000,
};

void table_rows(const Table *table, Rows *rows)
{
    rows_open(rows, table->dialect, table->body, table->body_line, table->column_count);
}

/* Exports are often grouped by sensor, so the first rows say little about the rest. */
static void take_sample(Table *table)
{
    uint32_t stretches = SAMPLE_CELLS / SAMPLE_STRETCH_ROWS / table->column_count + 1;
    stretches = stretches < SAMPLE_STRETCHES ? stretches : SAMPLE_STRETCHES;
    Rows rows;
    table_rows(table, &rows);
    for (uint32_t stretch = 0; stretch < stretches; stretch++) {
        const char *start = table->body.text + table->body.length / stretches * stretch;
        const char *line_end = memchr(start, '\n', (size_t)(rows.end - start));
        if (start > rows.at && line_end)
            rows.at = line_end + 1;
        const Row *row;
        for (int i = 0; i < SAMPLE_STRETCH_ROWS && (row = rows_next(&rows)); i++)
            *APPEND(table->sample, table->sample_count) = row_copy(row, table->column_count);
    }
    rows_close(&rows);
}

static bool refuse_wide_rows(const Table *table, Error *error)
{
    Rows rows;
    table_rows(table, &rows);
    const Row *row = rows_next(&rows);
    while (row && table_row_is_whole(table, row))
        row = rows_next(&rows);
    uint64_t line = row ? row->line : table->body_line;
    rows_close(&rows);
    return error_set(error, ERROR_INPUT,
                     "%s:%" PRIu64 ": this row and many others do not fit the table's %" PRIu32 " columns. "
                     "Numbers with commas need quotes or another delimiter; see also --delimiter and "
                     "--header-line",
                     table->name, line, table->column_count);
}

static bool keep_whole_rows(Table *table, Error *error)
{
    uint32_t narrow = 0, kept = 0, count = table->sample_count;
    for (uint32_t i = 0; i < count; i++)
        narrow += table->sample[i].count < table->column_count;
    table->ragged = !table->dialect.merge && narrow > 2 && 10 * narrow > count;
    for (uint32_t i = 0; i < count; i++) {
        if (table_row_is_whole(table, &table->sample[i]))
            table->sample[kept++] = table->sample[i];
        else
            free(table->sample[i].cells);
    }
    table->sample_count = kept;
    return (kept > 0 && (count - kept <= 3 || 2 * kept > count)) || refuse_wide_rows(table, error);
}

/* The majority's, by the vote of Boyer and Moore. */
static Cell usual_suffix(const Table *table, uint32_t column)
{
    Cell usual = {"", 0}, suffix;
    uint32_t lead = 0;
    for (uint32_t r = 0; r < table->sample_count; r++) {
        if (number_spelling(table->sample[r].cells[column], &suffix) == SPELLING_TEXT)
            continue;
        usual = lead ? usual : suffix;
        lead = cell_equal(usual, suffix) ? lead + 1 : lead - 1;
    }
    return usual;
}

static void profile_column(Table *table, uint32_t index)
{
    Column *column = &table->columns[index];
    column->suffix = usual_suffix(table, index);
    if (column->suffix.length && !column->unit)
        column->unit = cell_printable(column->suffix);
    Dictionary seen = {0};
    for (uint32_t r = 0; r < table->sample_count; r++) {
        Cell cell = table->sample[r].cells[index], suffix;
        if (cell_is_missing(cell))
            continue;
        Spelling spelling = number_spelling(cell, &suffix);
        bool is_number = spelling != SPELLING_TEXT && (!suffix.length || cell_equal(suffix, column->suffix));
        Stamp stamp;
        bool is_time = stamp_scan(cell, &stamp);
        column->filled++;
        column->numbers += is_number;
        /* A data frame writes 5331.0 for a whole number in a column that has gaps. */
        bool point_zero = cell.length > 2 && memcmp(cell.text + cell.length - 2, ".0", 2) == 0;
        column->wholes += is_number && (spelling == SPELLING_WHOLE || point_zero);
        column->dates += is_time && stamp.part_count;
        column->clocks += is_time && stamp.has_clock;
        dictionary_add(&seen, cell);
    }
    column->distinct = seen.count;
    dictionary_free(&seen);
}

/* Takes over `name` and `bytes`. */
static Table *table_new(char *name, char *bytes, size_t size, const TableOptions *options, Error *error)
{
    Table *table = memory_new(1, sizeof *table);
    table->name = name;
    table->text = bytes;
    table->decimal_mark = options->decimal_mark;
    Cell text;
    bool read = bytes && text_file_prepare(bytes, size, name, &text, error) &&
                header_find(table, text, options, error);
    if (read)
        take_sample(table);
    if (!read || !keep_whole_rows(table, error)) {
        table_free(table);
        return NULL;
    }
    for (uint32_t i = 0; i < table->column_count; i++)
        profile_column(table, i);
    return table;
}

Table *table_open(const char *path, const TableOptions *options, Error *error)
{
    char *name = cell_printable(cell_of(strcmp(path, "-") == 0 ? "standard input" : path));
    size_t size = 0;
    char *bytes = text_file_read(path, name, &size, error);
    return table_new(name, bytes, size, options, error);
}

Table *table_from_memory(const char *name, const void *bytes, size_t size, const TableOptions *options,
                         Error *error)
{
    char *copy = memory_new(size, 1);
    if (size)
        memcpy(copy, bytes, size);
    return table_new(cell_printable(cell_of(name)), copy, size, options, error);
}

void table_free(Table *table)
{
    if (!table)
        return;
    for (uint32_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].name);
        free(table->columns[i].unit);
    }
    for (uint32_t i = 0; i < table->sample_count; i++)
        free(table->sample[i].cells);
    free(table->columns);
    free(table->sample);
    free(table->text);
    free(table->name);
    free(table);
}

uint32_t table_find_column(const Table *table, const char *name)
{
    char *wanted = name_folded(name), *end;
    uint32_t equal = NOT_FOUND, begun = NOT_FOUND, begun_count = 0;
    for (uint32_t i = table->column_count; i-- > 0;) {
        char *folded = name_folded(table->columns[i].name);
        equal = strcmp(folded, wanted) == 0 ? i : equal;
        if (*wanted && strncmp(folded, wanted, strlen(wanted)) == 0) {
            begun = i;
            begun_count++;
        }
        free(folded);
    }
    free(wanted);
    unsigned long number = strtoul(name, &end, 10);
    if (equal == NOT_FOUND && *end == '\0')
        return number >= 1 && number <= table->column_count ? (uint32_t)number - 1 : NOT_FOUND;
    return equal == NOT_FOUND && begun_count == 1 ? begun : equal;
}

static bool refuse_column(const Table *table, const char *flag, const char *name, Error *error)
{
    char *names = NULL;
    for (uint32_t i = 0; i < table->column_count; i++)
        listing_add(&names, table->columns[i].name);
    error_set(error, ERROR_INPUT, "%s:%" PRIu64 ": %s: no one column is named '%s'; there are %s",
              table->name, table->header_line ? table->header_line : table->body_line, flag, name, names);
    free(names);
    return false;
}

bool table_find_columns(const Table *table, const char *flag, const char *list, uint32_t *columns,
                        uint32_t limit, uint32_t *count, Error *error)
{
    /* A name can hold a comma itself. */
    columns[0] = table_find_column(table, list);
    *count = columns[0] != NOT_FOUND;
    if (*count)
        return true;
    do {
        if (*count == limit)
            return error_set(error, ERROR_INPUT, "%s: too many columns; the limit is %" PRIu32, flag, limit);
        char *name = cell_printable(list_take(&list, ','));
        columns[*count] = table_find_column(table, name);
        bool found = columns[(*count)++] != NOT_FOUND || refuse_column(table, flag, name, error);
        free(name);
        if (!found)
            return false;
    } while (*list);
    return true;
}

bool column_number(const Column *column, Cell cell, double *value)
{
    Cell suffix;
    return number_parse(cell, column->decimal_mark, value, &suffix) &&
           (suffix.length == 0 || cell_equal(suffix, column->suffix));
}
