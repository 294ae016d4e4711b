/* Cuts text into rows of cells. A fault in a line costs that line only. */
#pragma once

#include <csv.h>
#include <stdint.h>

#include "cli/recording/cell.h"

typedef struct {
    char delimiter;
    bool merge; /* a run of spaces or tabs is one delimiter */
} Dialect;

typedef struct {
    Cell *cells;
    uint32_t count;  /* no more than MAX_COLUMNS + 1 */
    uint32_t filled; /* without the empty cells at the end */
    uint64_t line;
    Cell text;
    bool bad_quote;
} Row;

typedef struct {
    Dialect dialect;
    const char *at, *end;
    uint64_t line;
    uint32_t width; /* if not 0, a quoted cell may span lines where that gives a row of this width */
    Row row;        /* valid until the next call */
    uint32_t capacity;
    struct csv_parser parser;
    char *unquoted;
    size_t unquoted_used, unquoted_size;
} Rows;

/* Lines end with '\n'. `line` is the number of the first. */
void rows_open(Rows *rows, Dialect dialect, Cell text, uint64_t line, uint32_t width);
void rows_close(Rows *rows);

/* The next row that is not empty, or NULL. It has at least `width` cells to look at, whatever its count. */
const Row *rows_next(Rows *rows);

/* A copy with at least `width` cells, which points into the same text; free its `cells`. */
Row row_copy(const Row *row, uint32_t width);

/* These cells as one terminated text in `buffer`; empty if one of them is, or if they do not fit. */
Cell row_join(const Row *row, const uint32_t *columns, uint32_t count, char joint, char *buffer, size_t size);
