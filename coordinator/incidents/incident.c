#include "coordinator/incidents/incident.h"

const char *incident_kind_name(IncidentKind kind, bool pair)
{
    static const char *const names[INCIDENT_KIND_COUNT] = {
        "disagrees", "dispute", "invalid", "stale", "unreachable", "unknown",
    };
    return pair && kind == INCIDENT_DISAGREES ? "dissimilar" : names[kind];
}

const char *standing_name(Standing standing)
{
    static const char *const names[STANDING_COUNT] = {
        "ongoing", "unconfirmed", "recovering", "cleared", "withdrawn", "retired",
    };
    return names[standing];
}

uint32_t sensor_by_name(const Fleet *fleet, const char *name)
{
    for (uint32_t sensor = 0; sensor < fleet->sensor_count; sensor++)
        if (strcmp(fleet->sensors[sensor].name, name) == 0)
            return sensor;
    return FLEET_NONE;
}

uint32_t subject_node(const Fleet *fleet, uint32_t subject)
{
    return fleet_member_sensor(fleet, fleet->subjects[subject].monitor, fleet->subjects[subject].member)
        ->node;
}

uint32_t node_lead_subject(const Fleet *fleet, uint32_t node)
{
    uint32_t lead = FLEET_NONE;
    for (uint32_t i = 0; i < fleet->nodes[node].membership_count; i++) {
        FleetMembership membership = fleet->nodes[node].memberships[i];
        const FleetMonitor *monitor = &fleet->monitors[membership.monitor];
        if (!monitor->pairs)
            return monitor->members[membership.member].first_subject;
        if (lead == FLEET_NONE && monitor_subjects_of(monitor, membership.member) > 0)
            lead = monitor->members[membership.member].first_subject;
    }
    return lead;
}
