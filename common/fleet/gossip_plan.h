/* What follows from a fleet's gossip settings. Every host derives the same. */
#pragma once

#include "common/fleet/fleet.h"
#include "common/mixture/picture.h"

typedef struct {
    const FleetMonitor *monitor;
    uint32_t dimensions; /* the monitor's quantities, then the position */
    uint32_t node_count; /* that host a member of the monitor, and so take part */
    uint32_t doublings;  /* log2 of that, rounded up */
    uint32_t rounds;
    int64_t round_ms, generation_ms;
    int64_t every_epochs, spacing_epochs;
    PictureRules rules;
} GossipPlan;

/* For a finished fleet with gossip on. */
GossipPlan gossip_plan_of(const Fleet *fleet);

/* These two also work before fleet_finish. The result may exceed MAX_SAMPLE_DIMENSIONS. */
uint32_t gossip_dimensions(const Fleet *fleet);
/* The first monitor with the outlier query, since findings need its verdicts; or else the first. */
uint32_t gossip_default_monitor(const Fleet *fleet);

bool gossip_takes_part(const Fleet *fleet, uint32_t node);

/* A quantity, or "x", "y" or "z". */
const char *gossip_dimension_name(const Fleet *fleet, uint32_t dimension);

static inline const FleetSensor *gossip_sensor(const Fleet *fleet, uint32_t member)
{
    return fleet_member_sensor(fleet, fleet->gossip.monitor, member);
}
