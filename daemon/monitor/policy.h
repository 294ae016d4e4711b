/* A mode is a row of choices for the one engine. */
#pragma once

#include "daemon/geometry/safe_zone.h"

/* What an end does when the other announces and the color still holds. */
typedef enum {
    REPLY_NEVER, /* the paper's Autobalance */
    REPLY_ALWAYS,
    REPLY_IF_HELPFUL,
} Reply;

typedef struct {
    ZoneShape shape;
    Reply reply;
    bool predict;
    bool witnesses; /* otherwise every link is watched */
} Policy;

Policy policy_of(const FleetMonitor *monitor);
