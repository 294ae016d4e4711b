/* The neighborhoods that flags ask for: all with all, groups, or by position. */
#pragma once

#include "cli/replay/request.h"

enum {
    DEFAULT_NEAREST = 8,
};

/* For a fleet with one monitor, whose members are its sensors in order. */
bool neighbors_connect(Fleet *fleet, const Request *request, Recording *recording, Error *error);
