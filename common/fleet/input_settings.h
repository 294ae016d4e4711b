/* Where an input's readings come from, and which of them are valid. */
#pragma once

#include <stdbool.h>

#include "common/fleet/host_port.h"

typedef struct {
    char *unit;
} InputSettings;

InputSettings input_settings_default(void);
void input_settings_free(InputSettings *settings);
