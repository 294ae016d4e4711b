#include "common/io/loaded_fleet.h"

#include <string.h>
#include <sys/stat.h>

#include "common/config/config.h"

static uint64_t stamp_of(const char *path)
{
    struct stat file;
    if (!path || stat(path, &file) != 0)
        return 0;
    return (uint64_t)file.st_ctim.tv_sec * 1000000000 + (uint64_t)file.st_ctim.tv_nsec + file.st_ino;
}

/* Changes when a password, token or certificate that the party reads at its start is written. */
static uint64_t stamp_of_secrets(const Fleet *fleet, uint32_t party)
{
    const CoordinatorSettings *coordinator = &fleet->coordinator;
    if (party == PARTY_COORDINATOR)
        return stamp_of(coordinator->token_file) + stamp_of(coordinator->mqtt.password_file) +
               stamp_of(coordinator->mqtt.ca_file);
    uint64_t stamp = 0;
    for (const FleetInput *input = fleet->inputs; input < fleet->inputs + fleet->input_count; input++) {
        if (fleet->sensors[input->sensor].node != party || input->settings.source->kind != SOURCE_MQTT)
            continue;
        const MqttSettings *mqtt = &input->settings.source->mqtt;
        stamp += stamp_of(mqtt->password_file) + stamp_of(mqtt->ca_file) + stamp_of(mqtt->certificate_file) +
                 stamp_of(mqtt->key_file);
    }
    return stamp;
}

bool loaded_fleet_read(LoadedFleet *loaded, const Options *options, Error *error)
{
    const char *name = options->node_name;
    ConfigOptions wanted = {.sources_of = name ? name : "", .text_hash = &loaded->text_hash};
    loaded->fleet = config_load(options->fleet_path, wanted, error);
    if (!loaded->fleet)
        return false;
    loaded->party = name ? fleet_node_by_name(loaded->fleet, name) : PARTY_COORDINATOR;
    if (loaded->party != FLEET_NONE) {
        loaded->secrets_stamp = stamp_of_secrets(loaded->fleet, loaded->party);
        return true;
    }
    error_set(error, ERROR_INPUT, "%s: there is no node '%s'; the first is '%s'", options->fleet_path, name,
              loaded->fleet->nodes[0].name);
    fleet_free(loaded->fleet);
    loaded->fleet = NULL;
    return false;
}

void loaded_fleet_free(LoadedFleet *loaded)
{
    if (loaded->fleet)
        fleet_free(loaded->fleet);
    *loaded = (LoadedFleet){0};
}

bool loaded_fleet_equal(const LoadedFleet *a, const LoadedFleet *b)
{
    return a->text_hash == b->text_hash && a->secrets_stamp == b->secrets_stamp &&
           a->fleet->key_count == b->fleet->key_count &&
           memcmp(a->fleet->keys, b->fleet->keys, (size_t)a->fleet->key_count * KEY_SIZE) == 0;
}
