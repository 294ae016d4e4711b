#include "common/io/flags.h"

#include <getopt.h>
#include <stdio.h>

#include "common/base/epoch.h"
#include "common/base/error.h"

enum {
    MAX_FLAGS = 32, /* below ':' and '?', which getopt_long returns too */
};

static void print_help(const Usage *usage, const ProgramFlag *flags, int count)
{
    printf("Usage: %s %s [FLAGS]\n\n%s\n\n", usage->program, usage->operands, usage->summary);
    for (const ProgramFlag *flag = flags; flag < flags + count; flag++) {
        int width = printf("  --%s %s", flag->name, flag->value_name ? flag->value_name : "");
        printf("%*s%s\n", (int)later(1, 30 - width), "", flag->help);
    }
}

char **flags_read(const Usage *usage, int argc, char **argv, int *status)
{
    ProgramFlag flags[MAX_FLAGS];
    struct option known[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    int count = 0;
    for (int list = 0; list < FLAG_LISTS; list++) {
        for (const ProgramFlag *flag = usage->flags[list]; flag && flag->name && count < MAX_FLAGS; flag++) {
            flags[count++] = *flag;
            known[count] = (struct option){flag->name, flag->value_name != NULL, NULL, count};
        }
    }
    *status = ERROR_INPUT;
    for (int found; (found = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (found == 'h') {
            print_help(usage, flags, count);
            *status = 0;
            return NULL;
        }
        if (found < 1 || found > count) {
            fprintf(stderr, "%s: '%s' %s; see '%s --help'\n", usage->program, argv[optind - 1],
                    found == ':' ? "needs a value" : "is not a flag", usage->program);
            return NULL;
        }
        *flags[found - 1].value = optarg ? optarg : "";
    }
    if (argc - optind == usage->operand_count)
        return argv + optind;
    fprintf(stderr, "%s: expected %s; see '%s --help'\n", usage->program, usage->operands, usage->program);
    return NULL;
}
