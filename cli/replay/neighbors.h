/* The neighborhoods that flags ask for: all with all, groups, by position or by likeness. */
#pragma once

#include "cli/replay/plan.h"

enum {
    DEFAULT_NEAREST = 8,
};

/* For a fleet with one monitor, whose members are its sensors in order. */
bool neighbors_connect(Plan *plan, const Request *request, Error *error);
