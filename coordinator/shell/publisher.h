/* Sensors' states and alerts on MQTT. docs/alerts.md lists the topics. */
#pragma once

#include <uv.h>

#include "coordinator/desk/desk.h"

typedef struct Publisher Publisher;

/* The desk must be started whenever the loop runs. NULL on failure. */
Publisher *publisher_new(uv_loop_t *loop, const Desk *desk, Error *error);
void publisher_free(Publisher *publisher);

/* Queues them. Beyond a thousand that wait, the oldest go. A NULL publisher does nothing. */
void publisher_alerts(Publisher *publisher, const json_t *alerts);
