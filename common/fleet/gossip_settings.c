#include "common/fleet/gossip_settings.h"

GossipSettings gossip_settings_default(void)
{
    return (GossipSettings){.clusters = 8, .sigmas = 4};
}

void gossip_settings_free(GossipSettings *settings)
{
    (void)settings;
}
