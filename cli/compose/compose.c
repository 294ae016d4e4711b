#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/compose/compose_file.h"
#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/io/flags.h"

/* Only the folder's links are followed, as by the loader: relative paths in the file start there. */
static char *absolute_path(const char *path)
{
    char *copy = memory_copy_text(path), *folder = realpath(dirname(copy), NULL);
    const char *slash = strrchr(path, '/');
    char *absolute =
        folder ? memory_format("%s/%s", folder[1] ? folder : "", slash ? slash + 1 : path) : NULL;
    free(folder);
    free(copy);
    return absolute;
}

static int print_for(ComposeJob *job, const char *path)
{
    Error error;
    Fleet *fleet =
        config_load(path, (ConfigOptions){.without_keys = true, .key_paths = job->key_paths}, &error);
    if (!fleet)
        return error_report(&error);
    job->fleet = fleet;
    job->fleet_path = absolute_path(path);
    job->host_network |= !compose_fits_own_network(fleet);
    if (job->fleet_path)
        compose_print(job);
    bool written = (job->fleet_path && fflush(stdout) == 0) ||
                   error_set(&error, ERROR_SYSTEM, "no Compose file for %s: %s", path, strerror(errno));
    free(job->fleet_path);
    for (int i = 0; i < MAX_KEYS; i++)
        free(job->key_paths[i]);
    fleet_free(fleet);
    return written ? 0 : error_report(&error);
}

int command_compose(int argc, char **argv)
{
    ComposeJob job = {.image = "oddout"};
    const char *host_network = NULL;
    const ProgramFlag flags[] = {
        {"image", "NAME", "The image, as built from deploy/Dockerfile (default: oddout)", &job.image},
        {"host-network", NULL, "Use the host's network, because the names are of real hosts", &host_network},
        {NULL},
    };
    const Usage usage = {
        "oddout compose",
        "FLEET.yaml",
        "Prints a Docker Compose file with a container for the coordinator and one for each node.\n"
        "If the fleet file gives each of them a host name to itself, they get a network of their own\n"
        "with those names. Otherwise they use the host's network.",
        1,
        {flags},
    };
    int status;
    char **operands = flags_read(&usage, argc, argv, &status);
    job.host_network = host_network != NULL;
    return operands ? print_for(&job, operands[0]) : status;
}
