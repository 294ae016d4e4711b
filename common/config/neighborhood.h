/* Ways to make a monitor's members neighbors. Being neighbors is mutual, and calls add up. Each fails if a
 * member would get more than MAX_NEIGHBORS; those that go by position also if a member has none. */
#pragma once

#include "common/fleet/fleet.h"

bool neighborhood_all(const Fleet *fleet, FleetMonitor *monitor, Error *error);

/* Each of `members` with each other. */
bool neighborhood_group(const Fleet *fleet, FleetMonitor *monitor, const uint32_t *members, uint32_t count,
                        Error *error);

/* `member` with each of `others`. */
bool neighborhood_list(const Fleet *fleet, FleetMonitor *monitor, uint32_t member, const uint32_t *others,
                       uint32_t count, Error *error);

/* Those at most `radius` apart. */
bool neighborhood_radius(const Fleet *fleet, FleetMonitor *monitor, double radius, Error *error);

/* Each with its `count` nearest; of two that are equally far, the earlier member. */
bool neighborhood_nearest(const Fleet *fleet, FleetMonitor *monitor, uint32_t count, Error *error);
