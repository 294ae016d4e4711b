/* The nodes, and the names and positions of their sensors. */
#include "common/config/loader.h"

#include <arpa/inet.h>
#include <string.h>

#include "common/base/memory.h"

enum {
    DEFAULT_NODE_PORT = 7410,
    DEFAULT_MULTICAST_PORT = 7402,
};

static bool read_position(const Value *list, FleetSensor *sensor)
{
    if (!list)
        return true;
    if (list->kind == VALUE_MAPPING || value_count(list) < 1 || value_count(list) > 3)
        return value_fail(list, "position: expected one to three numbers, such as [12.5, 3]");
    sensor->has_position = true;
    for (uint32_t axis = 0; axis < value_count(list); axis++)
        if (!value_number(value_item(list, axis), -MAX_MAGNITUDE, MAX_MAGNITUDE, &sensor->position[axis]))
            return false;
    return true;
}

static bool add_sensor(Loader *loader, uint32_t node, const Value *name, const Value *settings)
{
    Fleet *fleet = loader->fleet;
    if (!value_name(name) || !value_keys(settings, WORDS("position", LAYER_KEYS)))
        return false;
    if (fleet->sensor_count == MAX_SENSORS)
        return value_fail(name, "a fleet has at most %d sensors", MAX_SENSORS);
    *APPEND(loader->sensors, loader->sensor_count) = (SensorEntry){name, settings};
    uint32_t sensor = fleet_add_sensor(fleet, node, name->text);
    return read_position(value_get(settings, "position"), &fleet->sensors[sensor]);
}

static bool read_sensors(Loader *loader, uint32_t node, const Value *section)
{
    const Value *sensors = value_get(section, "sensors"), *position = value_get(section, "position");
    if (!sensors)
        return add_sensor(loader, node, section->key, NULL) &&
               read_position(position, &loader->fleet->sensors[loader->fleet->sensor_count - 1]);
    if (position)
        return value_fail(position->key, "a node that lists its sensors has no position: give each its own");
    if (value_count(sensors) == 0)
        return value_fail(sensors->key,
                          "the node has no sensors; without this key it has one of its own name");
    for (uint32_t i = 0; i < value_count(sensors); i++) {
        const Value *item = value_item(sensors, i);
        if (sensors->kind == VALUE_LIST && item->kind == VALUE_MAPPING)
            return value_fail(item, "to give sensors settings, write each as 'NAME: {...}' without the dash");
        bool keyed = sensors->kind == VALUE_MAPPING;
        if (!add_sensor(loader, node, keyed ? item->key : item, keyed ? item : NULL))
            return false;
    }
    return true;
}

static bool is_multicast(const char *host)
{
    struct in_addr v4;
    struct in6_addr v6;
    return inet_pton(AF_INET, host, &v4) == 1 ? IN_MULTICAST(ntohl(v4.s_addr))
                                              : inet_pton(AF_INET6, host, &v6) == 1 && v6.s6_addr[0] == 0xff;
}

static bool read_multicast(const Value *section, FleetNode *node)
{
    const Value *group = value_get(section, "multicast"), *interface = value_get(section, "interface");
    if (!value_name(interface) || !value_text(interface, &node->interface))
        return false;
    if (value_is(group, "off")) {
        free(node->group.host);
        node->group = (HostPort){0};
        return true;
    }
    return value_host_port(group, DEFAULT_MULTICAST_PORT, &node->group) &&
           (!group || is_multicast(node->group.host) ||
            value_fail(group, "multicast: expected a group such as 239.255.74.2:7402, or off"));
}

static bool read_node(Loader *loader, const Value *section)
{
    if (!value_name(section->key) ||
        !value_keys(section, WORDS("address", "multicast", "interface", "sensors", "position", LAYER_KEYS)))
        return false;
    if (strcmp(section->key->text, "coordinator") == 0 || section->key->text[0] == '-')
        return value_fail(section->key, "a node's name cannot be 'coordinator' or start with '-'");
    uint32_t index = fleet_add_node(loader->fleet, section->key->text);
    FleetNode *node = &loader->fleet->nodes[index];
    return value_host_port(value_get(section, "address"), DEFAULT_NODE_PORT, &node->address) &&
           read_multicast(loader->root, node) && read_multicast(section, node) &&
           read_sensors(loader, index, section);
}

bool nodes_read(Loader *loader)
{
    if (!value_mapping(loader->nodes))
        return false;
    for (uint32_t i = 0; i < loader->nodes->count; i++)
        if (!read_node(loader, loader->nodes->items[i]))
            return false;
    return loader->nodes->count > 0 || value_fail(loader->nodes->key, "a fleet needs at least one node");
}

static bool is_loopback(const char *host)
{
    struct in_addr v4;
    return inet_pton(AF_INET, host, &v4) == 1 ? ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET
                                              : strcmp(host, "::1") == 0 || strcmp(host, "localhost") == 0;
}

static int compare_addresses(const HostPort *a, const HostPort *b)
{
    return a->port != b->port ? a->port - b->port : strcasecmp(a->host, b->host);
}

static int compare_nodes(const void *a, const void *b)
{
    const FleetNode *one = *(const FleetNode *const *)a, *other = *(const FleetNode *const *)b;
    int order = compare_addresses(&one->address, &other->address);
    return order != 0 ? order : (one > other) - (one < other);
}

static bool fail_taken(const Loader *loader, const FleetNode *node, const char *holder)
{
    const Value *section = loader->nodes->items[node - loader->fleet->nodes];
    const Value *address = value_get(section, "address");
    return value_fail(address ? address : section->key, "'%s' already has the address %s", holder,
                      scalar_format_host_port(&node->address).text);
}

static bool check_addresses_differ(const Loader *loader)
{
    const Fleet *fleet = loader->fleet;
    const FleetNode **sorted = memory_new(fleet->node_count, sizeof *sorted);
    for (uint32_t i = 0; i < fleet->node_count; i++)
        sorted[i] = &fleet->nodes[i];
    qsort(sorted, fleet->node_count, sizeof *sorted, compare_nodes);
    bool good = true;
    for (uint32_t i = 0; good && i < fleet->node_count; i++) {
        const HostPort *address = &sorted[i]->address;
        /* A wildcard is another address on each host. */
        if (strcmp(address->host, "0.0.0.0") == 0 || strcmp(address->host, "::") == 0)
            continue;
        if (compare_addresses(address, &fleet->coordinator.address) == 0)
            good = fail_taken(loader, sorted[i], "coordinator");
        else if (i > 0 && compare_addresses(address, &sorted[i - 1]->address) == 0)
            good = fail_taken(loader, sorted[i], sorted[i - 1]->name);
    }
    free(sorted);
    return good;
}

/* A fleet on one host needs no addresses, and neither does a lone node: nobody has to find it. */
bool nodes_assign_addresses(Loader *loader)
{
    Fleet *fleet = loader->fleet;
    if (loader->options.offline)
        return true;
    const char *coordinator = fleet->coordinator.address.host;
    bool one_host = is_loopback(coordinator);
    const char *host = one_host ? coordinator : strchr(coordinator, ':') ? "::" : "0.0.0.0";
    for (uint32_t i = 0; i < fleet->node_count; i++) {
        if (fleet->nodes[i].address.host)
            continue;
        if ((!one_host && fleet->node_count > 1) || i > UINT16_MAX - DEFAULT_NODE_PORT)
            return value_fail(loader->nodes->items[i]->key,
                              "'%s' needs the key 'address', so that the other nodes can reach it",
                              fleet->nodes[i].name);
        fleet->nodes[i].address = (HostPort){memory_copy_text(host), (uint16_t)(DEFAULT_NODE_PORT + i)};
    }
    return check_addresses_differ(loader);
}
