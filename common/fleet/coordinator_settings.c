#include "common/fleet/coordinator_settings.h"

#include <stdlib.h>

CoordinatorSettings coordinator_settings_default(void)
{
    return (CoordinatorSettings){0};
}

void coordinator_settings_free(CoordinatorSettings *settings)
{
    free(settings->address.host);
}
