/* Each sensor's quantities, and their settings as the layers give them. */
#include "common/config/loader.h"

#include <fnmatch.h>
#include <string.h>

#include "common/base/memory.h"

#define DEFAULT_QUANTITY "value"

enum {
    LEAST_DEFAULT_AGE_EPOCHS = 3,
    MAX_ERROR_CODES = 64,
};

typedef struct {
    const char *names[MAX_SENSOR_QUANTITIES];
    uint32_t count;
} Quantities;

static void layers_add(Layers *layers, const Value *layer)
{
    if (layer && layer->kind == VALUE_MAPPING)
        layers->items[layers->count++] = layer;
}

static const Value *layers_get(const Layers *layers, const char *key)
{
    const Value *found = NULL;
    for (uint32_t i = layers->count; !found && i-- > 0;)
        found = value_get(layers->items[i], key);
    return found;
}

static void quantities_remove(Quantities *quantities, uint32_t position)
{
    quantities->count--;
    memmove(&quantities->names[position], &quantities->names[position + 1],
            (quantities->count - position) * sizeof *quantities->names);
}

static bool read_quantity(const Value *name, const Value *settings, Quantities *quantities)
{
    uint32_t position = 0;
    while (position < quantities->count && strcmp(quantities->names[position], name->text) != 0)
        position++;
    if (value_is(settings, "off")) {
        if (position == quantities->count)
            return value_fail(name, "the sensor has no quantity '%s' to turn off", name->text);
        quantities_remove(quantities, position);
        return true;
    }
    if (position == MAX_SENSOR_QUANTITIES)
        return value_fail(name, "a sensor has at most %d quantities", MAX_SENSOR_QUANTITIES);
    if (position == quantities->count)
        quantities->names[quantities->count++] = name->text;
    return value_name(name) && value_keys(settings, WORDS(INPUT_KEYS));
}

/* Layers add to the quantities, so that a sensor can adjust one and keep the others. */
static bool read_quantities(const Layers *layers, Quantities *quantities)
{
    bool named = false;
    for (uint32_t i = 0; i < layers->count; i++) {
        const Value *list = value_get(layers->items[i], "quantities");
        for (uint32_t q = 0; q < value_count(list); q++) {
            const Value *item = value_item(list, q);
            bool keyed = list->kind == VALUE_MAPPING;
            if (!read_quantity(keyed ? item->key : item, keyed ? item : NULL, quantities))
                return false;
            named = true;
        }
    }
    if (!named)
        quantities->names[quantities->count++] = DEFAULT_QUANTITY;
    return true;
}

static bool read_valid(const Value *range, InputSettings *settings)
{
    if (!range)
        return true;
    if (range->kind != VALUE_LIST || range->count != 2)
        return value_fail(range, "valid: expected the least and the greatest reading, such as [-40, 60]");
    return value_number(range->items[0], -MAX_MAGNITUDE, MAX_MAGNITUDE, &settings->valid_min) &&
           value_number(range->items[1], -MAX_MAGNITUDE, MAX_MAGNITUDE, &settings->valid_max) &&
           (settings->valid_min < settings->valid_max ||
            value_fail(range, "valid: the first number must be below the second"));
}

static bool read_error_codes(const Value *list, NumberList *codes)
{
    if (!list || !value_list(list))
        return !list;
    if (value_count(list) > MAX_ERROR_CODES)
        return value_fail(list, "there can be at most %d error codes", MAX_ERROR_CODES);
    codes->count = value_count(list);
    codes->items = memory_resize(codes->items, codes->count, sizeof *codes->items);
    for (uint32_t i = 0; i < codes->count; i++)
        if (!value_number(value_item(list, i), -MAX_MAGNITUDE, MAX_MAGNITUDE, &codes->items[i]))
            return false;
    return true;
}

static bool read_stuck_limit(const Value *limit, int64_t *stuck_after_ms)
{
    if (!value_is(limit, "off"))
        return value_duration(limit, 1, MAX_DURATION_MS, stuck_after_ms);
    *stuck_after_ms = 0;
    return true;
}

static bool read_layer(const Value *layer, InputSettings *settings)
{
    const Value *unit = value_get(layer, "unit"), *scale = value_get(layer, "scale");
    return value_name(unit) && value_text(unit, &settings->unit) && value_name(value_get(layer, "id")) &&
           value_number(scale, -MAX_MAGNITUDE, MAX_MAGNITUDE, &settings->scale) &&
           (settings->scale != 0 || value_fail(scale, "a scale of 0 would make every reading the same")) &&
           value_number(value_get(layer, "offset"), -MAX_MAGNITUDE, MAX_MAGNITUDE, &settings->offset) &&
           read_valid(value_get(layer, "valid"), settings) &&
           read_error_codes(value_get(layer, "error_codes"), &settings->error_codes) &&
           value_bool(value_get(layer, "ds18b20"), &settings->ds18b20) &&
           read_stuck_limit(value_get(layer, "stuck_after"), &settings->stuck_after_ms) &&
           value_bool(value_get(layer, "zero_can_stick"), &settings->zero_can_stick) &&
           value_duration(value_get(layer, "max_age"), 0, MAX_DURATION_MS, &settings->max_age_ms);
}

/* The kernel's hwmon, IIO, thermal and 1-Wire files that hold thousandths of a degree or a percent. */
static bool holds_thousandths(const SourceSettings *source)
{
    const char *const *patterns =
        WORDS("*/temp[0-9]*_input", "*/humidity[0-9]*_input", "*/in_temp*_input",
              "*/in_humidityrelative*_input", "*/thermal_zone*/temp", "*/w1/*/temperature");
    for (; source->kind == SOURCE_FILE && *patterns; patterns++)
        if (fnmatch(*patterns, source->location, 0) == 0)
            return true;
    return false;
}

/* Most cheap thermometers are DS18B20s behind some firmware, and the rule costs the others next to nothing.
 * A trace is left as it was recorded. */
static bool may_be_ds18b20(const FleetInput *input)
{
    const SourceSettings *source = input->settings.source;
    const char *unit = input->settings.unit;
    if (source && source->kind == SOURCE_TRACE)
        return false;
    if (source && holds_thousandths(source)) /* a processor does jump to exactly 85 */
        return strstr(source->location, "/w1/") != NULL;
    if (source && (strstr(source->location, "w1_slave") || strcasestr(source->selector.field, "ds18")))
        return true;
    if (unit)
        return strcasecmp(unit, "C") == 0 || strcasecmp(unit, "°C") == 0 || strcasecmp(unit, "degC") == 0;
    return strcasestr(input->quantity, "temp") || (source && (strcasestr(source->selector.field, "temp") ||
                                                              strcasestr(source->location, "temperature")));
}

static bool read_input(Loader *loader, const Layers *general, InputContext *context, FleetInput *input)
{
    Layers layers = {.count = 0};
    for (uint32_t i = 0; i < general->count; i++) {
        layers_add(&layers, general->items[i]);
        layers_add(&layers, value_get(value_get(general->items[i], "quantities"), input->quantity));
    }
    InputSettings *settings = &input->settings;
    settings->max_age_ms = later(settings->max_age_ms, LEAST_DEFAULT_AGE_EPOCHS * loader->fleet->epoch_ms);
    for (uint32_t i = 0; i < layers.count; i++)
        if (!read_layer(layers.items[i], settings))
            return false;

    const Value *id = layers_get(&layers, "id");
    context->id = id ? id->text : context->name->text;
    context->quantity = input->quantity;
    if (!source_read(&layers, context, &settings->source))
        return false;
    if (!layers_get(&layers, "scale") && settings->source && holds_thousandths(settings->source))
        settings->scale = 0.001;
    if (!layers_get(&layers, "ds18b20"))
        settings->ds18b20 = may_be_ds18b20(input);
    return settings->source || loader->options.offline ||
           value_fail(
               context->name,
               "'%s' has no source: give it, its node or 'defaults' one of mqtt, file, command, stdin, "
               "csv, trace and generator",
               context->name->text);
}

static bool read_sensor(Loader *loader, uint32_t sensor)
{
    Fleet *fleet = loader->fleet;
    SensorEntry *entry = &loader->sensors[sensor];
    uint32_t node = fleet->sensors[sensor].node;
    Layers layers = {.count = 0};
    layers_add(&layers, value_get(loader->root, "defaults"));
    layers_add(&layers, loader->nodes->items[node]);
    for (uint32_t i = 0; i < entry->groups.count; i++)
        layers_add(&layers, loader->groups->items[entry->groups.items[i]]);
    layers_add(&layers, entry->settings);

    Quantities quantities = {.count = 0};
    if (!read_quantities(&layers, &quantities))
        return false;
    if (quantities.count == 0)
        return value_fail(entry->name, "every quantity of '%s' is turned off", entry->name->text);
    entry->first_input = fleet->input_count;
    entry->input_count = quantities.count;
    InputContext context = {entry->name, fleet->nodes[node].name, .one_of_several = quantities.count > 1};
    for (uint32_t q = 0; q < quantities.count; q++) {
        uint32_t input = fleet_add_input(fleet, sensor, quantities.names[q]);
        if (!read_input(loader, &layers, &context, &fleet->inputs[input]))
            return false;
    }
    return true;
}

static bool finish_node(const Loader *loader, uint32_t node, uint32_t first_input)
{
    Fleet *fleet = loader->fleet;
    if (!sources_check_distinct(loader, first_input, fleet->input_count - first_input))
        return false;
    const char *wanted = loader->options.sources_of;
    if (!wanted || strcmp(wanted, fleet->nodes[node].name) == 0)
        return true;
    for (uint32_t i = first_input; i < fleet->input_count; i++) {
        source_settings_free(fleet->inputs[i].settings.source);
        fleet->inputs[i].settings.source = NULL;
    }
    return true;
}

bool inputs_read(Loader *loader)
{
    const Fleet *fleet = loader->fleet;
    if (!value_keys(value_get(loader->root, "defaults"), WORDS(LAYER_KEYS)))
        return false;
    for (uint32_t node = 0, sensor = 0; node < fleet->node_count; node++) {
        uint32_t first_input = fleet->input_count;
        for (; sensor < fleet->sensor_count && fleet->sensors[sensor].node == node; sensor++)
            if (!read_sensor(loader, sensor))
                return false;
        if (!finish_node(loader, node, first_input))
            return false;
    }
    return true;
}
