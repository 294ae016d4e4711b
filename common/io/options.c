#include "common/io/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "common/io/address.h"

enum {
    MAX_FLAGS = 16,
};

typedef struct {
    ProgramFlag flags[MAX_FLAGS];
    int count;
} FlagTable;

static void add_flags(FlagTable *table, const ProgramFlag *flags)
{
    while (flags && flags->name && table->count < MAX_FLAGS)
        table->flags[table->count++] = *flags++;
}

static void print_help(const Program *program, const FlagTable *table)
{
    printf("Usage: %s FLEET.yaml%s [FLAGS]\n\n%s\nSIGHUP reloads the fleet file. SIGTERM and SIGINT stop it "
           "cleanly.\n\n",
           program->name, program->is_node ? " NAME" : "", program->summary);
    for (const ProgramFlag *flag = table->flags; flag < table->flags + table->count; flag++) {
        int width = printf("  --%s %s", flag->name, flag->value_name ? flag->value_name : "");
        printf("%*s%s\n", (int)later(1, 27 - width), "", flag->help);
    }
}

static bool read_flags(const Program *program, const FlagTable *table, int argc, char **argv, Error *error)
{
    struct option known[MAX_FLAGS + 1] = {{0}};
    for (int i = 0; i < table->count; i++)
        known[i] = (struct option){table->flags[i].name, table->flags[i].value_name != NULL, NULL, i + 1};
    for (int found; (found = getopt_long(argc, argv, ":", known, NULL)) != -1;) {
        if (found > table->count)
            return error_set(error, ERROR_INPUT, "%s: '%s' %s; see '%s --help'", program->name,
                             argv[optind - 1], found == ':' ? "needs a value" : "is not a flag",
                             program->name);
        *table->flags[found - 1].value = optarg ? optarg : "";
    }
    return true;
}

static bool read_address(Origin *origin, const Program *program, const char *text, Error *error)
{
    if (!text)
        return true;
    HostPort address = {0};
    bool good = scalar_parse_host_port(text, 0, &address) && origin_parse(origin, &address);
    free(address.host);
    return good ||
           error_set(error, ERROR_INPUT, "%s: '%s' is not an address such as 0.0.0.0:7410 or [::]:7410",
                     program->name, text);
}

static bool read_epoch(Epoch *epoch, const Program *program, const char *text, Error *error)
{
    if (!text)
        return true;
    char *end;
    *epoch = strtoll(text, &end, 10);
    return (*end == '\0' && *epoch > 0 && time_plausible(*epoch)) ||
           error_set(error, ERROR_INPUT, "%s: '%s' is not the number of an epoch", program->name, text);
}

bool options_parse(Options *options, const Program *program, int argc, char **argv, Error *error)
{
    *options = (Options){.first_epoch = EPOCH_DAWN, .last_epoch = EPOCH_NEVER};
    const char *json = NULL, *help = NULL, *listen = NULL, *relay = NULL, *first = NULL, *last = NULL;
    const ProgramFlag for_all[] = {
        {"help", NULL, "Print this", &help},
        {"json", NULL, "Log JSON lines", &json},
        {"listen", "ADDRESS:PORT", "Listen here instead of at the address in the fleet file", &listen},
        {NULL},
    };
    const ProgramFlag for_replay[] = {
        {"journal", "FILE", "For 'oddout replay --live': where the results go", &options->journal_path},
        {"last-epoch", "N", "For 'oddout replay --live': the end of the readings", &last},
        {NULL},
    };
    const ProgramFlag for_replayed_node[] = {
        {"first-epoch", "N", "For 'oddout replay --live': their start", &first},
        {"group-relay", "ADDRESS:PORT", "For 'oddout replay --live': send multicasts here", &relay},
        {NULL},
    };
    FlagTable table = {0};
    add_flags(&table, for_all);
    add_flags(&table, program->flags);
    add_flags(&table, for_replay);
    add_flags(&table, program->is_node ? for_replayed_node : NULL);
    if (!read_flags(program, &table, argc, argv, error))
        return false;
    options->json = json != NULL;
    options->help = help != NULL;
    if (options->help) {
        print_help(program, &table);
        return true;
    }
    if (argc - optind != 1 + program->is_node)
        return error_set(error, ERROR_INPUT, "%s: expected a fleet file%s; see '%s --help'", program->name,
                         program->is_node ? " and a node's name" : "", program->name);
    options->fleet_path = argv[optind];
    options->node_name = program->is_node ? argv[optind + 1] : NULL;
    return read_address(&options->listen, program, listen, error) &&
           read_address(&options->group_relay, program, relay, error) &&
           read_epoch(&options->first_epoch, program, first, error) &&
           read_epoch(&options->last_epoch, program, last, error);
}
