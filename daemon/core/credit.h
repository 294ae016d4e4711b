/* When a heartbeat can do without a receipt: if it were lost, the coordinator would ask for it. Behind a NAT
 * or a firewall that question never arrives, so the node first tries it out, by holding a heartbeat back. */
#pragma once

#include "common/fleet/timing.h"

typedef struct {
    uint32_t left;       /* heartbeats that may still go without a receipt */
    uint32_t until_test; /* heartbeats */
    int64_t hold_ms;     /* while a heartbeat is held back: until when; otherwise 0 */
} Credit;

/* A heartbeat is due. The last report went out at `sent_ms`. */
void credit_heartbeat_due(Credit *credit, const Timing *timing, int64_t sent_ms);

/* The coordinator has asked for a heartbeat. */
void credit_asked(Credit *credit);

/* A report goes out. True if it needs no receipt. */
bool credit_spend(Credit *credit, bool is_heartbeat);
