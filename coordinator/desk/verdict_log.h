/* Changes of verdicts as log lines. The events are outlier, violation, verdict, revision and confirmed. */
#pragma once

#include "common/io/log.h"
#include "coordinator/core/coordinator.h"

typedef struct VerdictLog VerdictLog;

VerdictLog *verdict_log_new(Log *log, const Fleet *fleet, const Coordinator *core);
void verdict_log_free(VerdictLog *lines);

/* News about this epoch or an earlier one is a revision. */
void verdict_log_restore(VerdictLog *lines, uint32_t subject, Epoch through);

/* The last change is held back, as the next may continue it. Flush when the core returns. */
void verdict_log_change(VerdictLog *lines, int64_t now_ms, const Change *change);
void verdict_log_flush(VerdictLog *lines);
