/* The monitors: their settings, their members and their neighborhoods. */
#include "common/config/loader.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/config/monitor_rules.h"
#include "common/config/neighborhood.h"

/* Sensors that are neighbors: a group, or with a `center` its list. */
typedef struct {
    const Value *place;
    uint32_t center;
    IndexList sensors;
} Circle;

typedef struct {
    const Loader *loader;
    const Value *section, *neighbors;
    FleetMonitor *monitor;
    const char *quantities[MAX_QUANTITIES + 1]; /* ends with NULL */
    Circle *circles;
    uint32_t circle_count;
    bool only_circles;   /* a sensor that is in none is no member */
    uint32_t *member_of; /* for each sensor */
} Draft;

/* For a rule's message, which has no place of its own. */
static bool fail_at(const Draft *draft, const char *key, const Error *error)
{
    const Value *value = value_get(draft->section, key);
    return value_fail(value ? value : draft->section->key, "%s", error->message);
}

static bool read_hold_times(const Value *section, FleetMonitor *monitor)
{
    return value_duration(value_get(section, "raise_after"), 0, MAX_DURATION_MS, &monitor->raise_after_ms) &&
           value_duration(value_get(section, "clear_after"), 0, MAX_DURATION_MS, &monitor->clear_after_ms);
}

static bool read_tolerance(const Value *value, double *tolerance)
{
    size_t length = value ? strlen(value->text) : 0;
    if (length == 0 || value->text[length - 1] != '%')
        return value_number(value, -MAX_MAGNITUDE, MAX_MAGNITUDE, tolerance);
    char *digits = memory_format("%.*se-2", (int)strcspn(value->text, " %"), value->text);
    bool good = scalar_parse_number(digits, tolerance);
    free(digits);
    return good || value_fail(value, "tolerance: expected a share such as 30%% or 0.3");
}

static bool read_names(const Draft *draft)
{
    const Value *measure = value_get(draft->section, "measure"), *mode = value_get(draft->section, "mode");
    Error error;
    return value_scalar(measure) && value_scalar(mode) &&
           (!measure || measure_parse(measure->text, &draft->monitor->measure, &error) ||
            fail_at(draft, "measure", &error)) &&
           (!mode || mode_parse(mode->text, &draft->monitor->mode, &error) || fail_at(draft, "mode", &error));
}

static bool read_settings(const Draft *draft)
{
    const Value *section = draft->section;
    FleetMonitor *monitor = draft->monitor;
    uint32_t query = 0;
    if (!read_names(draft) || !value_require(section, "threshold") ||
        !value_number(value_get(section, "threshold"), -MAX_MAGNITUDE, MAX_MAGNITUDE, &monitor->threshold) ||
        !read_tolerance(value_get(section, "tolerance"), &monitor->tolerance) ||
        !value_unsigned(value_get(section, "window"), 1, UINT32_MAX, &monitor->window) ||
        !value_choice(value_get(section, "query"), WORDS("outliers", "pairs"), &query) ||
        !read_hold_times(draft->loader->root, monitor) || !read_hold_times(section, monitor))
        return false;
    monitor->pairs = query == 1;
    Error error;
    const char *key = monitor_check_settings(monitor, &error);
    return !key || fail_at(draft, key, &error);
}

static bool is_among(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

static bool fleet_has_quantity(const Fleet *fleet, const char *name)
{
    for (uint32_t i = 0; i < fleet->input_count; i++)
        if (strcmp(fleet->inputs[i].quantity, name) == 0)
            return true;
    return false;
}

static bool fail_unknown_quantity(const Fleet *fleet, const Value *name)
{
    const char *known[4 * MAX_SENSOR_QUANTITIES] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < fleet->input_count && count + 1 < COUNT_OF(known); i++)
        if (!is_among(known, count, fleet->inputs[i].quantity))
            known[count++] = fleet->inputs[i].quantity;
    return value_fail_unknown(name, "quantity", known);
}

/* The one that the monitor is named after, or the only one. */
static bool choose_quantity(Draft *draft)
{
    const Fleet *fleet = draft->loader->fleet;
    bool named = fleet_has_quantity(fleet, draft->monitor->name);
    draft->quantities[0] = named ? draft->monitor->name : fleet->inputs[0].quantity;
    for (uint32_t i = 1; !named && i < fleet->input_count; i++)
        if (strcmp(fleet->inputs[i].quantity, draft->quantities[0]) != 0)
            return value_fail(draft->section->key,
                              "the sensors have several quantities, such as '%s' and '%s': name the monitor "
                              "after one, or list its 'quantities'",
                              draft->quantities[0], fleet->inputs[i].quantity);
    return true;
}

static bool read_quantities(Draft *draft)
{
    const Value *list = value_get(draft->section, "quantities");
    if (!list || !value_list(list))
        return !list && choose_quantity(draft);
    if (value_count(list) < 1 || value_count(list) > MAX_QUANTITIES)
        return value_fail(list, "a monitor compares 1 to %d quantities", MAX_QUANTITIES);
    draft->monitor->quantity_count = value_count(list);
    for (uint32_t q = 0; q < value_count(list); q++) {
        const Value *name = value_item(list, q);
        if (!value_name(name))
            return false;
        if (!fleet_has_quantity(draft->loader->fleet, name->text))
            return fail_unknown_quantity(draft->loader->fleet, name);
        if (is_among(draft->quantities, q, name->text))
            return value_fail(name, "duplicate quantity '%s'", name->text);
        draft->quantities[q] = name->text;
    }
    return true;
}

static void add_group(Draft *draft, uint32_t index)
{
    const IndexList *sensors = &draft->loader->group_sensors[index];
    Circle *circle = APPEND(draft->circles, draft->circle_count);
    *circle = (Circle){draft->loader->groups->items[index]->key, FLEET_NONE};
    for (uint32_t i = 0; i < sensors->count; i++)
        *APPEND(circle->sensors.items, circle->sensors.count) = sensors->items[i];
}

static bool add_named_group(Draft *draft, const Value *name)
{
    const Value *groups = draft->loader->groups;
    const char **known = memory_new(value_count(groups) + 1, sizeof *known);
    uint32_t index = 0;
    for (; index < value_count(groups) && strcmp(groups->items[index]->key->text, name->text) != 0; index++)
        known[index] = groups->items[index]->key->text;
    bool found = index < value_count(groups);
    if (found)
        add_group(draft, index);
    else
        value_fail_unknown(name, "group", known);
    free(known);
    return found;
}

static bool add_list(Draft *draft, const Value *list)
{
    IndexList center = {0};
    bool good = sensors_select(draft->loader, list->key, &center) &&
                (center.count == 1 || value_fail(list->key, "a list belongs to one sensor, not a pattern"));
    if (good && center.items) {
        Circle *circle = APPEND(draft->circles, draft->circle_count);
        *circle = (Circle){list->key, center.items[0]};
        good = sensors_select(draft->loader, list, &circle->sensors);
    }
    free(center.items);
    return good;
}

static bool read_rules(Draft *draft)
{
    const Value *rules = draft->neighbors, *groups = value_get(rules, "groups"),
                *lists = value_get(rules, "lists");
    if (!value_keys(rules, WORDS("groups", "lists", "radius", "nearest")) || !value_list(groups) ||
        !value_mapping(lists))
        return false;
    draft->only_circles = !value_get(rules, "radius") && !value_get(rules, "nearest");
    for (uint32_t i = 0; i < value_count(groups); i++)
        if (!value_name(value_item(groups, i)) || !add_named_group(draft, value_item(groups, i)))
            return false;
    for (uint32_t i = 0; i < value_count(lists); i++)
        if (!add_list(draft, lists->items[i]))
            return false;
    return true;
}

static bool read_circles(Draft *draft)
{
    const Value *neighbors = draft->neighbors;
    uint32_t group_count = value_count(draft->loader->groups);
    if (neighbors && neighbors->kind == VALUE_MAPPING)
        return read_rules(draft);
    if (value_is(neighbors, "all"))
        return true;
    if (neighbors && !value_is(neighbors, "groups"))
        return value_fail(neighbors, "neighbors: expected all, groups, {groups: [...]}, {lists: {...}}, "
                                     "{radius: R} or {nearest: K}");
    for (uint32_t i = 0; i < group_count; i++)
        add_group(draft, i);
    return !neighbors || group_count > 0 || value_fail(neighbors, "the fleet has no 'groups'");
}

/* The first quantity that the sensor lacks, or NULL. */
static const char *find_inputs(const Draft *draft, uint32_t sensor, uint32_t *inputs)
{
    const SensorEntry *entry = &draft->loader->sensors[sensor];
    for (uint32_t q = 0; draft->quantities[q]; q++) {
        uint32_t input = entry->first_input, end = input + entry->input_count;
        while (input < end && strcmp(draft->loader->fleet->inputs[input].quantity, draft->quantities[q]) != 0)
            input++;
        if (input == end)
            return draft->quantities[q];
        inputs[q] = input;
    }
    return NULL;
}

static bool mark_wanted(const Draft *draft, bool *wanted)
{
    const Value *names = value_get(draft->section, "sensors");
    IndexList listed = {0};
    bool good = sensors_select(draft->loader, names, &listed);
    for (uint32_t i = 0, inputs[MAX_QUANTITIES]; good && i < listed.count; i++) {
        const char *lacking = find_inputs(draft, listed.items[i], inputs);
        wanted[listed.items[i]] = true;
        good = !lacking || value_fail(names, "'%s' has no quantity '%s'",
                                      draft->loader->fleet->sensors[listed.items[i]].name, lacking);
    }
    free(listed.items);
    for (uint32_t s = 0; !names && !draft->only_circles && s < draft->loader->fleet->sensor_count; s++)
        wanted[s] = true;
    for (uint32_t c = 0; !names && c < draft->circle_count; c++) {
        const Circle *circle = &draft->circles[c];
        if (circle->center != FLEET_NONE)
            wanted[circle->center] = true;
        for (uint32_t i = 0; i < circle->sensors.count; i++)
            wanted[circle->sensors.items[i]] = true;
    }
    return good;
}

static bool add_members(const Draft *draft)
{
    const Value *support = value_get(draft->section, "min_support");
    uint32_t sensor_count = draft->loader->fleet->sensor_count, min_support = 0;
    if (support && draft->monitor->pairs)
        return value_fail(support->key, "the pair query has no minimum support");
    bool *wanted = memory_new(sensor_count, sizeof *wanted);
    bool good = value_unsigned(support, 1, MAX_NEIGHBORS, &min_support) && mark_wanted(draft, wanted);
    for (uint32_t sensor = 0, inputs[MAX_QUANTITIES]; good && sensor < sensor_count; sensor++) {
        draft->member_of[sensor] = FLEET_NONE;
        if (wanted[sensor] && !find_inputs(draft, sensor, inputs)) {
            draft->member_of[sensor] = monitor_add_member(draft->monitor, sensor, inputs);
            draft->monitor->members[draft->member_of[sensor]].min_support = min_support;
        }
    }
    free(wanted);
    return good;
}

/* A group may hold sensors of other kinds. A list names only members. */
static bool join_circle(const Draft *draft, Circle *circle)
{
    const Fleet *fleet = draft->loader->fleet;
    uint32_t *members = circle->sensors.items, count = 0, stranger = FLEET_NONE;
    for (uint32_t i = 0; i < circle->sensors.count; i++) {
        if (draft->member_of[members[i]] == FLEET_NONE)
            stranger = members[i];
        else
            members[count++] = draft->member_of[members[i]];
    }
    Error error;
    if (circle->center == FLEET_NONE)
        return neighborhood_group(fleet, draft->monitor, members, count, &error) ||
               value_fail(circle->place, "%s", error.message);
    uint32_t center = draft->member_of[circle->center];
    stranger = center == FLEET_NONE ? circle->center : stranger;
    if (stranger != FLEET_NONE)
        return value_fail(circle->place, "'%s' is not among the monitor's sensors, or lacks its quantities",
                          fleet->sensors[stranger].name);
    return neighborhood_list(fleet, draft->monitor, center, members, count, &error) ||
           value_fail(circle->place, "%s", error.message);
}

static bool join_members(const Draft *draft)
{
    const Fleet *fleet = draft->loader->fleet;
    const Value *radius = value_get(draft->neighbors, "radius"),
                *nearest = value_get(draft->neighbors, "nearest");
    double reach = 0;
    uint32_t count = 0;
    if (!value_number(radius, 0, MAX_MAGNITUDE, &reach) || !value_unsigned(nearest, 1, MAX_NEIGHBORS, &count))
        return false;
    for (uint32_t i = 0; i < draft->circle_count; i++)
        if (!join_circle(draft, &draft->circles[i]))
            return false;
    bool all = draft->neighbors ? value_is(draft->neighbors, "all") : draft->circle_count == 0;
    Error error;
    if ((all && !neighborhood_all(fleet, draft->monitor, &error)) ||
        (radius && !neighborhood_radius(fleet, draft->monitor, reach, &error)) ||
        (nearest && !neighborhood_nearest(fleet, draft->monitor, count, &error)))
        return fail_at(draft, "neighbors", &error);
    const char *key = monitor_check_members(fleet, draft->monitor, &error);
    return !key || fail_at(draft, key, &error);
}

static bool read_monitor(const Loader *loader, const Value *section)
{
    Fleet *fleet = loader->fleet;
    if (!value_name(section->key) ||
        !value_keys(section,
                    WORDS("threshold", "tolerance", "measure", "window", "quantities", "query", "min_support",
                          "sensors", "neighbors", "mode", "raise_after", "clear_after")))
        return false;
    if (fleet->monitor_count == MAX_MONITORS)
        return value_fail(section->key, "a fleet has at most %d monitors", MAX_MONITORS);
    uint32_t index = fleet_add_monitor(fleet, section->key->text);
    Draft draft = {loader, section, value_get(section, "neighbors"), &fleet->monitors[index]};
    draft.member_of = memory_new(fleet->sensor_count, sizeof *draft.member_of);
    bool good = read_quantities(&draft) && read_settings(&draft) && read_circles(&draft) &&
                add_members(&draft) && join_members(&draft);
    for (uint32_t i = 0; i < draft.circle_count; i++)
        free(draft.circles[i].sensors.items);
    free(draft.circles);
    free(draft.member_of);
    return good;
}

bool monitors_read(Loader *loader)
{
    const Value *monitors = value_get(loader->root, "monitors");
    if (!value_mapping(monitors))
        return false;
    for (uint32_t i = 0; i < monitors->count; i++)
        if (!read_monitor(loader, monitors->items[i]))
            return false;
    return monitors->count > 0 || value_fail(monitors->key, "a fleet needs at least one monitor");
}
