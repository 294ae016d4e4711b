#include "cli/setup/arguments.h"

#include <getopt.h>
#include <stdio.h>

#include "common/base/error.h"

const char *arguments_operand(int argc, char **argv, const char *usage, const char *fallback, int *status)
{
    static const struct option flags[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int flag = getopt_long(argc, argv, "h", flags, NULL);
    if (flag == -1 && optind + 1 == argc)
        return argv[optind];
    if (flag == -1 && optind == argc && fallback)
        return fallback;
    fputs(usage, flag == 'h' ? stdout : stderr);
    *status = flag == 'h' ? ERROR_NONE : ERROR_INPUT;
    return NULL;
}
