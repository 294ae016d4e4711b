/* Finding sensors by name or pattern, and the groups that are made of them. */
#include "common/config/loader.h"

#include <fnmatch.h>
#include <string.h>

#include "common/base/memory.h"

static int compare_names(const void *a, const void *b, void *sensors)
{
    uint32_t one = *(const uint32_t *)a, other = *(const uint32_t *)b;
    int order = strcmp(((FleetSensor *)sensors)[one].name, ((FleetSensor *)sensors)[other].name);
    return order != 0 ? order : (one > other) - (one < other);
}

static const char *sorted_name(const Loader *loader, uint32_t rank)
{
    return rank < loader->fleet->sensor_count ? loader->fleet->sensors[loader->sensors_by_name[rank]].name
                                              : "";
}

bool sensors_index(Loader *loader)
{
    uint32_t count = loader->fleet->sensor_count, *sorted = memory_new(count, sizeof *sorted);
    loader->sensors_by_name = sorted;
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = i;
    qsort_r(sorted, count, sizeof *sorted, compare_names, loader->fleet->sensors);
    for (uint32_t i = 1; i < count; i++)
        if (strcmp(sorted_name(loader, i), sorted_name(loader, i - 1)) == 0)
            return value_fail(loader->sensors[sorted[i]].name,
                              "duplicate sensor '%s'; the first is on line %u", sorted_name(loader, i),
                              loader->sensors[sorted[i - 1]].name->line);
    return true;
}

/* The first name that does not sort before the first `length` bytes of `text`. */
static uint32_t first_rank(const Loader *loader, const char *text, size_t length)
{
    uint32_t low = 0, high = loader->fleet->sensor_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strncmp(sorted_name(loader, middle), text, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool fail_unknown_sensor(const Loader *loader, const Value *name)
{
    const char **names = memory_new(loader->fleet->sensor_count + 1, sizeof *names);
    for (uint32_t i = 0; i < loader->fleet->sensor_count; i++)
        names[i] = loader->fleet->sensors[i].name;
    value_fail_unknown(name, "sensor", names);
    free(names);
    return false;
}

/* A sensor's own name is never taken for a pattern. */
static bool select_one(const Loader *loader, const Value *name, IndexList *sensors)
{
    uint32_t rank = first_rank(loader, name->text, strlen(name->text)), before = sensors->count;
    if (strcmp(sorted_name(loader, rank), name->text) == 0) {
        *APPEND(sensors->items, sensors->count) = loader->sensors_by_name[rank];
        return true;
    }
    size_t plain = strcspn(name->text, "*?[");
    if (!name->text[plain])
        return fail_unknown_sensor(loader, name);
    for (rank = first_rank(loader, name->text, plain);
         rank < loader->fleet->sensor_count && strncmp(sorted_name(loader, rank), name->text, plain) == 0;
         rank++)
        if (fnmatch(name->text, sorted_name(loader, rank), FNM_NOESCAPE) == 0)
            *APPEND(sensors->items, sensors->count) = loader->sensors_by_name[rank];
    return sensors->count > before || value_fail(name, "no sensor's name matches '%s'", name->text);
}

bool sensors_select(const Loader *loader, const Value *names, IndexList *sensors)
{
    if (!value_list(names))
        return false;
    for (uint32_t i = 0; i < value_count(names); i++) {
        const Value *name = value_item(names, i);
        if (!value_name(name) || !select_one(loader, name, sensors))
            return false;
        if (sensors->count > 2 * MAX_SENSORS)
            return value_fail(name, "this list names more than %d sensors", 2 * MAX_SENSORS);
    }
    return true;
}

static bool read_group(Loader *loader, uint32_t index)
{
    const Value *group = loader->groups->items[index];
    IndexList *sensors = &loader->group_sensors[index];
    if (!value_name(group->key))
        return false;
    if (group->kind != VALUE_MAPPING)
        return sensors_select(loader, group, sensors);
    if (!value_keys(group, WORDS("sensors", LAYER_KEYS)) || !value_require(group, "sensors") ||
        !sensors_select(loader, value_get(group, "sensors"), sensors))
        return false;
    for (uint32_t i = 0; group->count > 1 && i < sensors->count; i++) {
        SensorEntry *sensor = &loader->sensors[sensors->items[i]];
        if (sensor->groups.count == MAX_SENSOR_GROUPS)
            return value_fail(group->key, "'%s' takes settings from more than %d groups", sensor->name->text,
                              MAX_SENSOR_GROUPS);
        *APPEND(sensor->groups.items, sensor->groups.count) = index;
    }
    return true;
}

bool groups_read(Loader *loader)
{
    if (!loader->groups || !value_mapping(loader->groups))
        return !loader->groups;
    loader->group_sensors = memory_new(loader->groups->count, sizeof *loader->group_sensors);
    uint32_t total = 0;
    for (uint32_t i = 0; i < loader->groups->count; i++) {
        if (!read_group(loader, i))
            return false;
        total += loader->group_sensors[i].count;
        if (total > MAX_DOCUMENT_VALUES)
            return value_fail(loader->groups->items[i]->key, "the groups have more than %d members in all",
                              MAX_DOCUMENT_VALUES);
    }
    return true;
}
