#include "cli/commands.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/config/key_file.h"
#include "common/io/flags.h"

static const Usage usage = {"oddout init", "DIR",
                            "Writes DIR/fleet.yaml and its key: four nodes on this host, with generated "
                            "readings.\nIt never overwrites a file.",
                            1};

static const char fleet_text[] =
    "# An oddout fleet. Every host gets this same file, and the key beside it.\n"
    "key: fleet.key\n"
    "\n"
    "# Short times, so that there is something to watch. The defaults are 1m, 5m and 5m.\n"
    "epoch: 1s\n"
    "raise_after: 5s\n"
    "clear_after: 5s\n"
    "heartbeat: 10s\n"
    "\n"
    "coordinator:\n"
    "  address: 127.0.0.1:7400\n"
    "\n"
    "# Settings for all sensors. A node or a sensor can have its own.\n"
    "defaults:\n"
    "  unit: C\n"
    "  max_age: 10s\n"
    "  generator: {base: 20, swing: 2, period: 10m, noise: 0.1}\n"
    "  # For real readings, replace the generator, say with:\n"
    "  # mqtt: {broker: localhost, topic: \"zigbee2mqtt/{sensor}\"}\n"
    "  # field: temperature\n"
    "\n"
    "# A node without a list of `sensors` has one, with the node's name.\n"
    "nodes:\n"
    "  north: {address: \"127.0.0.1:7410\"}\n"
    "  east: {address: \"127.0.0.1:7411\"}\n"
    "  south: {address: \"127.0.0.1:7412\"}\n"
    "  west:\n"
    "    address: 127.0.0.1:7413\n"
    "    # Remove the next line's '#' to see an outlier:\n"
    "    # generator: {faults: [{step: 5, after: 10s, for: 30s}]}\n"
    "\n"
    "monitors:\n"
    "  temperature:\n"
    "    threshold: 2  # two readings that are further apart are dissimilar\n"
    "    neighbors: all\n";

static bool fail_on(const char *path, Error *error)
{
    if (errno == EEXIST)
        return error_set(error, ERROR_INPUT, "%s exists, and is left as it is", path);
    return error_set(error, errno == ENOTDIR ? ERROR_INPUT : ERROR_SYSTEM, "%s: %s", path, strerror(errno));
}

/* Those that lead to the file at `path`. */
static bool make_folders(char *path, Error *error)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool made = mkdir(path, 0777) == 0 || errno == EEXIST || fail_on(path, error);
        *slash = '/';
        if (!made)
            return false;
    }
    return true;
}

/* A key that is there already is kept: it may be the fleet's. */
static bool write_files(const char *fleet_path, const char *key_path, Error *error)
{
    FILE *file = fopen(fleet_path, "wxe");
    if (!file)
        return fail_on(fleet_path, error);
    fputs(fleet_text, file);
    bool good = (fclose(file) == 0 || fail_on(fleet_path, error)) &&
                (access(key_path, F_OK) == 0 || key_file_create(key_path, error));
    if (!good)
        unlink(fleet_path);
    return good;
}

int command_init(int argc, char **argv)
{
    int status;
    char **operands = flags_read(&usage, argc, argv, &status);
    if (!operands)
        return status;
    const char *folder = operands[0];
    Error error = {ERROR_INPUT, "oddout init: the folder's name is empty"};
    char *fleet_path = memory_format("%s/fleet.yaml", folder),
         *key_path = memory_format("%s/fleet.key", folder);
    bool good = folder[0] && make_folders(fleet_path, &error) && write_files(fleet_path, key_path, &error);
    if (good)
        printf("Wrote %s, with the key %s. Run it with:\n\n  oddout up %s\n", fleet_path, key_path,
               fleet_path);
    free(fleet_path);
    free(key_path);
    return good ? 0 : error_report(&error);
}
