/* A command line, read and explained from one table. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;       /* "" makes `help` a heading */
    const char *value_name; /* NULL for a switch, whose value becomes "" */
    const char *help;
    const char **value;
} ProgramFlag;

enum {
    FLAG_LISTS = 4,
};

#define ONE_OR_MORE (-1)

typedef struct {
    const char *program, *operands, *summary;
    int operand_count;                    /* or ONE_OR_MORE */
    const ProgramFlag *flags[FLAG_LISTS]; /* each may be NULL, and ends with a flag without a name */
} Usage;

/* Gives the operands, ended by NULL. After --help or a wrong call, which it has explained, it gives NULL and
 * an exit status.
 */
char **flags_read(const Usage *usage, int argc, char **argv, int *status);
