#include "cli/replay/command_line.h"

#include <getopt.h>
#include <stdio.h>

#include "common/base/error.h"

enum {
    MAX_FLAGS = 64,
    FIRST_FLAG = 256,
};

static void print_help(const Usage *usage)
{
    printf("Usage: %s %s [FLAGS]\n\n%s\n", usage->program, usage->operands, usage->summary);
    for (int list = 0; list < FLAG_LISTS; list++)
        for (const ProgramFlag *flag = usage->flags[list]; flag && flag->name; flag++) {
            int width =
                *flag->name ? printf("  --%s %s", flag->name, flag->value_name ? flag->value_name : "") : 0;
            printf(width ? "%*s%s\n" : "%*s\n%s\n", width ? 29 - width : 0, "", flag->help);
        }
}

char **command_line_read(const Usage *usage, int argc, char **argv, int *status)
{
    const char **values[MAX_FLAGS];
    struct option known[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    int count = 0, found;
    for (int list = 0; list < FLAG_LISTS; list++)
        for (const ProgramFlag *flag = usage->flags[list]; flag && flag->name; flag++)
            if (*flag->name) {
                values[count] = flag->value;
                known[count + 1] =
                    (struct option){flag->name, flag->value_name != NULL, NULL, FIRST_FLAG + count};
                count++;
            }
    while ((found = getopt_long(argc, argv, ":h", known, NULL)) >= FIRST_FLAG)
        *values[found - FIRST_FLAG] = optarg ? optarg : "";
    *status = found == 'h' ? 0 : ERROR_INPUT;
    if (found == 'h')
        print_help(usage);
    else if (found != -1)
        fprintf(stderr, "%s: '%s' %s; see '%s --help'\n", usage->program, argv[optind - 1],
                found == ':' ? "needs a value" : "is not a flag", usage->program);
    else if (optind == argc)
        fprintf(stderr, "%s: expected %s; see '%s --help'\n", usage->program, usage->operands,
                usage->program);
    return found == -1 && optind < argc ? argv + optind : NULL;
}
