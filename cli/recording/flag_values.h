/* The values of flags that the commands on recorded files share. A reader accepts a flag that was not given
 * (NULL), and then leaves its result alone. */
#pragma once

#include "cli/recording/table.h"

/* Always returns false. */
bool flag_refuse(Error *error, const char *flag, const char *text, const char *expected);

bool flag_number(const char *flag, const char *text, double low, double high, const char *expected,
                 double *number, Error *error);

bool flag_count(const char *flag, const char *text, uint32_t *count, Error *error);

/* `words` are joined by |. The position is -1 if the flag was not given. */
bool flag_word(const char *flag, const char *text, const char *words, int *position, Error *error);

/* As typed after --delimiter, --decimal and --header-line. */
typedef struct {
    const char *delimiter, *decimal, *header_line;
} TableFlags;

bool flag_table_options(const TableFlags *flags, TableOptions *options, Error *error);
