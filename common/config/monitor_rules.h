/* What a monitor may be, for the fleet file and for flags alike. Messages name no file or flag. */
#pragma once

#include "common/config/scalar.h"
#include "common/fleet/fleet.h"

/* l1, l2, linf, any other order such as l3 or l2.5, cosine, jaccard, correlation. */
bool measure_parse(const char *text, Measure *measure, Error *error);
ScalarText measure_format(Measure measure);
bool measure_is_distance(Measure measure);

bool mode_parse(const char *text, Mode *mode, Error *error);
const char *mode_name(Mode mode);

/* Each returns NULL if all is well. Otherwise it sets the error and returns the fleet file's key for the
 * setting at fault. The first needs no members; the second is for after the neighborhoods are built. */
const char *monitor_check_settings(const FleetMonitor *monitor, Error *error);
const char *monitor_check_members(const Fleet *fleet, const FleetMonitor *monitor, Error *error);
