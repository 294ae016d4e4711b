/* Neighborhoods from history, where there are no positions: sensors that usually read alike. */
#pragma once

#include "cli/replay/player.h"

enum {
    MAX_SENSORS_BY_LIKENESS = 5000, /* every pair is looked at */
};

/* Makes each member a neighbor of the `count` whose readings were typically closest to its own. */
bool likeness_connect(const Player *player, FleetMonitor *monitor, uint32_t count, Error *error);
