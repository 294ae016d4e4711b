#include "common/io/flags.h"

#include <getopt.h>
#include <stdio.h>

#include "common/base/epoch.h"
#include "common/base/error.h"

enum {
    MAX_FLAGS = 64,
    FIRST_FLAG = 256, /* above the characters that getopt_long returns */
};

static void print_flag(const ProgramFlag *flag, bool is_first)
{
    if (!*flag->name) {
        printf("\n%s\n", flag->help);
        return;
    }
    if (is_first)
        putchar('\n');
    int width = printf("  --%s %s", flag->name, flag->value_name ? flag->value_name : "");
    printf("%*s%s\n", (int)later(1, 29 - width), "", flag->help);
}

static void print_help(const Usage *usage)
{
    printf("Usage: %s %s [FLAGS]\n\n%s\n", usage->program, usage->operands, usage->summary);
    for (int list = 0, printed = 0; list < FLAG_LISTS; list++)
        for (const ProgramFlag *flag = usage->flags[list]; flag && flag->name; flag++)
            print_flag(flag, printed++ == 0);
}

/* Gives what getopt_long gave for the first thing that is not in the table, or -1. */
static int take_flags(const Usage *usage, int argc, char **argv)
{
    const char **values[MAX_FLAGS];
    struct option known[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    int count = 0, found;
    for (int list = 0; list < FLAG_LISTS; list++) {
        for (const ProgramFlag *flag = usage->flags[list]; flag && flag->name && count < MAX_FLAGS; flag++) {
            if (!*flag->name)
                continue;
            known[count + 1] =
                (struct option){flag->name, flag->value_name != NULL, NULL, FIRST_FLAG + count};
            values[count++] = flag->value;
        }
    }
    while ((found = getopt_long(argc, argv, ":h", known, NULL)) >= FIRST_FLAG && found < FIRST_FLAG + count)
        *values[found - FIRST_FLAG] = optarg ? optarg : "";
    return found;
}

char **flags_read(const Usage *usage, int argc, char **argv, int *status)
{
    int found = take_flags(usage, argc, argv), given = argc - optind;
    *status = found == 'h' ? 0 : ERROR_INPUT;
    if (found == -1 && (usage->operand_count == ONE_OR_MORE ? given > 0 : given == usage->operand_count))
        return argv + optind;
    if (found == 'h')
        print_help(usage);
    else if (found == -1)
        fprintf(stderr, "%s: expected %s; see '%s --help'\n", usage->program, usage->operands,
                usage->program);
    else
        fprintf(stderr, "%s: '%s' %s; see '%s --help'\n", usage->program, argv[optind - 1],
                found == ':' ? "needs a value" : "is not a flag", usage->program);
    return NULL;
}
