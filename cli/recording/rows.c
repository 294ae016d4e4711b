#include "cli/recording/rows.h"

#include "cli/recording/limits.h"
#include "common/base/memory.h"

enum {
    MAX_LINES_IN_ROW = 8,
};

void rows_open(Rows *rows, Dialect dialect, Cell text, uint64_t line, uint32_t width)
{
    *rows = (Rows){.dialect = dialect, .at = text.text, .end = text.text + text.length, .line = line};
    rows->width = width;
    rows->capacity = width + 16;
    rows->row.cells = memory_new(rows->capacity, sizeof(Cell));
    csv_init(&rows->parser, CSV_STRICT | CSV_STRICT_FINI);
}

void rows_close(Rows *rows)
{
    csv_free(&rows->parser);
    free(rows->row.cells);
    free(rows->unquoted);
}

static inline void add_cell(Rows *rows, Cell cell)
{
    Row *row = &rows->row;
    cell = cell_trim(cell);
    if (row->count > MAX_COLUMNS || (rows->dialect.merge && cell.length == 0))
        return;
    if (row->count == rows->capacity) {
        rows->capacity *= 2;
        row->cells = memory_resize(row->cells, rows->capacity, sizeof(Cell));
    }
    row->cells[row->count++] = cell;
    row->filled = cell.length ? row->count : row->filled;
}

static void split_plain(Rows *rows, Cell line)
{
    const char *start = line.text, *end = line.text + line.length;
    const char delimiter = rows->dialect.delimiter, other = (char)(rows->dialect.merge ? '\t' : delimiter);
    rows->row.count = rows->row.filled = 0;
    for (const char *at = start; at < end; at++)
        if (*at == delimiter || *at == other) {
            add_cell(rows, (Cell){start, (size_t)(at - start)});
            start = at + 1;
        }
    add_cell(rows, (Cell){start, (size_t)(end - start)});
}

static void add_unquoted(void *text, size_t length, void *context)
{
    Rows *rows = context;
    char *copy = rows->unquoted + rows->unquoted_used;
    if (length)
        memcpy(copy, text, length);
    rows->unquoted_used += length;
    add_cell(rows, (Cell){copy, length});
}

static bool split_quoted(Rows *rows, Cell line)
{
    if (rows->unquoted_size < line.length) {
        rows->unquoted_size = 2 * line.length;
        rows->unquoted = memory_resize(rows->unquoted, rows->unquoted_size, 1);
    }
    rows->unquoted_used = rows->row.count = rows->row.filled = 0;
    struct csv_parser *parser = &rows->parser;
    csv_set_delim(parser, (unsigned char)rows->dialect.delimiter);
    if (csv_parse(parser, line.text, line.length, add_unquoted, NULL, rows) == line.length &&
        csv_fini(parser, add_unquoted, NULL, rows) == 0)
        return true;
    csv_free(parser);
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI);
    return false;
}

static Cell take_line(Rows *rows)
{
    const char *start = rows->at, *end = memchr(start, '\n', (size_t)(rows->end - start));
    rows->at = end ? end + 1 : rows->end;
    rows->line++;
    return (Cell){start, (size_t)((end ? end : rows->end) - start)};
}

/* Only if the result is a whole row: otherwise a stray quote would swallow the good lines after it. */
static bool split_over_lines(Rows *rows, Cell text)
{
    const char *at = rows->at;
    uint64_t line = rows->line;
    for (int i = 1; i < MAX_LINES_IN_ROW && rows->at < rows->end; i++) {
        Cell more = take_line(rows);
        text.length = (size_t)(more.text + more.length - text.text);
        if (split_quoted(rows, text) && (rows->width == 0 || rows->row.count == rows->width))
            return true;
    }
    rows->at = at;
    rows->line = line;
    return false;
}

/* A quote inside a cell, as in 12" pipe, is only a letter. */
static bool opens_quote(const Row *row)
{
    for (uint32_t i = 0; i < row->filled; i++)
        if (row->cells[i].length && row->cells[i].text[0] == '"')
            return true;
    return false;
}

static void split(Rows *rows, Cell line)
{
    Row *row = &rows->row;
    bool has_quote = memchr(line.text, '"', line.length);
    row->bad_quote = false;
    if (has_quote && split_quoted(rows, line))
        return;
    split_plain(rows, line);
    if (has_quote && opens_quote(row) && !split_over_lines(rows, line)) {
        split_plain(rows, line);
        row->bad_quote = true;
    }
}

const Row *rows_next(Rows *rows)
{
    Row *row = &rows->row;
    while (rows->at < rows->end) {
        row->line = rows->line;
        row->text = take_line(rows);
        split(rows, row->text);
        if (row->filled == 0)
            continue;
        for (uint32_t i = row->count; i < rows->width; i++)
            row->cells[i] = (Cell){"", 0};
        return row;
    }
    return NULL;
}

Row row_copy(const Row *row, uint32_t width)
{
    size_t count = row->count > width ? row->count : width, bytes = 0;
    for (uint32_t i = 0; i < row->count; i++)
        bytes += row->cells[i].length;
    Row copy = *row;
    copy.cells = memory_new(count * sizeof(Cell) + bytes + 1, 1);
    char *text = (char *)(copy.cells + count);
    for (uint32_t i = 0; i < count; i++) {
        Cell cell = i < row->count ? row->cells[i] : (Cell){"", 0};
        copy.cells[i] = (Cell){memcpy(text, cell.text, cell.length), cell.length};
        text += cell.length;
    }
    return copy;
}

Cell row_join(const Row *row, const uint32_t *columns, uint32_t count, char joint, char *buffer, size_t size)
{
    size_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        Cell cell = row->cells[columns[i]];
        if (cell.length == 0 || length + cell.length + 2 > size) {
            length = 0;
            break;
        }
        if (i)
            buffer[length++] = joint;
        memcpy(buffer + length, cell.text, cell.length);
        length += cell.length;
    }
    buffer[length] = '\0';
    return (Cell){buffer, length};
}
