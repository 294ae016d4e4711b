/* What the fleet has sent, beside what it would send without oddout. Bytes include IP and UDP headers. */
#pragma once

#include <jansson.h>

#include "coordinator/core/coordinator.h"

typedef struct Ledger Ledger;

Ledger *ledger_new(const Fleet *fleet, int64_t now_ms);
void ledger_free(Ledger *ledger);

/* Takes the counts that the nodes have reported, now and then. Returns when it wants to again. */
int64_t ledger_advance(Ledger *ledger, const Coordinator *core, int64_t now_ms);

/* {sent, everything, central}, each with the datagrams and bytes so far and for a month at that rate. */
json_t *ledger_json(Ledger *ledger, const Coordinator *core, int64_t now_ms);
/* [[time_ms, bytes sent, everything, central], ...] since the ledger was made. */
json_t *ledger_series_json(const Ledger *ledger);
