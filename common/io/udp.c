#include "common/io/udp.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>

#include "common/base/limits.h"
#include "common/base/memory.h"
#include "common/io/handle.h"

enum {
    RECEIVE_BUFFER_BYTES = 8 << 20, /* a report from each of 10,000 nodes; the kernel may grant less */
};

struct Udp {
    uv_udp_t handle;
    Origin local;
    Receiver receiver;
    void *context;
    uint8_t buffer[MAX_DATAGRAM + 1];
};

static void lend_buffer(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
    (void)wanted;
    Udp *udp = (Udp *)handle;
    *buffer = uv_buf_init((char *)udp->buffer, sizeof udp->buffer);
}

static void on_datagram(uv_udp_t *handle, ssize_t size, const uv_buf_t *buffer, const struct sockaddr *from,
                        unsigned flags)
{
    (void)buffer, (void)flags;
    Udp *udp = (Udp *)handle;
    if (size < 0 || !from)
        return;
    Origin origin = origin_from_socket(from);
    udp->receiver(udp->context, udp->buffer, (size_t)size, &origin);
}

static int set_option(Udp *udp, int level, int name, const void *value, socklen_t size)
{
    uv_os_fd_t descriptor = -1;
    uv_fileno((uv_handle_t *)udp, &descriptor);
    return setsockopt(descriptor, level, name, value, size) == 0 ? 0 : uv_translate_sys_error(errno);
}

static int start(Udp *udp, const Origin *local, unsigned flags)
{
    SocketAddress address = origin_to_socket(local, AF_UNSPEC);
    int status = uv_udp_bind(&udp->handle, &address.any, flags);
    if (status != 0)
        return status;
    uv_udp_getsockname(&udp->handle, &address.any, &(int){sizeof address});
    udp->local = origin_from_socket(&address.any);
    const int bytes = RECEIVE_BUFFER_BYTES;
    if (set_option(udp, SOL_SOCKET, SO_RCVBUFFORCE, &bytes, sizeof bytes) != 0)
        set_option(udp, SOL_SOCKET, SO_RCVBUF, &bytes, sizeof bytes);
    return uv_udp_recv_start(&udp->handle, lend_buffer, on_datagram);
}

static Udp *udp_new(uv_loop_t *loop, Receiver receiver, void *context)
{
    Udp *udp = memory_new(1, sizeof *udp);
    uv_udp_init(loop, &udp->handle);
    udp->receiver = receiver;
    udp->context = context;
    return udp;
}

static int close_on_failure(Udp **udp, int status)
{
    if (status != 0) {
        udp_close(*udp);
        *udp = NULL;
    }
    return status;
}

int udp_open(Udp **udp, uv_loop_t *loop, const Origin *local, Receiver receiver, void *context)
{
    *udp = udp_new(loop, receiver, context);
    return close_on_failure(udp, start(*udp, local, 0));
}

int udp_open_group(Udp **udp, uv_loop_t *loop, const Origin *group, unsigned interface, Receiver receiver,
                   void *context)
{
    SocketAddress address = origin_to_socket(group, AF_UNSPEC);
    bool is_v6 = address.any.sa_family == AF_INET6;
    if (is_v6)
        address.v6.sin6_scope_id = interface;
    Origin scoped = origin_from_socket(&address.any);
    struct group_req request = {.gr_interface = interface};
    memcpy(&request.gr_group, &address, sizeof address);

    *udp = udp_new(loop, receiver, context);
    int status = start(*udp, &scoped, UV_UDP_REUSEADDR);
    if (status == 0)
        status = set_option(*udp, is_v6 ? SOL_IPV6 : SOL_IP, MCAST_JOIN_GROUP, &request, sizeof request);
    return close_on_failure(udp, status);
}

int udp_send_groups_through(Udp *udp, const Origin *group, unsigned interface)
{
    if (origin_family(group) == AF_INET6)
        return set_option(udp, SOL_IPV6, IPV6_MULTICAST_IF, &interface, sizeof interface);
    struct ip_mreqn request = {.imr_ifindex = (int)interface};
    return set_option(udp, SOL_IP, IP_MULTICAST_IF, &request, sizeof request);
}

int udp_send(Udp *udp, const Origin *to, const uint8_t *datagram, size_t size)
{
    SocketAddress address = origin_to_socket(to, origin_family(&udp->local));
    uv_buf_t buffer = uv_buf_init((char *)datagram, (unsigned)size);
    int sent = uv_udp_try_send(&udp->handle, &buffer, 1, &address.any);
    return sent < 0 ? sent : 0;
}

void udp_close(Udp *udp)
{
    handle_discard(udp);
}

const Origin *udp_local(const Udp *udp)
{
    return &udp->local;
}

bool udp_reaches(const Udp *udp, const Origin *to)
{
    if (origin_family(&udp->local) == AF_INET6 && origin_is_wildcard(&udp->local))
        return true;
    return origin_family(&udp->local) == origin_family(to) &&
           (!origin_is_loopback(&udp->local) || origin_is_loopback(to));
}

static bool has_address(const struct ifaddrs *interface, const Origin *wanted)
{
    const struct sockaddr *address = interface->ifa_addr;
    if (!address || address->sa_family != origin_family(wanted))
        return false;
    Origin own = origin_from_socket(address);
    return origin_equal(&own, wanted) || (origin_is_loopback(&own) && origin_is_loopback(wanted));
}

unsigned interface_find(const char *name_or_address)
{
    Origin wanted;
    if (!origin_parse(&wanted, &(HostPort){(char *)name_or_address}))
        return if_nametoindex(name_or_address);
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return 0;
    unsigned index = 0;
    for (const struct ifaddrs *interface = interfaces; interface && !index; interface = interface->ifa_next)
        if (has_address(interface, &wanted))
            index = if_nametoindex(interface->ifa_name);
    freeifaddrs(interfaces);
    return index;
}

bool address_is_elsewhere(const HostPort *address)
{
    Origin origin;
    return origin_parse(&origin, address) && !origin_is_loopback(&origin) && !origin_is_wildcard(&origin) &&
           !interface_find(address->host);
}
