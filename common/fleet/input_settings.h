/* Where an input's readings come from, and which of them are valid. */
#pragma once

#include <stdbool.h>

#include "common/fleet/host_port.h"

enum {
    DEFAULT_MAX_AGE_MS = 15 * 60 * 1000,
};

typedef enum {
    SOURCE_GENERATOR,
    SOURCE_TRACE,
    SOURCE_FILE,
    SOURCE_COMMAND,
    SOURCE_STDIN,
    SOURCE_CSV,
    SOURCE_MQTT,
    SOURCE_KIND_COUNT,
} SourceKind;

/* Their keys in the fleet file, in that order. */
#define SOURCE_NAMES "generator", "trace", "file", "command", "stdin", "csv", "mqtt"

typedef enum {
    GENERATOR_STEP,    /* adds the amount */
    GENERATOR_DRIFT,   /* adds the amount again in each epoch */
    GENERATOR_VALUE,   /* reads the amount, as an error code does */
    GENERATOR_SILENCE, /* gives no reading */
} GeneratorFaultKind;

typedef struct {
    GeneratorFaultKind kind;
    double amount;
    int64_t after_ms;
    int64_t for_ms, every_ms; /* 0: without end, and only once */
} GeneratorFault;

/* base + swing * sin(2 pi time / period) + normal noise */
typedef struct {
    double base, swing, noise;
    int64_t period_ms, seed;
    GeneratorFault *faults;
    uint32_t fault_count;
} GeneratorSettings;

typedef struct {
    HostPort broker;
    char *subscription; /* covers the topic */
    char *username, *password_file;
    bool tls;
    char *ca_file, *certificate_file, *key_file;
} MqttSettings;

/* A message is the input's only if this field of it has this text. */
typedef struct {
    char *field, *text;
} FieldMatch;

/* Which value of a message is the input's. */
typedef struct {
    char *field;
    bool takes_bare_number; /* no field was asked for, so a message that is only a number will do */
    char *time_field;       /* NULL: a reading is as old as its arrival */
    FieldMatch *matches;
    uint32_t match_count;
} Selector;

/* Placeholders such as {sensor} are already filled in. */
typedef struct {
    SourceKind kind;
    bool has_start;
    char *location;   /* a path, a glob or a topic; otherwise "" */
    char **arguments; /* of a command; ends with NULL */
    char *folder;     /* where a command runs */
    Selector selector;
    int64_t start_ms; /* of a trace's first row or a generator's faults; by default the node's start */
    GeneratorSettings generator;
    MqttSettings mqtt;
} SourceSettings;

typedef struct {
    double *items;
    uint32_t count;
} NumberList;

typedef struct {
    char *unit;                  /* may be NULL */
    double scale, offset;        /* a reading is raw * scale + offset */
    double valid_min, valid_max; /* of the reading */
    NumberList error_codes;      /* raw */
    bool ds18b20;                /* -127 is an error code, and so is an 85 that comes out of nowhere */
    int64_t stuck_after_ms;      /* 0 for never */
    bool zero_can_stick;         /* otherwise a raw 0 may last, as a solar panel's does at night */
    int64_t max_age_ms;
    SourceSettings *source; /* NULL if the fleet was not loaded to run this input */
} InputSettings;

/* Takes every finite reading as it is, and owns no memory. */
InputSettings input_settings_default(void);
void input_settings_free(InputSettings *settings);

void mqtt_settings_free(MqttSettings *mqtt);
void source_settings_free(SourceSettings *source);

/* An order of sources in which those are equal that share one file, process or connection. */
int source_compare_streams(const SourceSettings *a, const SourceSettings *b);
