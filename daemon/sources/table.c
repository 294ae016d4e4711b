#include "daemon/sources/table.h"

#include <csv.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"

#define NO_COLUMN UINT32_MAX
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DIGITS "0123456789"

struct Table {
    const char *const *names;
    uint32_t name_count, *columns;
    bool new_headers;
    char delimiter; /* 0 before the header */
    uint32_t width; /* of the header, without empty cells at its end */

    /* The last line. The arrays only grow, so that a row allocates nothing. */
    struct csv_parser parser;
    char *text, **cells;
    size_t capacity, used;
    uint32_t cell_count, filled_count;
};

Table *table_new(const char *const *names, uint32_t count, bool new_headers)
{
    Table *table = memory_new(1, sizeof *table);
    *table = (Table){names, count, memory_new(count, sizeof *table->columns), new_headers};
    csv_init(&table->parser, CSV_STRICT | CSV_STRICT_FINI);
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    csv_free(&table->parser);
    free(table->columns);
    free(table->text);
    free(table->cells);
    free(table);
}

void table_forget_header(Table *table)
{
    table->delimiter = 0;
}

static void add_cell(void *bytes, size_t size, void *context)
{
    Table *table = context;
    char *cell = table->cells[table->cell_count++] = table->text + table->used;
    if (size > 0) {
        memcpy(cell, bytes, size);
        table->filled_count = table->cell_count;
    }
    cell[size] = '\0';
    table->used += size + 1;
}

static int is_space(unsigned char byte)
{
    return byte == ' ' || byte == '\r';
}

static int is_end(unsigned char byte)
{
    return byte == '\n';
}

static bool split(Table *table, const char *line, size_t size, char delimiter)
{
    if (size + 2 > table->capacity) {
        table->capacity = 2 * size + 256;
        table->text = memory_resize(table->text, table->capacity, 1);
        table->cells = memory_resize(table->cells, table->capacity, sizeof *table->cells);
    }
    table->used = table->cell_count = table->filled_count = 0;
    struct csv_parser *parser = &table->parser;
    csv_set_delim(parser, (unsigned char)delimiter);
    csv_set_space_func(parser, is_space);
    csv_set_term_func(parser, is_end);
    if (csv_parse(parser, line, size, add_cell, NULL, table) == size &&
        csv_fini(parser, add_cell, NULL, table) == 0)
        return true;
    csv_free(parser);
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI);
    return false;
}

static uint32_t find_cell(const Table *table, const char *name, int (*compare)(const char *, const char *))
{
    uint32_t found = NO_COLUMN;
    for (uint32_t i = 0; i < table->filled_count; i++) {
        if (compare(table->cells[i], name) != 0)
            continue;
        if (found != NO_COLUMN)
            return NO_COLUMN;
        found = i;
    }
    return found;
}

/* Once there are rows, a name that is a number could be a reading. */
static bool names_a_column(const Table *table)
{
    for (uint32_t i = 0; i < table->filled_count; i++) {
        double number;
        if (!table->cells[i][0] || (table->delimiter && scalar_parse_number(table->cells[i], &number)))
            continue;
        for (uint32_t n = 0; n < table->name_count; n++)
            if (strcasecmp(table->cells[i], table->names[n]) == 0)
                return true;
    }
    return false;
}

static TableLine take_header(Table *table, char delimiter)
{
    table->delimiter = delimiter;
    table->width = table->filled_count;
    for (uint32_t n = 0; n < table->name_count; n++) {
        table->columns[n] = find_cell(table, table->names[n], strcmp);
        if (table->columns[n] == NO_COLUMN)
            table->columns[n] = find_cell(table, table->names[n], strcasecmp);
    }
    return TABLE_HEADER;
}

static TableLine find_header(Table *table, const char *line, size_t size)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (size >= mark && memcmp(line, BYTE_ORDER_MARK, mark) == 0) {
        line += mark;
        size -= mark;
    }
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++)
        if (split(table, line, size, *delimiter) && names_a_column(table))
            return take_header(table, *delimiter);
    return TABLE_NO_HEADER;
}

/* Only semicolons tell that 1,234 is not over a thousand. */
static void fix_decimal_comma(char *cell, char delimiter)
{
    char *comma = cell + strspn(cell, "+-" DIGITS);
    size_t decimals = *comma == ',' ? strspn(comma + 1, DIGITS) : 0;
    if (decimals > 0 && (delimiter == ';' || decimals != 3))
        *comma = '.';
}

TableLine table_take(Table *table, const char *line, size_t size)
{
    if (memchr(line, '\0', size))
        return TABLE_MALFORMED;
    if (!table->delimiter)
        return find_header(table, line, size);
    if (!split(table, line, size, table->delimiter))
        return TABLE_MALFORMED;
    if (table->filled_count == 0)
        return TABLE_BLANK;
    if (table->new_headers && names_a_column(table))
        return take_header(table, table->delimiter);
    if (table->cell_count < table->width || table->filled_count > table->width)
        return TABLE_MALFORMED;
    for (uint32_t n = 0; n < table->name_count; n++)
        if (table_has_column(table, n))
            fix_decimal_comma(table->cells[table->columns[n]], table->delimiter);
    return TABLE_ROW;
}

bool table_has_column(const Table *table, uint32_t name)
{
    return table->delimiter && table->columns[name] != NO_COLUMN;
}

const char *table_cell(const Table *table, uint32_t name)
{
    return table_has_column(table, name) ? table->cells[table->columns[name]] : "";
}
