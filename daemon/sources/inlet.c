#include "daemon/sources/inlet.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "common/base/memory.h"

enum {
    MOST_DRAINED_CHUNKS = 16,
};

struct Inlet {
    uv_poll_t poll;
    int descriptor;
    bool ended;
    InletHandler *handle;
    void *context;
};

static bool read_chunk(Inlet *inlet)
{
    if (inlet->ended || poll(&(struct pollfd){inlet->descriptor, POLLIN}, 1, 0) != 1)
        return false;
    char bytes[INLET_BYTES];
    ssize_t size = read(inlet->descriptor, bytes, sizeof bytes);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return false;
    inlet->ended = size <= 0;
    if (inlet->ended)
        uv_poll_stop(&inlet->poll);
    inlet->handle(inlet->context, bytes, inlet->ended ? 0 : (size_t)size);
    return true;
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    read_chunk(poll->data);
}

Inlet *inlet_open(uv_loop_t *loop, int descriptor, InletHandler *handle, void *context)
{
    Inlet *inlet = memory_new(1, sizeof *inlet);
    *inlet = (Inlet){.descriptor = descriptor, .handle = handle, .context = context};
    int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || uv_poll_init(loop, &inlet->poll, descriptor) != 0) {
        close(descriptor);
        free(inlet);
        return NULL;
    }
    /* libuv made it non-blocking, which on a terminal would reach the log and the operator's shell too. */
    fcntl(descriptor, F_SETFL, flags);
    inlet->poll.data = inlet;
    uv_poll_start(&inlet->poll, UV_READABLE, on_readable);
    return inlet;
}

void inlet_drain(Inlet *inlet)
{
    for (int chunks = 0; inlet && chunks < MOST_DRAINED_CHUNKS && read_chunk(inlet); chunks++)
        continue;
}

static void free_inlet(uv_handle_t *poll)
{
    free(poll->data);
}

void inlet_close(Inlet *inlet)
{
    if (!inlet)
        return;
    uv_close((uv_handle_t *)&inlet->poll, free_inlet);
    close(inlet->descriptor);
}
