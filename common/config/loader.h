/* What the parts of the fleet file's loader share. */
#pragma once

#include "common/config/config.h"
#include "common/config/document.h"

#define INPUT_KEYS                                                                                           \
    SOURCE_NAMES, "id", "field", "match", "time_field", "unit", "scale", "offset", "valid", "error_codes",   \
        "ds18b20", "stuck_after", "zero_can_stick", "max_age"
#define LAYER_KEYS INPUT_KEYS, "quantities"

enum {
    MAX_SENSORS = 100000,
    MAX_SENSOR_QUANTITIES = 16,
    MAX_SENSOR_GROUPS = 32, /* of those that have settings */
};

typedef struct {
    uint32_t *items, count;
} IndexList;

/* Mappings of input settings, the most general first: defaults, node, groups, sensor; and after each of
 * these its part for one quantity. */
typedef struct {
    const Value *items[2 * (MAX_SENSOR_GROUPS + 3)];
    uint32_t count;
} Layers;

/* Where a sensor was written. */
typedef struct {
    const Value *name, *settings; /* a sensor in a list has no settings */
    IndexList groups;             /* those that have settings */
    uint32_t first_input, input_count;
} SensorEntry;

typedef struct {
    ConfigOptions options;
    Fleet *fleet;
    const Value *root, *nodes, *groups;
    SensorEntry *sensors;
    uint32_t *sensors_by_name, sensor_count;
    IndexList *group_sensors; /* for each of `groups` */
} Loader;

/* The input whose settings are being read. */
typedef struct {
    const Value *name; /* of its sensor */
    const char *node, *quantity, *id;
    bool one_of_several; /* quantities */
} InputContext;

/* node_section.c */
bool nodes_read(Loader *loader);
bool nodes_assign_addresses(Loader *loader);

/* sensor_names.c */
bool sensors_index(Loader *loader);
/* Appends the sensors that a list of names and patterns stands for. Each must stand for at least one. */
bool sensors_select(const Loader *loader, const Value *names, IndexList *sensors);
bool groups_read(Loader *loader);

/* input_section.c */
bool inputs_read(Loader *loader);

/* source_section.c */
/* `*source` stays NULL if no layer names one. The caller frees it, also after a failure. */
bool source_read(const Layers *layers, const InputContext *context, SourceSettings **source);

/* source_overlap.c */
/* Refuses two of these inputs that would read the very same value. */
bool sources_check_distinct(const Loader *loader, uint32_t first_input, uint32_t count);

/* generator_section.c */
bool generator_read(const Value *section, GeneratorSettings *generator);

/* monitor_section.c */
bool monitors_read(Loader *loader);
