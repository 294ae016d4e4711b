/* The part of an endpoint that decides which boot of a party to believe. Only endpoint.c uses it. */
#pragma once

#include "common/wire/endpoint.h"

/* For an authentic hello. True if it is from the party's proved boot, which it may just have become. */
bool handshake_receive(Endpoint *endpoint, int64_t now_ms, const Envelope *envelope, const Origin *origin,
                       Inbound *inbound);

/* False, and counted, for a counter that has been used or is too old to tell. */
bool session_admit(Endpoint *endpoint, Session *session, uint64_t counter, const Origin *origin);

/* Numbers, seals, counts and sends. The envelope's type and recipient's boot are the caller's. */
void endpoint_transmit(Endpoint *endpoint, uint32_t party, const Origin *origin, Envelope envelope,
                       uint32_t key, TrafficKind kind, const ProtobufCMessage *message);

/* A different unguessable number each time, never 0. */
uint64_t endpoint_draw(Endpoint *endpoint);
