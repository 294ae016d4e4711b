/* A daemon's side of an operator's query. */
#pragma once

#include "common/io/service.h"

/* For a datagram of the type MESSAGE_QUERY. One that is not authentic and new is counted, and no more. */
void responder_receive(Service *service, const uint8_t *datagram, size_t size, const Origin *origin);
