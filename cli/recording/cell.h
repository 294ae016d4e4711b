/* One cell of a table: a stretch of text that someone else owns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *text; /* not terminated */
    size_t length;
} Cell;

static inline Cell cell_of(const char *text)
{
    return (Cell){text, strlen(text)};
}

static inline bool cell_equal(Cell a, Cell b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\0';
}

static inline Cell cell_trim(Cell cell)
{
    while (cell.length && is_blank(cell.text[cell.length - 1]))
        cell.length--;
    while (cell.length && is_blank(cell.text[0]))
        cell = (Cell){cell.text + 1, cell.length - 1};
    return cell;
}

/* Removes `prefix` if the cell starts with it. */
bool cell_take(Cell *cell, const char *prefix);

/* Removes one space of any width, as spreadsheets write them inside numbers and times. */
bool cell_take_space(Cell *cell);

/* The position of the cell among words that '|' separates, in any letter case; or -1. */
int cell_among(Cell cell, const char *words);

/* Empty, or one of the words for "no value". */
bool cell_is_missing(Cell cell);

/* A new string that is safe to print and valid UTF-8, cut at MAX_NAME_BYTES. */
char *cell_printable(Cell cell);

/* Removes the first item of a list such as "a, b, c". */
Cell list_take(const char **list, char separator);

/* Appends to a new or NULL string of items with commas between them, which ends in "..." when it is long. */
void listing_add(char **listing, const char *item);

/* Removes the next run of letters and whatever is before it. Empty at the end of the text. */
Cell word_take(const char **text);
