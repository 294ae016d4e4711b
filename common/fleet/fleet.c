/* Building and searching a fleet. */
#include "common/fleet/fleet.h"

#include <string.h>

#include "common/base/memory.h"

Fleet *fleet_new(void)
{
    Fleet *fleet = memory_new(1, sizeof *fleet);
    fleet->epoch_ms = 60000;
    fleet->history_epochs = 4096;
    fleet->max_clock_skew_ms = 10000;
    fleet->coordinator = coordinator_settings_default();
    fleet->gossip = gossip_settings_default();
    return fleet;
}

static void node_free(FleetNode *node)
{
    free(node->name);
    free(node->address.host);
    free(node->group.host);
    free(node->interface);
    free(node->inputs);
    free(node->memberships);
}

static void monitor_free(FleetMonitor *monitor)
{
    for (uint32_t i = 0; i < monitor->member_count; i++)
        free(monitor->members[i].neighbors);
    free(monitor->members);
    free(monitor->name);
}

void fleet_free(Fleet *fleet)
{
    if (!fleet)
        return;
    for (uint32_t i = 0; i < fleet->node_count; i++)
        node_free(&fleet->nodes[i]);
    for (uint32_t i = 0; i < fleet->sensor_count; i++)
        free(fleet->sensors[i].name);
    for (uint32_t i = 0; i < fleet->input_count; i++) {
        free(fleet->inputs[i].quantity);
        input_settings_free(&fleet->inputs[i].settings);
    }
    for (uint32_t i = 0; i < fleet->monitor_count; i++)
        monitor_free(&fleet->monitors[i]);
    coordinator_settings_free(&fleet->coordinator);
    gossip_settings_free(&fleet->gossip);
    explicit_bzero(fleet->keys, sizeof fleet->keys);
    free(fleet->nodes);
    free(fleet->sensors);
    free(fleet->inputs);
    free(fleet->monitors);
    free(fleet->subjects);
    free(fleet->ids);
    free(fleet);
}

uint32_t fleet_add_node(Fleet *fleet, const char *name)
{
    *APPEND(fleet->nodes, fleet->node_count) = (FleetNode){.name = memory_copy_text(name)};
    return fleet->node_count - 1;
}

uint32_t fleet_add_sensor(Fleet *fleet, uint32_t node, const char *name)
{
    *APPEND(fleet->sensors, fleet->sensor_count) =
        (FleetSensor){.name = memory_copy_text(name), .node = node};
    return fleet->sensor_count - 1;
}

uint32_t fleet_add_input(Fleet *fleet, uint32_t sensor, const char *quantity)
{
    *APPEND(fleet->inputs, fleet->input_count) = (FleetInput){
        .sensor = sensor,
        .quantity = memory_copy_text(quantity),
        .settings = input_settings_default(),
    };
    return fleet->input_count - 1;
}

uint32_t fleet_add_monitor(Fleet *fleet, const char *name)
{
    *APPEND(fleet->monitors, fleet->monitor_count) = (FleetMonitor){
        .name = memory_copy_text(name),
        .measure = {MEASURE_LINF},
        .window = 1,
        .quantity_count = 1,
        .raise_after_ms = 300000,
        .clear_after_ms = 300000,
    };
    return fleet->monitor_count - 1;
}

uint32_t monitor_add_member(FleetMonitor *monitor, uint32_t sensor, const uint32_t *inputs)
{
    FleetMember *member = APPEND(monitor->members, monitor->member_count);
    member->sensor = sensor;
    memcpy(member->inputs, inputs, monitor->quantity_count * sizeof *inputs);
    return monitor->member_count - 1;
}

bool monitor_connect(FleetMonitor *monitor, uint32_t a, uint32_t b)
{
    FleetMember *one = &monitor->members[a], *other = &monitor->members[b];
    if (a == b || member_neighbor_position(one, b) != FLEET_NONE)
        return true;
    if (one->neighbor_count == MAX_NEIGHBORS || other->neighbor_count == MAX_NEIGHBORS)
        return false;
    *APPEND(one->neighbors, one->neighbor_count) = b;
    *APPEND(other->neighbors, other->neighbor_count) = a;
    return true;
}

uint32_t member_neighbor_position(const FleetMember *member, uint32_t neighbor)
{
    for (uint32_t i = 0; i < member->neighbor_count; i++)
        if (member->neighbors[i] == neighbor)
            return i;
    return FLEET_NONE;
}

uint32_t fleet_node_by_name(const Fleet *fleet, const char *name)
{
    for (uint32_t i = 0; i < fleet->node_count; i++)
        if (strcmp(fleet->nodes[i].name, name) == 0)
            return i;
    return FLEET_NONE;
}

bool fleet_share_group(const Fleet *fleet, uint32_t node_a, uint32_t node_b)
{
    const HostPort *a = &fleet->nodes[node_a].group, *b = &fleet->nodes[node_b].group;
    return a->host && b->host && a->port == b->port && strcmp(a->host, b->host) == 0;
}
