#include "common/fleet/gossip_settings.h"

#include <stdlib.h>

GossipSettings gossip_settings_default(void)
{
    return (GossipSettings){0};
}

void gossip_settings_free(GossipSettings *settings)
{
    (void)settings;
}
