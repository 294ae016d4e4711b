#include "common/config/gossip_section.h"

bool gossip_section_read(const Value *section, Fleet *fleet)
{
    return value_keys(section, WORDS("enabled")) &&
           value_bool(value_get(section, "enabled"), &fleet->gossip.enabled);
}

void gossip_section_print(const Fleet *fleet, FILE *out)
{
    fprintf(out, "gossip\n  enabled: %s\n", fleet->gossip.enabled ? "true" : "false");
}
