/* What the fleet gossips about, and how often. */
#pragma once

#include <stdbool.h>

#include "common/fleet/host_port.h"

typedef struct {
    bool enabled;
} GossipSettings;

GossipSettings gossip_settings_default(void);
void gossip_settings_free(GossipSettings *settings);
