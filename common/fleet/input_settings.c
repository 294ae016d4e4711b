#include "common/fleet/input_settings.h"

#include <stdlib.h>

#include "common/base/limits.h"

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

static void mqtt_settings_free(MqttSettings *mqtt)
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
