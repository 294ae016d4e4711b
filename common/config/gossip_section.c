#include "common/config/gossip_section.h"

#include <string.h>

#include "common/fleet/gossip_plan.h"
#include "common/mixture/codec.h"

static bool read_monitor(const Value *value, Fleet *fleet)
{
    fleet->gossip.monitor = gossip_default_monitor(fleet);
    if (!value)
        return true;
    if (!value_name(value))
        return false;
    for (uint32_t i = 0; i < fleet->monitor_count; i++)
        if (strcmp(fleet->monitors[i].name, value->text) == 0) {
            fleet->gossip.monitor = i;
            return true;
        }
    return value_fail(value, "there is no monitor named '%s'", value->text);
}

static bool read_position(const Value *value, Fleet *fleet)
{
    if (!value_bool(value, &fleet->gossip.with_position))
        return false;
    if (!fleet->gossip.with_position)
        return true;
    for (uint32_t m = 0; m < fleet->monitors[fleet->gossip.monitor].member_count; m++)
        if (!gossip_sensor(fleet, m)->has_position)
            return value_fail(value, "sensor '%s' has no position", gossip_sensor(fleet, m)->name);
    return gossip_dimensions(fleet) <= MAX_SAMPLE_DIMENSIONS ||
           value_fail(value, "quantities and position make %u dimensions; gossip takes up to %d",
                      gossip_dimensions(fleet), MAX_SAMPLE_DIMENSIONS);
}

static bool read_clusters(const Value *value, Fleet *fleet)
{
    Error refusal;
    return value_unsigned(value, 1, UINT32_MAX, &fleet->gossip.clusters) &&
           (!value || codec_can_send(fleet->gossip.clusters, gossip_dimensions(fleet), &refusal) ||
            value_fail(value, "%s", refusal.message));
}

static bool read_partners(const Value *value, GossipSettings *settings)
{
    uint32_t choice = 0;
    bool known = value_choice(value, WORDS("any", "neighbors"), &choice);
    settings->neighbors_only = choice == 1;
    return known;
}

bool gossip_section_read(const Value *section, Fleet *fleet)
{
    GossipSettings *settings = &fleet->gossip;
    settings->enabled = true;
    settings->monitor = gossip_default_monitor(fleet);
    if (section->kind == VALUE_SCALAR) {
        settings->enabled = value_is(section, "on");
        return settings->enabled || value_is(section, "off") || value_bool(section, &settings->enabled);
    }
    return value_keys(section, WORDS("enabled", "monitor", "position", "partners", "clusters", "rounds",
                                     "sigmas", "resolution", "every", "spacing")) &&
           value_bool(value_get(section, "enabled"), &settings->enabled) &&
           read_monitor(value_get(section, "monitor"), fleet) &&
           read_position(value_get(section, "position"), fleet) &&
           read_partners(value_get(section, "partners"), settings) &&
           read_clusters(value_get(section, "clusters"), fleet) &&
           value_unsigned(value_get(section, "rounds"), 1, MAX_GOSSIP_ROUNDS, &settings->rounds) &&
           value_number(value_get(section, "sigmas"), LEAST_SIGMAS, MOST_SIGMAS, &settings->sigmas) &&
           value_number(value_get(section, "resolution"), 0, MAX_MAGNITUDE, &settings->resolution) &&
           value_duration(value_get(section, "every"), 1, MAX_DURATION_MS, &settings->every_ms) &&
           value_duration(value_get(section, "spacing"), 1, MAX_DURATION_MS, &settings->spacing_ms);
}

void gossip_section_print(const Fleet *fleet, FILE *out)
{
    const GossipSettings *settings = &fleet->gossip;
    fprintf(out, "gossip\n  enabled: %s\n", settings->enabled ? "true" : "false");
    if (!settings->enabled)
        return;
    GossipPlan plan = gossip_plan_of(fleet);
    fprintf(out, "  monitor: %s\n  position: %s\n  partners: %s\n  clusters: %u\n", plan.monitor->name,
            settings->with_position ? "true" : "false", settings->neighbors_only ? "neighbors" : "any",
            settings->clusters);
    fprintf(out, "  rounds: %u (a generation takes %s)\n  sigmas: %g\n  resolution: %g\n", plan.rounds,
            scalar_format_duration(plan.generation_ms).text, settings->sigmas,
            plan.rules.least_deviation[0] * plan.rules.radius);
    fprintf(out, "  every: %s\n  spacing: %s\n",
            scalar_format_duration(plan.every_epochs * fleet->epoch_ms).text,
            scalar_format_duration(plan.spacing_epochs * fleet->epoch_ms).text);
}
