/* A threshold from the readings: about twice what a typical sensor needs in order to agree nearly always. */
#pragma once

#include "cli/replay/player.h"

/* For any measure. The monitor's own threshold is ignored. */
double threshold_suggest(const Player *player, const FleetMonitor *monitor);
