#include "cli/recording/flag_values.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"

bool flag_refuse(Error *error, const char *flag, const char *text, const char *expected)
{
    char *shown = cell_printable(cell_of(text));
    error_set(error, ERROR_INPUT, "--%s: expected %s, not '%s'", flag, expected, shown);
    free(shown);
    return false;
}

bool flag_number(const char *flag, const char *text, double low, double high, const char *expected,
                 double *number, Error *error)
{
    return !text || (scalar_parse_number(text, number) && *number >= low && *number <= high) ||
           flag_refuse(error, flag, text, expected);
}

bool flag_count(const char *flag, const char *text, uint32_t *count, Error *error)
{
    if (!text)
        return true;
    double number = 0;
    const char *expected = "a whole number from 1";
    if (!flag_number(flag, text, 1, 1e9, expected, &number, error))
        return false;
    *count = (uint32_t)number;
    return *count == number || flag_refuse(error, flag, text, expected);
}

bool flag_word(const char *flag, const char *text, const char *words, int *position, Error *error)
{
    *position = text ? cell_among(cell_of(text), words) : -1;
    return !text || *position >= 0 || flag_refuse(error, flag, text, words);
}

static bool read_delimiter(const char *text, char *delimiter, Error *error)
{
    int named = text ? cell_among(cell_of(text), "comma|semicolon|tab|\\t|space") : -1;
    if (named >= 0)
        *delimiter = ",;\t\t "[named];
    else if (text && strlen(text) == 1 && !strchr("\"\r\n", *text))
        *delimiter = *text;
    return !text || *delimiter || flag_refuse(error, "delimiter", text, "one character, tab or space");
}

bool flag_table_options(const TableFlags *flags, TableOptions *options, Error *error)
{
    int decimal;
    uint32_t header_line = 0;
    bool no_header = flags->header_line && cell_among(cell_of(flags->header_line), "none|0") >= 0;
    if (!flag_word("decimal", flags->decimal, "point|comma|.|,", &decimal, error) ||
        !read_delimiter(flags->delimiter, &options->delimiter, error) ||
        (!no_header && !flag_count("header-line", flags->header_line, &header_line, error)))
        return false;
    options->decimal_mark = (char)(decimal < 0 ? 0 : ".,"[decimal % 2]);
    options->header_line = no_header ? NO_HEADER : (int64_t)header_line;
    return true;
}
