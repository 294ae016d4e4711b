/* A table for a terminal, and the wording of what stands in it. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "common/config/scalar.h"

enum {
    MAX_COLUMNS = 10,
};

/* It starts zeroed. */
typedef struct {
    char **cells; /* NULL ends a row */
    size_t cell_count;
    size_t widths[MAX_COLUMNS];
} Columns;

/* Each cell is made safe to show. A NULL cell is left out, so a column can be optional. */
#define COLUMNS_ROW(columns, ...)                                                                            \
    columns_row(columns, (const char *const[]){__VA_ARGS__},                                                 \
                sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))
void columns_row(Columns *columns, const char *const *cells, size_t count);

/* Prints the rows, and frees them. */
void columns_print(Columns *columns, FILE *out);

/* A line with users' text in it. */
void print_line(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Rounded for reading: "0.4s", "12s", "5m", "3h 20m", "2d 4h". */
ScalarText span_text(int64_t span_ms);
/* "812 B", "3.4 MB". */
ScalarText bytes_text(double bytes);
ScalarText count_text(int64_t count);
