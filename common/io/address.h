/* To the daemons an Origin is an IPv4 or IPv6 socket address, in one form so that bytes can be compared. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>

#include "common/config/scalar.h"
#include "common/wire/party.h"

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} SocketAddress;

/* An IPv4 address that is mapped into IPv6 becomes plain IPv4. */
Origin origin_from_socket(const struct sockaddr *address);
/* For a socket of the given family: IPv4 is mapped if that is AF_INET6. */
SocketAddress origin_to_socket(const Origin *origin, int family);

/* False for a name that must be looked up. `localhost` is always 127.0.0.1. */
bool origin_parse(Origin *origin, const HostPort *address);
/* Every address of this host: of both families, unless it has no IPv6. */
Origin origin_wildcard(uint16_t port);

int origin_family(const Origin *origin);
uint16_t origin_port(const Origin *origin);
Origin origin_with_port(const Origin *origin, uint16_t port);
bool origin_equal(const Origin *a, const Origin *b);
bool origin_is_loopback(const Origin *origin);
bool origin_is_wildcard(const Origin *origin);

/* "192.0.2.1:7400" or "[2001:db8::1]:7400"; empty for none. */
ScalarText origin_text(const Origin *origin);
