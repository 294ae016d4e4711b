/* How the coordinator listens, stores and alerts. */
#pragma once

#include <stdbool.h>

#include "common/fleet/host_port.h"

typedef struct {
    HostPort address; /* where nodes report */
} CoordinatorSettings;

CoordinatorSettings coordinator_settings_default(void);
void coordinator_settings_free(CoordinatorSettings *settings);
