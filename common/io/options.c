#include "common/io/options.h"

#include <stdlib.h>

#include "common/base/error.h"
#include "common/config/scalar.h"
#include "common/io/address.h"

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

bool options_parse(Options *options, const Program *program, int argc, char **argv, int *status)
{
    *options = (Options){.first_epoch = EPOCH_DAWN, .last_epoch = EPOCH_NEVER};
    const char *json = NULL, *quiet = NULL, *listen = NULL, *relay = NULL, *first = NULL, *last = NULL;
    const ProgramFlag for_all[] = {
        {"json", NULL, "Log JSON lines", &json},
        {"quiet", NULL, "Do not log others that join or stop cleanly", &quiet},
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
    const Usage usage = {program->name,
                         program->is_node ? "FLEET.yaml NAME" : "FLEET.yaml",
                         program->summary,
                         1 + program->is_node,
                         {for_all, program->flags, for_replay, program->is_node ? for_replayed_node : NULL}};
    char **operands = flags_read(&usage, argc, argv, status);
    if (!operands)
        return false;
    options->fleet_path = operands[0];
    options->node_name = program->is_node ? operands[1] : NULL;
    options->json = json != NULL;
    options->quiet = quiet != NULL;
    Error error;
    bool good = read_address(&options->listen, program, listen, &error) &&
                read_address(&options->group_relay, program, relay, &error) &&
                read_epoch(&options->first_epoch, program, first, &error) &&
                read_epoch(&options->last_epoch, program, last, &error);
    *status = good ? 0 : error_report(&error);
    return good;
}
