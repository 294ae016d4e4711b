#include "common/io/transport.h"

#include "common/base/memory.h"
#include "common/io/party_text.h"
#include "common/io/resolver.h"

struct Transport {
    TransportSettings settings;
    Udp *own;   /* for unicast, and for sending to the group */
    Udp *group; /* only listens */
    Udp *spare; /* for parties that the own address cannot reach; opened on demand */
    Origin group_address;
    Resolver **resolvers; /* for each node, then the coordinator; made on demand */
    RateLimit send_failures;
};

static int open_socket(Transport *transport, Udp **udp, const Origin *local)
{
    const TransportSettings *settings = &transport->settings;
    return udp_open(udp, settings->loop, local, settings->receiver, settings->context);
}

/* A name, or an address that belongs to a router in front of this host, means every local address. */
static bool open_own(Transport *transport, Error *error)
{
    const TransportSettings *settings = &transport->settings;
    const HostPort *address = party_address(settings->fleet, settings->party);
    Origin local = settings->listen;
    int status = UV_EADDRNOTAVAIL;
    if (local.size || (address->host && origin_parse(&local, address)))
        status = open_socket(transport, &transport->own, &local);
    if (status == UV_EADDRNOTAVAIL && !settings->listen.size) {
        local = origin_wildcard(address->port);
        status = open_socket(transport, &transport->own, &local);
    }
    return status == 0 || error_set(error, ERROR_SYSTEM, "%s cannot listen on UDP %s: %s",
                                    party_name(settings->fleet, settings->party), origin_text(&local).text,
                                    uv_strerror(status));
}

static bool join_group(Transport *transport, const FleetNode *node, Error *error)
{
    const TransportSettings *settings = &transport->settings;
    Origin *group = &transport->group_address;
    ScalarText text = scalar_format_host_port(&node->group);
    if (!origin_parse(group, &node->group))
        return error_set(error, ERROR_INPUT, "the multicast group %s must be an address", text.text);
    const char *wanted = node->interface ? node->interface : node->address.host;
    unsigned interface = wanted ? interface_find(wanted) : 0;
    if (node->interface && !interface)
        return error_set(error, ERROR_SYSTEM, "this host has no interface '%s' for the multicast group of %s",
                         node->interface, node->name);
    int status = udp_open_group(&transport->group, settings->loop, group, interface, settings->receiver,
                                settings->context);
    if (status == 0)
        status = udp_send_groups_through(transport->own, group, interface);
    return status == 0 || error_set(error, ERROR_SYSTEM, "%s cannot join the multicast group %s: %s",
                                    node->name, text.text, uv_strerror(status));
}

Transport *transport_open(const TransportSettings *settings, Error *error)
{
    Transport *transport = memory_new(1, sizeof *transport);
    transport->settings = *settings;
    transport->group_address = settings->group_relay;
    transport->resolvers = memory_new(settings->fleet->node_count + 1, sizeof *transport->resolvers);
    const FleetNode *node =
        settings->party == PARTY_COORDINATOR ? NULL : &settings->fleet->nodes[settings->party];
    bool joins = node && node->group.host && !settings->group_relay.size;
    if (open_own(transport, error) && (!joins || join_group(transport, node, error)))
        return transport;
    transport_close(transport);
    return NULL;
}

void transport_close(Transport *transport)
{
    if (!transport)
        return;
    udp_close(transport->own);
    udp_close(transport->group);
    udp_close(transport->spare);
    for (uint32_t i = 0; i <= transport->settings.fleet->node_count; i++)
        resolver_free(transport->resolvers[i]);
    free(transport->resolvers);
    free(transport);
}

const Origin *transport_local(const Transport *transport)
{
    return udp_local(transport->own);
}

static const Origin *configured_address(Transport *transport, uint32_t party)
{
    const TransportSettings *settings = &transport->settings;
    if (party == PARTY_GROUP)
        return &transport->group_address;
    Resolver **resolver = &transport->resolvers[earlier(party, settings->fleet->node_count)];
    if (!*resolver)
        *resolver = resolver_new(settings->loop, settings->log, party_address(settings->fleet, party));
    return resolver_address(*resolver);
}

static int send_by_spare(Transport *transport, const Origin *to, const uint8_t *datagram, size_t size)
{
    if (!transport->spare) {
        Origin anywhere = origin_wildcard(0);
        int status = open_socket(transport, &transport->spare, &anywhere);
        if (status != 0)
            return status;
    }
    return udp_send(transport->spare, to, datagram, size);
}

void transport_send(Transport *transport, uint32_t party, const Origin *origin, const uint8_t *datagram,
                    size_t size)
{
    const Origin *to = origin ? origin : configured_address(transport, party);
    if (!to)
        return;
    int status = party == PARTY_GROUP || udp_reaches(transport->own, to)
                     ? udp_send(transport->own, to, datagram, size)
                     : send_by_spare(transport, to, datagram, size);
    if (status != 0 && status != UV_EAGAIN)
        log_limited(transport->settings.log, &transport->send_failures, LEVEL_WARNING, "send_failed", NULL,
                    "cannot send to %s: %s", origin_text(to).text, uv_strerror(status));
}
