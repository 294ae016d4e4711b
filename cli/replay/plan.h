/* A recording and the fleet that is to judge it, from flags or from a fleet file. */
#pragma once

#include "cli/replay/player.h"
#include "cli/replay/request.h"

typedef struct {
    Recording *recording;
    Fleet *fleet;
    Player player;
    bool threshold_suggested;
} Plan;

/* The plan must be freed after a failure too. */
bool plan_make(Plan *plan, const Request *request, Error *error);
void plan_free(Plan *plan);
