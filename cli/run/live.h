/* A replay through real daemons: child processes that talk over loopback UDP. */
#pragma once

#include "cli/simulation/run.h"

/* Like run_simulated, but without timeliness. On failure there is no outcome to free. */
bool run_live(const RunJob *job, RunOutcome *outcome, Error *error);
