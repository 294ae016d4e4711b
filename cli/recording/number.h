/* Numbers as exports spell them: either decimal mark, grouped thousands, an exponent, a unit behind. */
#pragma once

#include "cli/recording/cell.h"

/* `mark` is '.' or ','. The value is finite, and the same as strtod's. `unit` is what follows the number,
 * such as "°C", and mostly empty. */
bool number_parse(Cell cell, char mark, double *value, Cell *unit);

/* What a cell says about its file's decimal mark. */
typedef enum {
    SPELLING_TEXT,   /* not a number */
    SPELLING_WHOLE,  /* 12: the same under both marks */
    SPELLING_POINT,  /* 12.5 */
    SPELLING_COMMA,  /* 12,5 */
    SPELLING_EITHER, /* 1.234 or 1,234: a different number under each mark */
    SPELLING_COUNT,
} Spelling;

Spelling number_spelling(Cell cell, Cell *unit);
