/* What the usual names of columns, quantities and units mean. */
#pragma once

#include "cli/recording/cell.h"

typedef enum {
    ROLE_NONE,
    ROLE_TIME,
    ROLE_COUNTER,  /* numbers the rows or the epochs */
    ROLE_CALENDAR, /* its rank is 0 for the year, up to 5 for the second */
    ROLE_SENSOR,
    ROLE_QUANTITY,
    ROLE_VALUE,
    ROLE_UNIT,
    ROLE_DETAIL, /* a number that is no reading, such as a latitude */
} Role;

typedef struct {
    Role role;
    int rank; /* lower is more telling */
} Meaning;

/* Letter case, punctuation and anything after a comma or a bracket do not count. */
Meaning vocabulary_role(Cell name);

/* Bare or in brackets. */
bool vocabulary_is_unit(Cell cell);

/* The unit that a name carries, as in "Temp, °C" or "power [kW]"; empty if there is none. */
Cell vocabulary_unit_in(const char *name);

/* The kind of quantity that a name speaks of, such as "temperature"; NULL if there is none. */
const char *vocabulary_quantity_in(const char *name);

/* A name up to its first comma or bracket. */
Cell vocabulary_stem(Cell name);

/* `unit` may be NULL. */
bool vocabulary_is_celsius(const char *unit);
bool vocabulary_is_fahrenheit(const char *unit);
