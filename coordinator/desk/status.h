/* The fleet's status. It is built once, and `oddout status`, the page and the metrics render it. */
#pragma once

#include "common/io/query.h"
#include "coordinator/desk/desk.h"

/* How the coordinator sees a node, in the form in which a node sees its peers. */
PeerView node_peer_view(const Coordinator *core, uint32_t node);
json_t *peer_json(const Fleet *fleet, const PeerView *peer);

/* docs/http.md lists the keys. */
json_t *status_json(Desk *desk);

/* What does not change while the coordinator runs: monitors, neighborhoods and positions. */
json_t *layout_json(const Fleet *fleet);
