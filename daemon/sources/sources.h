/* The sources of one node's inputs. They gather readings in the background, so sampling never waits. */
#pragma once

#include <uv.h>

#include "common/fleet/fleet.h"
#include "common/io/log.h"
#include "common/verdict/verdict.h"

typedef struct Sources Sources;

/* The loop, the fleet and the log must outlive the sources. A device, file or broker that is not there yet
 * is no failure: it is logged and tried again. NULL only for what cannot mend, such as a missing trace. */
Sources *sources_open(uv_loop_t *loop, const Fleet *fleet, uint32_t node, Log *log, Error *error);

/* One reading for each of the node's inputs. Call it once an epoch, in order; after a step of the clock the
 * epochs may jump. For an epoch that was slept through, a trace and a generator give that epoch's values,
 * and the other sources their last reading while it is within its maximum age. */
void sources_sample(Sources *sources, Epoch epoch, Reading *readings);

/* The node has only traces, and the last sample took their last rows: it is time to leave. */
bool sources_ended(const Sources *sources);

/* Messages and reads that gave no usable value, since the start. */
uint64_t sources_rejected(const Sources *sources);

/* Does not wait for a source that hangs. Run the loop afterwards, so that it closes and frees the handles. */
void sources_close(Sources *sources);
