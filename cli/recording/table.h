/* A table as people save it: any common delimiter, titles above the header, units below it, or no header.
 *
 * Open it, settle the decimal marks of the columns that hold numbers, then walk its rows. */
#pragma once

#include "cli/recording/rows.h"
#include "common/base/error.h"

#define NO_HEADER (-1)

/* Zeroed: find everything out from the file. */
typedef struct {
    char delimiter, decimal_mark;
    int64_t header_line; /* or NO_HEADER */
    const char *names;   /* for the columns, separated by commas */
} TableOptions;

typedef struct {
    char *name; /* printable; its number if the table has no header */
    char *unit; /* from a row of units, or from behind its numbers; may be NULL */
    /* Counts over the sample. A cell such as 20240131 is both a number and a date. */
    uint32_t filled, numbers, wholes, dates, clocks, distinct;
    char decimal_mark;
    Cell suffix; /* that most of its numbers have */
} Column;

typedef struct {
    char *name; /* of the file, printable */
    char *text;
    Dialect dialect;
    Column *columns;
    uint32_t column_count;
    char decimal_mark; /* if the user has named it */
    bool has_names;
    bool ragged;          /* rows often leave out their last cells */
    uint64_t header_line; /* 0 if there is none */
    Cell body;
    uint64_t body_line;
    Row *sample; /* whole rows in file order: all of them, or stretches from all over the body */
    uint32_t sample_count;
} Table;

/* `path` may be "-" for standard input, and may be compressed with gzip. NULL on failure. */
Table *table_open(const char *path, const TableOptions *options, Error *error);
Table *table_from_memory(const char *name, const void *bytes, size_t size, const TableOptions *options,
                         Error *error);
void table_free(Table *table);

void table_rows(const Table *table, Rows *rows);

/* False for a row that was cut short, has too many cells or a broken quote. */
static inline bool table_row_is_whole(const Table *table, const Row *row)
{
    return !row->bad_quote && row->filled <= table->column_count &&
           (row->count >= table->column_count || table->ragged);
}

/* By name in any letter case, by number from 1, or by the start of just one name. NOT_FOUND otherwise. */
uint32_t table_find_column(const Table *table, const char *name);

/* Each column of a list such as "date,time", up to `limit`. The message names `flag`. */
bool table_find_columns(const Table *table, const char *flag, const char *list, uint32_t *columns,
                        uint32_t limit, uint32_t *count, Error *error);

/* Sets the decimal mark of these columns. Fails if their numbers can be read in two ways. */
bool table_settle_decimals(Table *table, const uint32_t *columns, uint32_t count, Error *error);

/* False for anything but a number, with no unit or the column's. */
bool column_number(const Column *column, Cell cell, double *value);
