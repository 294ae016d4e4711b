/* What a node's hellos and reports say about the node itself. */
#pragma once

#include "coordinator/core/state.h"

void reception_hello(Coordinator *coordinator, int64_t now_ms, const Inbound *inbound);
void reception_report(Coordinator *coordinator, int64_t now_ms, const Inbound *inbound);
