/* The wanted columns of a CSV file, line by line. Nothing here does I/O.
 *
 * The header is the first line that names a wanted column, which also settles the delimiter: comma,
 * semicolon or tab. So a title above it does no harm. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Sheet Sheet;

typedef enum {
    SHEET_ROW,
    SHEET_HEADER,
    SHEET_BLANK,
    SHEET_NO_HEADER, /* yet */
    SHEET_MALFORMED, /* bad quotes, or not as many cells as the header */
} SheetLine;

/* The names must outlive the sheet. With `new_headers`, a later line can be a header again. */
Sheet *sheet_new(const char *const *names, uint32_t count, bool new_headers);
void sheet_free(Sheet *sheet);

/* For a new file. */
void sheet_forget_header(Sheet *sheet);

SheetLine sheet_take(Sheet *sheet, const char *line, size_t size);

/* False if the header lacks the name, or has it twice. */
bool sheet_has_column(const Sheet *sheet, uint32_t name);

/* In the last row; "" if there is no such column. A decimal comma has become a point. */
const char *sheet_cell(const Sheet *sheet, uint32_t name);
