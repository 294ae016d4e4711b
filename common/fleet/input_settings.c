#include "common/fleet/input_settings.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/limits.h"
#include "common/base/memory.h"

InputSettings input_settings_default(void)
{
    return (InputSettings){
        .scale = 1,
        .valid_min = -MAX_MAGNITUDE,
        .valid_max = MAX_MAGNITUDE,
        .max_age_ms = DEFAULT_MAX_AGE_MS,
    };
}

void input_settings_free(InputSettings *settings)
{
    free(settings->unit);
    free(settings->error_codes.items);
    source_settings_free(settings->source);
}

static void selector_free(Selector *selector)
{
    for (uint32_t i = 0; i < selector->match_count; i++) {
        free(selector->matches[i].field);
        free(selector->matches[i].text);
    }
    free(selector->matches);
    free(selector->field);
    free(selector->time_field);
}

void mqtt_settings_free(MqttSettings *mqtt)
{
    free(mqtt->broker.host);
    free(mqtt->subscription);
    free(mqtt->username);
    free(mqtt->password_file);
    free(mqtt->ca_file);
    free(mqtt->certificate_file);
    free(mqtt->key_file);
}

void source_settings_free(SourceSettings *source)
{
    if (!source)
        return;
    for (char **argument = source->arguments; argument && *argument; argument++)
        free(*argument);
    free(source->arguments);
    free(source->folder);
    free(source->location);
    free(source->generator.faults);
    selector_free(&source->selector);
    mqtt_settings_free(&source->mqtt);
    free(source);
}

static int compare_texts(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !b - !a;
}

static int compare_connections(const MqttSettings *a, const MqttSettings *b)
{
    const char *const pairs[][2] = {
        {a->broker.host, b->broker.host},           {a->username, b->username},
        {a->password_file, b->password_file},       {a->ca_file, b->ca_file},
        {a->certificate_file, b->certificate_file}, {a->key_file, b->key_file},
    };
    int order = a->broker.port != b->broker.port ? a->broker.port - b->broker.port : a->tls - b->tls;
    for (size_t i = 0; order == 0 && i < COUNT_OF(pairs); i++)
        order = compare_texts(pairs[i][0], pairs[i][1]);
    return order;
}

static int compare_commands(char *const *a, char *const *b)
{
    for (; *a && compare_texts(*a, *b) == 0; a++)
        b++;
    return compare_texts(*a, *b);
}

int source_compare_streams(const SourceSettings *a, const SourceSettings *b)
{
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->kind == SOURCE_MQTT)
        return compare_connections(&a->mqtt, &b->mqtt);
    if (a->kind == SOURCE_COMMAND)
        return compare_commands(a->arguments, b->arguments);
    if (a->kind == SOURCE_TRACE && a->start_ms != b->start_ms)
        return a->start_ms < b->start_ms ? -1 : 1;
    return strcmp(a->location, b->location);
}
