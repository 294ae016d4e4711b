/* Alerts on their way to the operator's command. One leaves the store only once the command has succeeded,
 * so each is delivered at least once. Those of one incident keep their order. */
#pragma once

#include <uv.h>

#include "common/fleet/coordinator_settings.h"
#include "common/io/log.h"
#include "coordinator/store/database.h"

typedef struct Outbox Outbox;

/* It starts with the alerts that are in the store. Its arguments must outlive it. */
Outbox *outbox_new(uv_loop_t *loop, const AlertSettings *settings, Database *database, Log *log);
void outbox_free(Outbox *outbox);

/* Call it when the store has new alerts. */
void outbox_refill(Outbox *outbox);

/* For an alert that is not stored, and is taken over. A test is tried once. False without a command or room.
 */
bool outbox_send(Outbox *outbox, json_t *alert, bool is_test);

/* {command: bool, waiting, delivered, failures, last_error, last_test: {id, error}} */
json_t *outbox_json(const Outbox *outbox);
