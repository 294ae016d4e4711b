/* A node's report, from the wire into the reported timelines. */
#pragma once

#include "coordinator/core/state.h"
#include "proto/report.pb-c.h"

/* Whether every slice is about the node's own subjects, and makes sense. */
bool report_well_formed(const Coordinator *coordinator, const Session *session, const Wire__Report *report);

/* Confirmed epochs stay as they are. */
void report_apply(Coordinator *coordinator, const Session *session, const Wire__Report *report);
