#include "daemon/sources/sheet.h"

#include <csv.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"

#define NO_COLUMN UINT32_MAX
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define DIGITS "0123456789"

struct Sheet {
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

Sheet *sheet_new(const char *const *names, uint32_t count, bool new_headers)
{
    Sheet *sheet = memory_new(1, sizeof *sheet);
    *sheet = (Sheet){names, count, memory_new(count, sizeof *sheet->columns), new_headers};
    csv_init(&sheet->parser, CSV_STRICT | CSV_STRICT_FINI);
    return sheet;
}

void sheet_free(Sheet *sheet)
{
    if (!sheet)
        return;
    csv_free(&sheet->parser);
    free(sheet->columns);
    free(sheet->text);
    free(sheet->cells);
    free(sheet);
}

void sheet_forget_header(Sheet *sheet)
{
    sheet->delimiter = 0;
}

static void add_cell(void *bytes, size_t size, void *context)
{
    Sheet *sheet = context;
    char *cell = sheet->cells[sheet->cell_count++] = sheet->text + sheet->used;
    if (size > 0) {
        memcpy(cell, bytes, size);
        sheet->filled_count = sheet->cell_count;
    }
    cell[size] = '\0';
    sheet->used += size + 1;
}

static int is_space(unsigned char byte)
{
    return byte == ' ' || byte == '\r';
}

static int is_end(unsigned char byte)
{
    return byte == '\n';
}

static bool split(Sheet *sheet, const char *line, size_t size, char delimiter)
{
    if (size + 2 > sheet->capacity) {
        sheet->capacity = 2 * size + 256;
        sheet->text = memory_resize(sheet->text, sheet->capacity, 1);
        sheet->cells = memory_resize(sheet->cells, sheet->capacity, sizeof *sheet->cells);
    }
    sheet->used = sheet->cell_count = sheet->filled_count = 0;
    struct csv_parser *parser = &sheet->parser;
    csv_set_delim(parser, (unsigned char)delimiter);
    csv_set_space_func(parser, is_space);
    csv_set_term_func(parser, is_end);
    if (csv_parse(parser, line, size, add_cell, NULL, sheet) == size &&
        csv_fini(parser, add_cell, NULL, sheet) == 0)
        return true;
    csv_free(parser);
    csv_init(parser, CSV_STRICT | CSV_STRICT_FINI);
    return false;
}

static uint32_t find_cell(const Sheet *sheet, const char *name, int (*compare)(const char *, const char *))
{
    uint32_t found = NO_COLUMN;
    for (uint32_t i = 0; i < sheet->filled_count; i++) {
        if (compare(sheet->cells[i], name) != 0)
            continue;
        if (found != NO_COLUMN)
            return NO_COLUMN;
        found = i;
    }
    return found;
}

/* Once there are rows, a name that is a number could be a reading. */
static bool names_a_column(const Sheet *sheet)
{
    for (uint32_t i = 0; i < sheet->filled_count; i++) {
        double number;
        if (!sheet->cells[i][0] || (sheet->delimiter && scalar_parse_number(sheet->cells[i], &number)))
            continue;
        for (uint32_t n = 0; n < sheet->name_count; n++)
            if (strcasecmp(sheet->cells[i], sheet->names[n]) == 0)
                return true;
    }
    return false;
}

static SheetLine take_header(Sheet *sheet, char delimiter)
{
    sheet->delimiter = delimiter;
    sheet->width = sheet->filled_count;
    for (uint32_t n = 0; n < sheet->name_count; n++) {
        sheet->columns[n] = find_cell(sheet, sheet->names[n], strcmp);
        if (sheet->columns[n] == NO_COLUMN)
            sheet->columns[n] = find_cell(sheet, sheet->names[n], strcasecmp);
    }
    return SHEET_HEADER;
}

static SheetLine find_header(Sheet *sheet, const char *line, size_t size)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    if (size >= mark && memcmp(line, BYTE_ORDER_MARK, mark) == 0) {
        line += mark;
        size -= mark;
    }
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++)
        if (split(sheet, line, size, *delimiter) && names_a_column(sheet))
            return take_header(sheet, *delimiter);
    return SHEET_NO_HEADER;
}

/* Only semicolons tell that 1,234 is not over a thousand. */
static void fix_decimal_comma(char *cell, char delimiter)
{
    char *comma = cell + strspn(cell, "+-" DIGITS);
    size_t decimals = *comma == ',' ? strspn(comma + 1, DIGITS) : 0;
    if (decimals > 0 && (delimiter == ';' || decimals != 3))
        *comma = '.';
}

SheetLine sheet_take(Sheet *sheet, const char *line, size_t size)
{
    if (memchr(line, '\0', size))
        return SHEET_MALFORMED;
    if (!sheet->delimiter)
        return find_header(sheet, line, size);
    if (!split(sheet, line, size, sheet->delimiter))
        return SHEET_MALFORMED;
    if (sheet->filled_count == 0)
        return SHEET_BLANK;
    if (sheet->new_headers && names_a_column(sheet))
        return take_header(sheet, sheet->delimiter);
    if (sheet->cell_count < sheet->width || sheet->filled_count > sheet->width)
        return SHEET_MALFORMED;
    for (uint32_t n = 0; n < sheet->name_count; n++)
        if (sheet_has_column(sheet, n))
            fix_decimal_comma(sheet->cells[sheet->columns[n]], sheet->delimiter);
    return SHEET_ROW;
}

bool sheet_has_column(const Sheet *sheet, uint32_t name)
{
    return sheet->delimiter && sheet->columns[name] != NO_COLUMN;
}

const char *sheet_cell(const Sheet *sheet, uint32_t name)
{
    return sheet_has_column(sheet, name) ? sheet->cells[sheet->columns[name]] : "";
}
