/* When an open incident is cleared, or withdrawn after a revision. */
#pragma once

#include "coordinator/incidents/cases.h"

/* For a track with an open incident. Returns when it is due again; at once if that is not after `now`. */
Epoch closing_step(Incidents *incidents, const Signs *signs);
