#include "cli/commands.h"

#include <stdio.h>
#include <sys/stat.h>

#include "cli/setup/describe.h"
#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/io/flags.h"

static void warn_of_open_key(const char *path)
{
    struct stat status;
    if (path && stat(path, &status) == 0 && (status.st_mode & S_IROTH))
        fprintf(stderr, "warning: every user of this host can read the key %s\n", path);
}

static void warn_of_unjudged(const Fleet *fleet)
{
    bool *compared = memory_new(fleet->sensor_count, sizeof *compared);
    for (uint32_t i = 0; i < fleet->monitor_count; i++) {
        const FleetMonitor *monitor = &fleet->monitors[i];
        for (uint32_t m = 0; m < monitor->member_count; m++) {
            compared[monitor->members[m].sensor] = true;
            if (monitor->members[m].neighbor_count == 0)
                fprintf(stderr, "warning: '%s' has no neighbors in the monitor '%s', so it stays unjudged\n",
                        fleet_member_sensor(fleet, i, m)->name, monitor->name);
        }
    }
    for (uint32_t s = 0; s < fleet->sensor_count; s++)
        if (!compared[s])
            fprintf(stderr, "warning: '%s' is in no monitor\n", fleet->sensors[s].name);
    free(compared);
}

static int check(const char *path, bool without_keys, bool quiet)
{
    char *key_paths[MAX_KEYS] = {0};
    Error error;
    Fleet *fleet =
        config_load(path, (ConfigOptions){.without_keys = without_keys, .key_paths = key_paths}, &error);
    if (!fleet)
        return error_report(&error);
    if (!quiet)
        describe_fleet(fleet, key_paths, stdout);
    int status = fflush(stdout) == 0 ? ERROR_NONE : ERROR_SYSTEM;
    warn_of_unjudged(fleet);
    for (uint32_t i = 0; i < MAX_KEYS; i++) {
        warn_of_open_key(key_paths[i]);
        free(key_paths[i]);
    }
    fleet_free(fleet);
    return status;
}

int command_check(int argc, char **argv)
{
    const char *without_keys = NULL, *quiet = NULL;
    const ProgramFlag flags[] = {
        {"no-key", NULL, "Do not read the key, as on a machine outside the fleet", &without_keys},
        {"quiet", NULL, "Print only errors and warnings", &quiet},
        {NULL},
    };
    Usage usage = {"oddout check",
                   "FLEET.yaml",
                   "Validates a fleet file, and prints its effective settings and neighborhoods.",
                   1,
                   {flags}};
    int status;
    char **operands = flags_read(&usage, argc, argv, &status);
    return operands ? check(operands[0], without_keys != NULL, quiet != NULL) : status;
}
