/* One party's sockets, and the configured addresses of the others. */
#pragma once

#include "common/fleet/fleet.h"
#include "common/io/log.h"
#include "common/io/udp.h"

typedef struct Transport Transport;

typedef struct {
    uv_loop_t *loop;
    Log *log;
    const Fleet *fleet;
    uint32_t party;
    Origin listen;      /* replaces the party's own address, if set */
    Origin group_relay; /* takes what is meant for the multicast group, if set */
    Receiver receiver;
    void *context;
} TransportSettings;

Transport *transport_open(const TransportSettings *settings, Error *error);
void transport_close(Transport *transport);

const Origin *transport_local(const Transport *transport);

/* As Shell.send describes it. */
void transport_send(Transport *transport, uint32_t party, const Origin *origin, const uint8_t *datagram,
                    size_t size);
