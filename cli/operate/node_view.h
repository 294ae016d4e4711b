/* A node's own view, which it gives even while the coordinator is down. */
#pragma once

#include <jansson.h>

#include "common/fleet/fleet.h"

/* {node, clock_offset_ms, uptime_ms, sensors, pairs, peers, traffic}; NULL on failure. */
json_t *node_view_ask(const Fleet *fleet, const char *name, Error *error);
