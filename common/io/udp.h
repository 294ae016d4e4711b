/* A UDP socket on the loop. Nothing is queued: a datagram that cannot leave at once is lost. */
#pragma once

#include <uv.h>

#include "common/io/address.h"

typedef struct Udp Udp;

/* An oversized datagram arrives cut to one byte more than MAX_DATAGRAM. */
typedef void (*Receiver)(void *context, const uint8_t *datagram, size_t size, const Origin *origin);

/* These give 0 or a libuv error. Port 0 is any free one. */
int udp_open(Udp **udp, uv_loop_t *loop, const Origin *local, Receiver receiver, void *context);
/* A socket that hears only the group. Several on one host can share it. Interface 0 is the routing table's.
 */
int udp_open_group(Udp **udp, uv_loop_t *loop, const Origin *group, unsigned interface, Receiver receiver,
                   void *context);
int udp_send_groups_through(Udp *udp, const Origin *group, unsigned interface);
int udp_send(Udp *udp, const Origin *to, const uint8_t *datagram, size_t size);

/* The port is free at once. NULL is ignored. */
void udp_close(Udp *udp);

const Origin *udp_local(const Udp *udp);
/* False if the families differ, or if the socket is on loopback and the destination is not. */
bool udp_reaches(const Udp *udp, const Origin *to);

/* The index of the interface with this name or address, or 0. */
unsigned interface_find(const char *name_or_address);

/* True for a literal address that this host does not have. A name may be anyone's. */
bool address_is_elsewhere(const HostPort *address);
