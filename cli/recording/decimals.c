/* Whether 1,234 is a little more than one or a lot. */
#include "cli/recording/table.h"

#include <inttypes.h>

#include "cli/recording/number.h"
#include "common/base/memory.h"

enum {
    ENOUGH_EVIDENCE = 100,
};

typedef struct {
    uint64_t spelled[SPELLING_COUNT];
    bool has_hundreds; /* 987 beside 1.234 suggests grouped thousands */
    char *doubtful;    /* the first cell that can be read in two ways */
    uint64_t doubtful_line;
} Spellings;

static void count_cell(Spellings *spellings, const Row *row, uint32_t column)
{
    Cell cell = row->cells[column], unit;
    Spelling spelling = number_spelling(cell, &unit);
    spellings->spelled[spelling]++;
    spellings->has_hundreds |= spelling == SPELLING_WHOLE && cell.length == 3 && cell.text[0] != '-';
    if (spelling == SPELLING_EITHER && !spellings->doubtful) {
        spellings->doubtful = cell_printable(cell);
        spellings->doubtful_line = row->line;
    }
}

/* 0 if there is no majority. */
static char shown_mark(const Spellings *spellings)
{
    uint64_t points = spellings->spelled[SPELLING_POINT], commas = spellings->spelled[SPELLING_COMMA];
    return (char)(points + commas == 0 ? 0 : commas > points ? ',' : '.');
}

static Spellings count_file(const Table *table, const uint32_t *columns, uint32_t count)
{
    Spellings spellings = {0};
    Rows rows;
    table_rows(table, &rows);
    for (const Row *row; (row = rows_next(&rows));) {
        bool has_mark = memchr(row->text.text, '.', row->text.length) ||
                        memchr(row->text.text, table->dialect.delimiter == ',' ? '"' : ',', row->text.length);
        if (!table_row_is_whole(table, row) || (!has_mark && spellings.has_hundreds))
            continue;
        for (uint32_t i = 0; i < count; i++)
            count_cell(&spellings, row, columns[i]);
        if (spellings.spelled[SPELLING_POINT] + spellings.spelled[SPELLING_COMMA] >= ENOUGH_EVIDENCE)
            break;
    }
    rows_close(&rows);
    return spellings;
}

/* Loggers that always write three decimals are common. They use commas only between semicolons. */
static char likely_mark(const Table *table, const Spellings *spellings)
{
    char mark = spellings->doubtful && strchr(spellings->doubtful, ',') ? ',' : '.';
    if (!spellings->doubtful || (mark == '.' && table->dialect.delimiter == ','))
        return '.';
    return (char)(spellings->has_hundreds || (mark == ',' && table->dialect.delimiter != ';') ? 0 : mark);
}

static char file_mark(const Table *table, const uint32_t *columns, uint32_t count, Error *error)
{
    Spellings spellings = count_file(table, columns, count);
    char mark = (char)(shown_mark(&spellings) ? shown_mark(&spellings) : likely_mark(table, &spellings));
    if (!mark)
        error_set(error, ERROR_INPUT,
                  "%s:%" PRIu64 ": '%s' could have three decimals or be thousands; "
                  "give --decimal point or --decimal comma",
                  table->name, spellings.doubtful_line, spellings.doubtful);
    free(spellings.doubtful);
    return mark;
}

/* A column that was pasted in from elsewhere keeps its own mark. */
static char column_mark(const Table *table, uint32_t column, char otherwise)
{
    Spellings spellings = {0};
    for (uint32_t r = 0; r < table->sample_count; r++)
        count_cell(&spellings, &table->sample[r], column);
    free(spellings.doubtful);
    uint64_t shown = spellings.spelled[SPELLING_POINT] + spellings.spelled[SPELLING_COMMA];
    return (char)(shown > spellings.spelled[SPELLING_EITHER] ? shown_mark(&spellings) : otherwise);
}

bool table_settle_decimals(Table *table, const uint32_t *columns, uint32_t count, Error *error)
{
    char mark = (char)(table->decimal_mark ? table->decimal_mark : file_mark(table, columns, count, error));
    for (uint32_t i = 0; mark && i < count; i++)
        table->columns[columns[i]].decimal_mark =
            (char)(table->decimal_mark ? mark : column_mark(table, columns[i], mark));
    return mark != 0;
}
