#include "cli/recording/number.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    EXACT_DIGITS = 15, /* a double holds these and their power of ten, so one division rounds rightly */
    LONGEST_NUMBER = 64,
    LONGEST_UNIT = 12,
};

/* Nearly every cell is like -12.34, and this is several times faster than strtod. */
static bool parse_plain(Cell cell, char mark, double *value)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *at = cell.text, *end = at + cell.length;
    bool negative = at < end && *at == '-';
    at += negative;
    if (at == end || end - at > EXACT_DIGITS || !is_digit(*at))
        return false;
    int64_t digits = 0;
    const char *fraction = NULL;
    for (; at < end; at++) {
        if (is_digit(*at))
            digits = 10 * digits + (*at - '0');
        else if (*at == mark && !fraction && at + 1 < end)
            fraction = at + 1;
        else
            return false;
    }
    double magnitude = (double)digits / powers[fraction ? end - fraction : 0];
    *value = negative ? -magnitude : magnitude;
    return true;
}

/* Moves the leading digits to `*out`. */
static size_t take_digits(Cell *rest, char **out)
{
    size_t count = 0;
    while (count < rest->length && is_digit(rest->text[count]))
        *(*out)++ = rest->text[count++];
    *rest = (Cell){rest->text + count, rest->length - count};
    return count;
}

static void take_sign(Cell *rest, char **out)
{
    if (cell_take(rest, "-") || cell_take(rest, "\u2212"))
        *(*out)++ = '-';
    else
        cell_take(rest, "+");
}

/* A separator and exactly three digits. */
static bool take_thousand(Cell *rest, char mark, char **out)
{
    Cell ahead = *rest;
    char *end = *out;
    bool separated = cell_take(&ahead, mark == '.' ? "," : ".") || cell_take_space(&ahead) ||
                     cell_take(&ahead, "'") || cell_take(&ahead, "\u2019");
    if (!separated || take_digits(&ahead, &end) != 3)
        return false;
    *rest = ahead;
    *out = end;
    return true;
}

static void take_exponent(Cell *rest, char **out)
{
    Cell ahead = *rest;
    char *end = *out;
    if (!cell_take(&ahead, "e") && !cell_take(&ahead, "E"))
        return;
    *end++ = 'e';
    take_sign(&ahead, &end);
    if (take_digits(&ahead, &end)) {
        *rest = ahead;
        *out = end;
    }
}

/* After a space it may hold digits, as in "ug/m3". Without one that would be an id, such as 1BY6. */
static bool take_unit(Cell rest, Cell *unit)
{
    bool spaced = cell_take_space(&rest);
    *unit = rest;
    if (rest.length == 0 || rest.length > LONGEST_UNIT)
        return rest.length == 0;
    for (size_t i = 0; i < rest.length; i++) {
        char c = rest.text[i];
        bool starts = is_letter(c) || c == '%' || (uint8_t)c >= 0x80;
        if (!starts && !(i > 0 && (c == '/' || (spaced && is_digit(c)))))
            return false;
    }
    return true;
}

static bool parse_any(Cell rest, char mark, double *value, Cell *unit)
{
    char text[LONGEST_NUMBER + 1], *end = text;
    if (rest.length > LONGEST_NUMBER)
        return false;
    take_sign(&rest, &end);
    const char *first = end;
    size_t digits = take_digits(&rest, &end);
    if (digits >= 1 && digits <= 3 && *first != '0')
        while (take_thousand(&rest, mark, &end))
            digits += 3;
    if (cell_take(&rest, mark == '.' ? "." : ",")) {
        *end++ = '.';
        digits += take_digits(&rest, &end);
    }
    if (digits == 0)
        return false;
    take_exponent(&rest, &end);
    *end = '\0';
    *value = strtod(text, NULL);
    return isfinite(*value) && take_unit(rest, unit);
}

/* (1.5) and 1.5-, as a spreadsheet's accounting formats have it. */
static bool parse_negated(Cell cell, char mark, double *value, Cell *unit)
{
    if (cell.length < 2 || cell.text[cell.length - 1] != (cell.text[0] == '(' ? ')' : '-'))
        return false;
    cell.length--;
    cell_take(&cell, "(");
    if (cell.length == 0 || !is_digit(cell.text[0]) || !parse_any(cell, mark, value, unit))
        return false;
    *value = -*value;
    return unit->length == 0;
}

bool number_parse(Cell cell, char mark, double *value, Cell *unit)
{
    *unit = (Cell){cell.text, 0};
    return parse_plain(cell, mark, value) || parse_any(cell, mark, value, unit) ||
           parse_negated(cell, mark, value, unit);
}

Spelling number_spelling(Cell cell, Cell *unit)
{
    double by_point, by_comma;
    Cell other_unit;
    if (!number_parse(cell, '.', &by_point, unit))
        return number_parse(cell, ',', &by_comma, unit) ? SPELLING_COMMA : SPELLING_TEXT;
    if (!number_parse(cell, ',', &by_comma, &other_unit))
        return SPELLING_POINT;
    return by_point == by_comma ? SPELLING_WHOLE : SPELLING_EITHER;
}
