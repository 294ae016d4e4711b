/* A network in virtual time, with seeded faults: it carries datagrams between a fleet's parties and wakes
 * them when they asked to be woken. The same seed gives the same run. */
#pragma once

#include "cli/simulation/faults.h"
#include "common/fleet/fleet.h"
#include "common/wire/party.h"

typedef struct Network Network;

typedef struct {
    void *context;
    void (*deliver)(void *context, uint32_t party, const uint8_t *datagram, size_t size,
                    const Origin *origin);
    void (*wake)(void *context, uint32_t party);
    /* These two may be NULL. A path that is not open loses what is sent on it. */
    bool (*path_open)(void *context, uint32_t from, uint32_t to);
    void (*notify)(void *context, uint32_t listener, const PartyEvent *event);
} NetworkHandlers;

Network *network_new(const Fleet *fleet, const Faults *faults, int64_t now_ms,
                     const NetworkHandlers *handlers);
void network_free(Network *network);

/* What the party's core needs in order to boot. Each seed is new. */
Shell network_shell(Network *network, uint32_t party);
BootSeed network_boot_seed(Network *network);

/* For what is sent from now on. The seed is not used again. */
void network_set_faults(Network *network, const Faults *faults);

/* One way; 1 ms unless set. */
void network_set_latency(Network *network, int64_t latency_ms);

/* Replaces the party's alarm. TIME_NEVER clears it. */
void network_set_alarm(Network *network, uint32_t party, int64_t time_ms);

int64_t network_now(const Network *network);

/* Whose turn it is that many events from now, or FLEET_NONE if that is not known. */
uint32_t network_upcoming(const Network *network, uint32_t distance);

/* Handles the next event before `until_ms`. If there is none, moves time there and returns false. */
bool network_step(Network *network, int64_t until_ms);
