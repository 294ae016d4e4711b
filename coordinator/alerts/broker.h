/* A connection to an MQTT broker, for publishing. It reconnects by itself, and never blocks or queues. */
#pragma once

#include <uv.h>

#include "common/base/error.h"
#include "common/fleet/coordinator_settings.h"
#include "common/io/log.h"

typedef struct Broker Broker;

/* TOPIC/status says `online`, or `offline` once the connection has ended in any way. */
Broker *broker_new(uv_loop_t *loop, const PublishSettings *settings, Log *log, Error *error);
void broker_free(Broker *broker);

/* Call it a few times a second. True if there is a new connection, on which all must be published again. */
bool broker_service(Broker *broker);

/* To TOPIC/`subtopic`. False, with nothing sent, while there is no connection or it is backed up. */
bool broker_publish(Broker *broker, const char *subtopic, const char *payload, bool retain);
