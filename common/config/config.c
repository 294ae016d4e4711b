/* The top level of the fleet file. */
#include "common/config/config.h"

#include <malloc.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/config/coordinator_section.h"
#include "common/config/gossip_section.h"
#include "common/config/key_file.h"
#include "common/config/loader.h"

#define KEY_VARIABLE "ODDOUT_KEY_FILE"

enum {
    LEAST_HISTORY = 16,
    MOST_EPOCHS = 10000000,
};

typedef struct {
    char *paths[MAX_KEYS];
    const Value *places[MAX_KEYS]; /* NULL if the file does not name the key */
    uint32_t count;
} KeyFiles;

/* A number of epochs, or a duration. */
static bool read_epochs(const Value *value, int64_t epoch_ms, int64_t least, int64_t *epochs)
{
    double number;
    if (!value || scalar_parse_number(value->text, &number))
        return value_integer(value, least, MOST_EPOCHS, epochs);
    int64_t duration_ms = 0;
    if (!value_duration(value, least * epoch_ms, MOST_EPOCHS * epoch_ms, &duration_ms))
        return false;
    *epochs = duration_ms / epoch_ms;
    return true;
}

static bool read_timing(const Value *root, Fleet *fleet)
{
    const Value *heartbeat = value_get(root, "heartbeat"), *history = value_get(root, "history");
    if (!value_duration(value_get(root, "epoch"), 1, DAY_MS, &fleet->epoch_ms) ||
        !value_duration(value_get(root, "max_clock_skew"), 1, DAY_MS, &fleet->max_clock_skew_ms) ||
        !read_epochs(history, fleet->epoch_ms, LEAST_HISTORY, &fleet->history_epochs))
        return false;
    if (value_is(heartbeat, "off")) {
        fleet->heartbeat_epochs = HEARTBEAT_OFF;
        return true;
    }
    if (!read_epochs(heartbeat, fleet->epoch_ms, 1, &fleet->heartbeat_epochs))
        return false;
    return fleet->heartbeat_epochs <= fleet->history_epochs ||
           value_fail(heartbeat, "a heartbeat every %lld epochs needs a 'history' at least as long, not %lld",
                      (long long)fleet->heartbeat_epochs, (long long)fleet->history_epochs);
}

static bool find_keys_in_file(const Value *root, KeyFiles *files)
{
    const Value *list = value_get(root, "key");
    if (!list) {
        files->paths[files->count++] = memory_format("%s/fleet.key", root->document->folder);
        return true;
    }
    if (!value_list(list))
        return false;
    if (value_count(list) < 1 || value_count(list) > MAX_KEYS)
        return value_fail(list, "key: expected the path of a key file, or two while the key is changed");
    for (; files->count < value_count(list); files->count++) {
        files->places[files->count] = value_item(list, files->count);
        if (!value_path(files->places[files->count], &files->paths[files->count]))
            return false;
    }
    return true;
}

static void key_files_clear(KeyFiles *files)
{
    for (uint32_t i = 0; i < MAX_KEYS; i++)
        free(files->paths[i]);
    *files = (KeyFiles){0};
}

static void find_keys_in_environment(KeyFiles *files)
{
    const char *paths = getenv(KEY_VARIABLE);
    if (!paths || !paths[0])
        return;
    key_files_clear(files);
    int length = (int)strcspn(paths, ":");
    files->paths[files->count++] = memory_format("%.*s", length, paths);
    if (paths[length])
        files->paths[files->count++] = memory_copy_text(paths + length + 1);
}

static bool read_key_files(const Value *root, const KeyFiles *files, Fleet *fleet)
{
    for (; fleet->key_count < files->count; fleet->key_count++) {
        uint32_t i = fleet->key_count;
        Error error;
        if (!key_file_read(files->paths[i], fleet->keys[i], &error))
            return value_fail(files->places[i] ? files->places[i] : root, "%s", error.message);
    }
    return true;
}

static bool read_keys(const Loader *loader)
{
    KeyFiles files = {0};
    bool good = find_keys_in_file(loader->root, &files);
    find_keys_in_environment(&files);
    good = good && (loader->options.without_keys || read_key_files(loader->root, &files, loader->fleet));
    for (uint32_t i = 0; good && loader->options.key_paths && i < MAX_KEYS; i++)
        loader->options.key_paths[i] = memory_copy_text(files.paths[i]);
    key_files_clear(&files);
    return good;
}

static bool read_section(const Loader *loader, const char *key, bool (*read)(const Value *, Fleet *))
{
    const Value *section = value_get(loader->root, key);
    Value absent = {.document = loader->root->document, .text = "", .line = 1, .column = 1};
    return read(section ? section : &absent, loader->fleet);
}

static bool finish(const Loader *loader)
{
    Error error;
    return fleet_finish(loader->fleet, &error) || value_fail(loader->nodes, "%s", error.message);
}

static bool read_fleet(Loader *loader)
{
    const Value *root = loader->root;
    return value_keys(root, WORDS("key", "epoch", "heartbeat", "history", "max_clock_skew", "raise_after",
                                  "clear_after", "multicast", "interface", "coordinator", "gossip",
                                  "defaults", "groups", "nodes", "monitors")) &&
           value_require(root, "nodes") && value_require(root, "monitors") &&
           read_timing(root, loader->fleet) && nodes_read(loader) && sensors_index(loader) &&
           groups_read(loader) && inputs_read(loader) && monitors_read(loader) &&
           read_section(loader, "coordinator", coordinator_section_read) &&
           read_section(loader, "gossip", gossip_section_read) && nodes_assign_addresses(loader) &&
           finish(loader) && read_keys(loader);
}

static void loader_free(Loader *loader)
{
    for (uint32_t i = 0; i < loader->sensor_count; i++)
        free(loader->sensors[i].groups.items);
    for (uint32_t i = 0; loader->group_sensors && i < loader->groups->count; i++)
        free(loader->group_sensors[i].items);
    free(loader->sensors);
    free(loader->sensors_by_name);
    free(loader->group_sensors);
}

/* Frees the document. */
static Fleet *load(Document *document, ConfigOptions options)
{
    if (!document)
        return NULL;
    Loader loader = {
        .options = options,
        .fleet = fleet_new(),
        .root = document->root,
        .nodes = value_get(document->root, "nodes"),
        .groups = value_get(document->root, "groups"),
    };
    bool good = read_fleet(&loader);
    if (options.text_hash)
        *options.text_hash = document->text_hash;
    loader_free(&loader);
    document_free(document);
    if (good)
        return loader.fleet;
    fleet_free(loader.fleet);
    return NULL;
}

Fleet *config_load(const char *path, ConfigOptions options, Error *error)
{
    Fleet *fleet = load(document_read(path, error), options);
    malloc_trim(0); /* the document was larger than the fleet, and a daemon would keep its pages for good */
    return fleet;
}

Fleet *config_parse(const char *path, const char *text, size_t size, ConfigOptions options, Error *error)
{
    return load(document_parse(path, text, size, error), options);
}
