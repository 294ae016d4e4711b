/* When verdicts become an incident. */
#pragma once

#include "coordinator/incidents/cases.h"

/* The first hold from `first` on that would raise one. */
Held raising_find(const Incidents *incidents, const Signs *signs, Epoch first);

/* For a track without an open incident. Returns when it is due again; at once if that is not after `now`. */
Epoch raising_step(Incidents *incidents, const Signs *signs);
