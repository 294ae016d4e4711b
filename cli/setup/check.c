#include "cli/commands.h"

#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/setup/describe.h"
#include "common/base/memory.h"
#include "common/config/config.h"

static const char usage[] = "Usage: oddout check [--no-key] [--quiet] FLEET.yaml\n\n"
                            "Validates a fleet file, and prints its effective settings and neighborhoods.\n\n"
                            "  --no-key  Do not read the key, as on a machine that is not in the fleet\n"
                            "  --quiet   Print only errors and warnings\n";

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
    static const struct option flags[] = {{"no-key", no_argument, NULL, 'k'},
                                          {"quiet", no_argument, NULL, 'q'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    bool without_keys = false, quiet = false;
    int flag;
    while ((flag = getopt_long(argc, argv, "hq", flags, NULL)) == 'k' || flag == 'q')
        *(flag == 'k' ? &without_keys : &quiet) = true;
    if (flag == -1 && optind + 1 == argc)
        return check(argv[optind], without_keys, quiet);
    fputs(usage, flag == 'h' ? stdout : stderr);
    return flag == 'h' ? ERROR_NONE : ERROR_INPUT;
}
