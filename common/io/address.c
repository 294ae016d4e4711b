#include "common/io/address.h"

#include <string.h>
#include <unistd.h>
#include <uv.h>

_Static_assert(sizeof(SocketAddress) == sizeof((Origin){0}.bytes), "an Origin must hold a socket address");

static SocketAddress unpacked(const Origin *origin)
{
    SocketAddress address = {.v6 = {0}};
    memcpy(&address, origin->bytes, origin->size);
    return address;
}

Origin origin_from_socket(const struct sockaddr *address)
{
    SocketAddress given = {.v6 = {0}}, plain = {.v6 = {0}};
    memcpy(&given, address, address->sa_family == AF_INET ? sizeof given.v4 : sizeof given.v6);
    if (address->sa_family == AF_INET) {
        plain.v4 = (struct sockaddr_in){AF_INET, given.v4.sin_port, given.v4.sin_addr};
    } else if (IN6_IS_ADDR_V4MAPPED(&given.v6.sin6_addr)) {
        plain.v4 = (struct sockaddr_in){AF_INET, given.v6.sin6_port, {given.v6.sin6_addr.s6_addr32[3]}};
    } else {
        plain.v6 = given.v6;
        plain.v6.sin6_flowinfo = 0;
    }
    Origin origin = {.size = plain.any.sa_family == AF_INET ? sizeof plain.v4 : sizeof plain.v6};
    memcpy(origin.bytes, &plain, origin.size);
    return origin;
}

SocketAddress origin_to_socket(const Origin *origin, int family)
{
    SocketAddress address = unpacked(origin);
    if (family != AF_INET6 || address.any.sa_family == AF_INET6)
        return address;
    SocketAddress mapped = {.v6 = {AF_INET6, address.v4.sin_port}};
    mapped.v6.sin6_addr.s6_addr16[5] = 0xffff;
    mapped.v6.sin6_addr.s6_addr32[3] = address.v4.sin_addr.s_addr;
    return mapped;
}

bool origin_parse(Origin *origin, const HostPort *address)
{
    const char *host = strcasecmp(address->host, "localhost") == 0 ? "127.0.0.1" : address->host;
    SocketAddress parsed = {.v6 = {0}};
    if (uv_ip4_addr(host, address->port, &parsed.v4) != 0 &&
        uv_ip6_addr(host, address->port, &parsed.v6) != 0)
        return false;
    *origin = origin_from_socket(&parsed.any);
    return true;
}

Origin origin_wildcard(uint16_t port)
{
    SocketAddress address = {.v6 = {AF_INET6, htons(port)}};
    int probe = socket(AF_INET6, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        address.any.sa_family = AF_INET;
    else
        close(probe);
    return origin_from_socket(&address.any);
}

int origin_family(const Origin *origin)
{
    return unpacked(origin).any.sa_family;
}

/* Both families keep the port in the same place. */
uint16_t origin_port(const Origin *origin)
{
    return ntohs(unpacked(origin).v4.sin_port);
}

Origin origin_with_port(const Origin *origin, uint16_t port)
{
    SocketAddress address = unpacked(origin);
    address.v4.sin_port = htons(port);
    return origin_from_socket(&address.any);
}

bool origin_equal(const Origin *a, const Origin *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

bool origin_is_loopback(const Origin *origin)
{
    SocketAddress address = unpacked(origin);
    return address.any.sa_family == AF_INET ? ntohl(address.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
                                            : IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr);
}

bool origin_is_wildcard(const Origin *origin)
{
    SocketAddress address = unpacked(origin);
    return address.any.sa_family == AF_INET ? address.v4.sin_addr.s_addr == INADDR_ANY
                                            : IN6_IS_ADDR_UNSPECIFIED(&address.v6.sin6_addr);
}

ScalarText origin_text(const Origin *origin)
{
    SocketAddress address = unpacked(origin);
    char host[INET6_ADDRSTRLEN];
    if (uv_ip_name(&address.any, host, sizeof host) != 0)
        return (ScalarText){""};
    return scalar_format_host_port(&(HostPort){host, origin_port(origin)});
}
