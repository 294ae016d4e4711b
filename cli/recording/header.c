#include "cli/recording/header.h"

#include <inttypes.h>

#include "cli/recording/dictionary.h"
#include "cli/recording/limits.h"
#include "cli/recording/number.h"
#include "cli/recording/stamp.h"
#include "cli/recording/vocabulary.h"
#include "common/base/memory.h"

enum {
    HEAD_ROWS = 400,
    HEAD_CELLS = 200000,
};

/* The first rows of a file, under one dialect. */
typedef struct {
    Dialect dialect;
    Row *rows;
    uint32_t count;
    uint32_t values;      /* cells that are numbers or times, in rows that the delimiter divides */
    uint32_t width, even; /* the usual number of cells in a row with values, and how many rows have it */
} Head;

static bool is_time(Cell cell)
{
    Stamp stamp;
    return stamp_scan(cell, &stamp);
}

static bool is_value(Cell cell)
{
    Cell unit;
    return number_spelling(cell, &unit) != SPELLING_TEXT || is_time(cell);
}

static uint32_t count_cells(const Row *row, bool (*is)(Cell))
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < row->filled; i++)
        count += is(row->cells[i]);
    return count;
}

static Head head_read(Cell text, Dialect dialect)
{
    Head head = {.dialect = dialect};
    uint32_t *weights = memory_new(MAX_COLUMNS + 2, sizeof *weights), cells = 0;
    Rows rows;
    rows_open(&rows, dialect, text, 1, 0);
    for (const Row *row; head.count < HEAD_ROWS && cells < HEAD_CELLS && (row = rows_next(&rows));) {
        *APPEND(head.rows, head.count) = row_copy(row, 0);
        uint32_t values = count_cells(row, is_value);
        cells += row->count;
        head.values += row->count > 1 ? values : 0;
        weights[row->count] += values;
        head.width = weights[row->count] >= weights[head.width] ? row->count : head.width;
    }
    for (uint32_t i = 0; i < head.count; i++)
        head.even += head.rows[i].count == head.width;
    rows_close(&rows);
    free(weights);
    return head;
}

static void head_free(Head *head)
{
    for (uint32_t i = 0; i < head->count; i++)
        free(head->rows[i].cells);
    free(head->rows);
}

static void head_choose(Head *best, Head other, bool better)
{
    head_free(better ? best : &other);
    if (better)
        *best = other;
}

/* Single spaces can hide empty cells, and runs of them can align columns: take what gives even rows. */
static Head head_by_spaces(Cell text)
{
    Head best = head_read(text, (Dialect){' ', false}), merged = head_read(text, (Dialect){' ', true});
    head_choose(&best, merged,
                merged.even > best.even || (merged.even == best.even && merged.width != best.width));
    return best;
}

/* The right delimiter is the one that leaves the most cells readable. */
static Head head_by_best_delimiter(Cell text)
{
    Head best = head_read(text, (Dialect){'\t', false});
    for (const char *delimiter = ";|,"; *delimiter; delimiter++) {
        Head other = head_read(text, (Dialect){*delimiter, false});
        head_choose(&best, other, other.values > best.values);
    }
    /* Spaces also divide dates from times, and follow other delimiters. */
    Head spaced = head_by_spaces(text);
    head_choose(&best, spaced, spaced.values > 2 * best.values && spaced.even > spaced.count / 2);
    return best;
}

/* Columns that hold a value in nearly all of the later rows. */
static bool *find_anchors(const Head *head)
{
    uint32_t *values = memory_new(head->width, sizeof *values), rows = 0;
    for (uint32_t r = head->count; r-- > 0 && (rows == 0 || r >= head->count / 2);) {
        const Row *row = &head->rows[r];
        if (row->count != head->width || count_cells(row, is_value) == 0)
            continue;
        rows++;
        for (uint32_t c = 0; c < head->width; c++)
            values[c] += is_value(row->cells[c]);
    }
    bool *anchors = memory_new(head->width, sizeof *anchors);
    for (uint32_t c = 0; c < head->width; c++)
        anchors[c] = 4 * values[c] > 3 * rows;
    free(values);
    return anchors;
}

/* A header may hold numbers, as in "time,101,102", but not in every column that the rows do. */
static bool is_data(const Head *head, const bool *anchors, const Row *row)
{
    uint32_t values = 0;
    if (2 * row->count <= head->width)
        return false;
    for (uint32_t c = 0; c < head->width && c < row->count; c++) {
        bool value = is_value(row->cells[c]);
        if (anchors[c] && !value && (c == 0 || !cell_is_missing(row->cells[c])))
            return false;
        values += value;
    }
    return values > (head->width > 2) || (values == 1 && row->filled == head->width);
}

static uint32_t first_data_row(const Head *head)
{
    bool *anchors = find_anchors(head);
    uint32_t first = 0;
    while (first < head->count && !is_data(head, anchors, &head->rows[first]))
        first++;
    free(anchors);
    return first;
}

/* A header names each column differently. Titles are narrower, and units and group names repeat. */
static int header_score(const Head *head, const Row *row)
{
    Dictionary names = {0};
    bool names_time = false;
    int values = 0;
    for (uint32_t i = 0; i < row->filled && i <= head->width; i++) {
        Cell cell = row->cells[i];
        if (!cell_is_missing(cell) && !vocabulary_is_unit(cell) &&
            (cell.text[0] != '#' || cell.text[cell.length - 1] != '!'))
            dictionary_add(&names, cell);
        names_time |= vocabulary_role(cell).role == ROLE_TIME;
        values += is_value(cell);
    }
    int distinct = (int)(names.count < head->width ? names.count : head->width);
    dictionary_free(&names);
    bool fits = row->count >= head->width && row->filled <= head->width;
    bool is_setting = values && row->filled == 2 && (head->width > 2 || is_time(row->cells[1]));
    if (is_setting || (row->count == 1 && head->width > 1) || (row->filled == 1 && head->width > 2) ||
        count_cells(row, is_time) > names_time)
        return 0;
    if (head->dialect.delimiter == ' ' && (row->filled + 1 < head->width || row->filled > head->width + 1))
        return 0;
    return 1 + 4 * distinct + 6 * fits + 3 * names_time - (values > 0);
}

static uint32_t find_header_row(const Head *head, uint32_t first_data)
{
    uint32_t header = NOT_FOUND;
    int best = 1;
    for (uint32_t r = 0; r < first_data; r++) {
        int score = header_score(head, &head->rows[r]);
        if (score >= best) {
            best = score;
            header = r;
        }
    }
    return header;
}

static void number_columns(Table *table, uint32_t count)
{
    table->column_count = count;
    table->columns = memory_new(count, sizeof *table->columns);
    for (uint32_t i = 0; i < count; i++)
        table->columns[i] = (Column){.name = memory_format("%" PRIu32, i + 1), .decimal_mark = '.'};
}

static void name_column(Table *table, uint32_t column, Cell name)
{
    if (name.length == 0)
        return;
    free(table->columns[column].name);
    table->columns[column].name = cell_printable(name);
    table->has_names = true;
}

static bool repeats_names(const Table *table)
{
    Dictionary names = {0};
    for (uint32_t i = 0; i < table->column_count; i++)
        dictionary_add(&names, cell_of(table->columns[i].name));
    bool repeats = names.count < table->column_count;
    dictionary_free(&names);
    return repeats;
}

/* A group's name stands above its first column only. */
static void prefix_groups(Table *table, const Row *groups)
{
    Cell group = {"", 0};
    for (uint32_t i = 0; i < table->column_count; i++) {
        group = i < groups->filled && groups->cells[i].length ? groups->cells[i] : group;
        char *name = memory_format("%.*s %s", (int)group.length, group.text, table->columns[i].name);
        name_column(table, i, cell_trim(cell_of(name)));
        free(name);
    }
}

static void take_names(Table *table, const Head *head, uint32_t header)
{
    Row row = head->rows[header];
    /* "# time a b" is a comment to plotting programs. */
    if (row.count == head->width + 1 && cell_equal(row.cells[0], cell_of("#")) &&
        head->dialect.delimiter == ' ')
        row = (Row){.cells = row.cells + 1, .count = row.count - 1, .filled = row.filled - 1};
    /* With spaces between cells, a date and its time are two cells under one name. */
    uint32_t shift = head->dialect.delimiter == ' ' && row.filled + 1 == head->width;
    number_columns(table,
                   row.count >= head->width && row.filled < head->width ? head->width : row.filled + shift);
    for (uint32_t i = 0; i < row.filled; i++)
        name_column(table, i ? i + shift : 0, row.cells[i]);
    if (header > 0 && repeats_names(table) && head->rows[header - 1].filled > 1)
        prefix_groups(table, &head->rows[header - 1]);
    table->header_line = head->rows[header].line;
}

/* A row of units, and any notes on processing below it. Returns the first row after them. */
static uint32_t take_units(Table *table, const Head *head, uint32_t first)
{
    for (bool taken = false; first < head->count; first++) {
        const Row *row = &head->rows[first];
        uint32_t units = count_cells(row, vocabulary_is_unit);
        if (count_cells(row, is_value) > units || !(units || taken))
            break;
        for (uint32_t i = 0; units && !taken && i < row->filled && i < table->column_count; i++)
            table->columns[i].unit = row->cells[i].length ? cell_printable(row->cells[i]) : NULL;
        taken |= units > 0;
    }
    return first;
}

static bool apply_names(Table *table, const char *names, Error *error)
{
    for (uint32_t i = 0; *names; i++) {
        if (i == table->column_count)
            return error_set(error, ERROR_INPUT, "%s: --columns names more than its %" PRIu32 " columns",
                             table->name, table->column_count);
        name_column(table, i, list_take(&names, ','));
    }
    return true;
}

static bool lay_out(Table *table, Cell text, const Head *head, const TableOptions *options, Error *error)
{
    if (head->count == 0)
        return error_set(error, ERROR_INPUT, "%s: the file is empty", table->name);
    uint32_t first = first_data_row(head);
    uint32_t header = options->header_line ? NOT_FOUND : find_header_row(head, first);
    for (uint32_t r = 0; r < head->count; r++)
        header = (int64_t)head->rows[r].line == options->header_line ? r : header;
    if (options->header_line > 0 && header == NOT_FOUND)
        return error_set(error, ERROR_INPUT, "%s:%" PRId64 ": --header-line must name one of the first rows",
                         table->name, options->header_line);
    if (header == NOT_FOUND) {
        number_columns(table, head->width);
    } else {
        take_names(table, head, header);
        first = take_units(table, head, header + 1);
    }
    if (table->column_count > MAX_COLUMNS)
        return error_set(error, ERROR_INPUT, "%s:%" PRIu64 ": more columns than the limit of %d", table->name,
                         head->rows[header == NOT_FOUND ? 0 : header].line, MAX_COLUMNS);
    if (first == head->count)
        return error_set(error, ERROR_INPUT,
                         "%s:%" PRIu64 ": no rows of numbers; is this a table of readings?", table->name,
                         head->rows[0].line);
    const char *start = head->rows[first].text.text;
    table->dialect = head->dialect;
    table->body = (Cell){start, (size_t)(text.text + text.length - start)};
    table->body_line = head->rows[first].line;
    return !options->names || apply_names(table, options->names, error);
}

bool header_find(Table *table, Cell text, const TableOptions *options, Error *error)
{
    Head head = options->delimiter == ' ' ? head_by_spaces(text)
                : options->delimiter      ? head_read(text, (Dialect){options->delimiter, false})
                                          : head_by_best_delimiter(text);
    bool found = lay_out(table, text, &head, options, error);
    head_free(&head);
    return found;
}
