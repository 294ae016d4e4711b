/* A pipe or socket that the loop reads, one chunk a turn, so that a flood holds nothing else up. */
#pragma once

#include <uv.h>

#include "daemon/sources/message.h"

enum {
    INLET_BYTES = MAX_MESSAGE + 4096, /* the longest chunk or packet */
};

typedef struct Inlet Inlet;

/* A size of 0 is the end, and comes once. */
typedef void InletHandler(void *context, const char *bytes, size_t size);

/* Takes over the descriptor. NULL if it cannot be waited on, as a plain file cannot. */
Inlet *inlet_open(uv_loop_t *loop, int descriptor, InletHandler *handle, void *context);

/* Hands over what can be read now. */
void inlet_drain(Inlet *inlet);

void inlet_close(Inlet *inlet);
