/* How far each sensor usually reads from the middle of its neighborhood. */
#pragma once

#include "cli/replay/player.h"

typedef struct {
    uint32_t input;
    double size;  /* the median, to two digits */
    bool steady;  /* of one sign in four epochs of five, and large enough to matter */
    bool uniform; /* and about as large in all of them, as an error of calibration is */
} Offset;

/* One for each input of the monitor. The caller frees them. */
Offset *offsets_measure(const Player *player, const FleetMonitor *monitor, size_t *count);
