#include "cli/simulation/network.h"

#include <string.h>

#include "cli/simulation/agenda.h"
#include "common/base/bytes.h"
#include "common/base/memory.h"

typedef struct {
    uint32_t from, size;
    uint8_t bytes[];
} Packet;

typedef struct {
    Network *network;
    uint32_t party;
    int64_t alarm_ms;
    /* The group's nodes that have links with this one. The others would drop its multicasts unread. */
    uint32_t *listeners, listener_count;
} Port;

struct Network {
    const Fleet *fleet;
    NetworkHandlers handlers;
    Faults faults;
    Random random;
    int64_t now_ms, latency_ms;
    Port *ports; /* the coordinator's is the last */
    Agenda agenda;
};

static Port *port_of(const Network *network, uint32_t party)
{
    return &network->ports[party == PARTY_COORDINATOR ? network->fleet->node_count : party];
}

static void add_listener(Port *port, uint32_t node)
{
    for (uint32_t i = 0; i < port->listener_count; i++)
        if (port->listeners[i] == node)
            return;
    *APPEND(port->listeners, port->listener_count) = node;
}

static void find_listeners(const Fleet *fleet, Port *port)
{
    const FleetNode *node = &fleet->nodes[port->party];
    for (uint32_t i = 0; i < node->membership_count; i++) {
        FleetMembership of = node->memberships[i];
        const FleetMember *member = &fleet->monitors[of.monitor].members[of.member];
        for (uint32_t n = 0; n < member->neighbor_count; n++) {
            uint32_t other = fleet_member_sensor(fleet, of.monitor, member->neighbors[n])->node;
            if (other != port->party && fleet_share_group(fleet, port->party, other))
                add_listener(port, other);
        }
    }
}

Network *network_new(const Fleet *fleet, const Faults *faults, int64_t now_ms,
                     const NetworkHandlers *handlers)
{
    Network *network = memory_new(1, sizeof *network);
    *network = (Network){fleet, *handlers, *faults, {faults->seed}, now_ms, .latency_ms = 1};
    network->ports = memory_new(fleet->node_count + 1, sizeof(Port));
    for (uint32_t i = 0; i < fleet->node_count; i++) {
        network->ports[i] = (Port){network, i, TIME_NEVER};
        find_listeners(fleet, &network->ports[i]);
    }
    network->ports[fleet->node_count] = (Port){network, PARTY_COORDINATOR, TIME_NEVER};
    return network;
}

void network_free(Network *network)
{
    for (Event event; agenda_take(&network->agenda, TIME_NEVER, &network->now_ms, &event);)
        free(event.packet);
    for (uint32_t i = 0; i < network->fleet->node_count; i++)
        free(network->ports[i].listeners);
    agenda_free(&network->agenda);
    free(network->ports);
    free(network);
}

static void carry(Network *network, uint32_t from, uint32_t to, const uint8_t *datagram, size_t size)
{
    if (network->handlers.path_open && !network->handlers.path_open(network->handlers.context, from, to))
        return;
    int64_t delays_ms[2];
    uint32_t copies = faults_draw(&network->faults, &network->random, network->fleet->epoch_ms, delays_ms);
    for (uint32_t i = 0; i < copies; i++) {
        Packet *packet = memory_resize(NULL, 1, sizeof *packet + size);
        *packet = (Packet){from, (uint32_t)size};
        memcpy(packet->bytes, datagram, size);
        agenda_add(&network->agenda, network->now_ms + network->latency_ms + delays_ms[i],
                   (Event){packet, to});
    }
}

static void send_from_port(void *context, uint32_t party, const Origin *origin, const uint8_t *datagram,
                           size_t size)
{
    (void)origin;
    const Port *port = context;
    if (party != PARTY_GROUP)
        carry(port->network, port->party, party, datagram, size);
    for (uint32_t i = 0; party == PARTY_GROUP && i < port->listener_count; i++)
        carry(port->network, port->party, port->listeners[i], datagram, size);
}

static void notify_from_port(void *context, const PartyEvent *event)
{
    const Port *port = context;
    port->network->handlers.notify(port->network->handlers.context, port->party, event);
}

Shell network_shell(Network *network, uint32_t party)
{
    return (Shell){port_of(network, party), send_from_port,
                   network->handlers.notify ? notify_from_port : NULL};
}

BootSeed network_boot_seed(Network *network)
{
    BootSeed seed;
    for (size_t i = 0; i < sizeof seed.bytes; i += 8)
        bytes_put(seed.bytes + i, 8, random_next(&network->random));
    return seed;
}

void network_set_faults(Network *network, const Faults *faults)
{
    network->faults = *faults;
}

void network_set_latency(Network *network, int64_t latency_ms)
{
    network->latency_ms = latency_ms;
}

void network_set_alarm(Network *network, uint32_t party, int64_t time_ms)
{
    Port *port = port_of(network, party);
    time_ms = later(time_ms, network->now_ms);
    if (time_ms == port->alarm_ms)
        return;
    /* The alarm that this replaces stays on the agenda, and is ignored when it comes up. */
    port->alarm_ms = time_ms;
    if (time_ms != TIME_NEVER)
        agenda_add(&network->agenda, time_ms, (Event){NULL, party});
}

int64_t network_now(const Network *network)
{
    return network->now_ms;
}

uint32_t network_upcoming(const Network *network, uint32_t distance)
{
    const Event *event = agenda_peek(&network->agenda, distance);
    return event ? event->party : FLEET_NONE;
}

bool network_step(Network *network, int64_t until_ms)
{
    Event event;
    if (!agenda_take(&network->agenda, until_ms, &network->now_ms, &event)) {
        network->now_ms = later(network->now_ms, until_ms);
        return false;
    }
    Port *port = port_of(network, event.party);
    Packet *packet = event.packet;
    if (packet) {
        Origin origin = {.size = 4};
        bytes_put(origin.bytes, origin.size, packet->from);
        network->handlers.deliver(network->handlers.context, event.party, packet->bytes, packet->size,
                                  &origin);
        free(packet);
    } else if (port->alarm_ms == network->now_ms) {
        port->alarm_ms = TIME_NEVER;
        network->handlers.wake(network->handlers.context, event.party);
    }
    return true;
}
