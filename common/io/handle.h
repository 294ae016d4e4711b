#pragma once

#include <stdlib.h>
#include <uv.h>

static inline void handle_free(uv_handle_t *handle)
{
    free(handle);
}

/* For a libuv handle at the start of an allocation, which is freed once the loop has let go of it. */
static inline void handle_discard(void *handle)
{
    if (handle)
        uv_close(handle, handle_free);
}
