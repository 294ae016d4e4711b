#include "cli/compose/mounts.h"

#include <string.h>
#include <sys/stat.h>

#include "common/base/memory.h"
#include "common/wire/party.h"

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* A whole folder shows a file that is replaced, as by an editor or a log rotation. But one such as /etc
 * would hide the image's own, and a private one would keep the container's user out. */
static bool suits_as_mount(const char *folder)
{
    struct stat status;
    return strrchr(folder, '/') > folder && (stat(folder, &status) != 0 || status.st_mode & S_IXOTH);
}

static void add(Mounts *mounts, const char *file)
{
    /* Every container has the host's sensors under these. */
    if (!file || is_within(file, "/sys") || is_within(file, "/proc"))
        return;
    for (uint32_t i = 0; i < mounts->count; i++)
        if (is_within(file, mounts->paths[i]))
            return;
    char *path = memory_copy_text(file);
    char *wildcard = strpbrk(path, "*?[");
    char *slash = memrchr(path, '/', wildcard ? (size_t)(wildcard - path) : strlen(path));
    *slash = '\0';
    if (slash == path || (!wildcard && !suits_as_mount(path)))
        *slash = '/';
    *APPEND(mounts->paths, mounts->count) = path;
}

static void add_source(Mounts *mounts, const SourceSettings *source)
{
    if (source->kind == SOURCE_TRACE || source->kind == SOURCE_FILE || source->kind == SOURCE_CSV)
        add(mounts, source->location);
    add(mounts, source->mqtt.password_file);
    add(mounts, source->mqtt.ca_file);
    add(mounts, source->mqtt.certificate_file);
    add(mounts, source->mqtt.key_file);
}

Mounts mounts_of(const Fleet *fleet, const char *fleet_path, uint32_t party)
{
    Mounts mounts = {0};
    add(&mounts, fleet_path);
    if (party == PARTY_COORDINATOR) {
        add(&mounts, fleet->coordinator.token_file);
        add(&mounts, fleet->coordinator.mqtt.password_file);
        add(&mounts, fleet->coordinator.mqtt.ca_file);
        return mounts;
    }
    const FleetNode *node = &fleet->nodes[party];
    for (uint32_t i = 0; i < node->input_count; i++)
        add_source(&mounts, fleet->inputs[node->inputs[i]].settings.source);
    return mounts;
}

void mounts_free(Mounts *mounts)
{
    for (uint32_t i = 0; i < mounts->count; i++)
        free(mounts->paths[i]);
    free(mounts->paths);
}
