#include "common/fleet/coordinator_settings.h"

#include <stdlib.h>

CoordinatorSettings coordinator_settings_default(void)
{
    return (CoordinatorSettings){.retention_ms = INT64_C(365) * 24 * 3600 * 1000, .alert.timeout_ms = 30000};
}

void coordinator_settings_free(CoordinatorSettings *settings)
{
    free(settings->address.host);
    free(settings->listen.host);
    free(settings->store);
    free(settings->http.host);
    free(settings->token_file);
    for (char **word = settings->alert.command; word && *word; word++)
        free(*word);
    free(settings->alert.command);
    free(settings->alert.folder);
    free(settings->mqtt.broker.host);
    free(settings->mqtt.topic);
    free(settings->mqtt.username);
    free(settings->mqtt.password_file);
    free(settings->mqtt.ca_file);
}
