/* The wanted columns of a CSV file, line by line. Nothing here does I/O.
 *
 * The header is the first line that names a wanted column, which also settles the delimiter: comma,
 * semicolon or tab. So a title above it does no harm. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Table Table;

typedef enum {
    TABLE_ROW,
    TABLE_HEADER,
    TABLE_BLANK,
    TABLE_NO_HEADER, /* yet */
    TABLE_MALFORMED, /* bad quotes, or not as many cells as the header */
} TableLine;

/* The names must outlive the table. With `new_headers`, a later line can be a header again. */
Table *table_new(const char *const *names, uint32_t count, bool new_headers);
void table_free(Table *table);

/* For a new file. */
void table_forget_header(Table *table);

TableLine table_take(Table *table, const char *line, size_t size);

/* False if the header lacks the name, or has it twice. */
bool table_has_column(const Table *table, uint32_t name);

/* In the last row; "" if there is no such column. A decimal comma has become a point. */
const char *table_cell(const Table *table, uint32_t name);
