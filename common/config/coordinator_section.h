/* The fleet file's `coordinator` section. */
#pragma once

#include <stdio.h>

#include "common/config/document.h"
#include "common/fleet/fleet.h"

/* Called once the nodes, inputs and monitors are in the fleet, before fleet_finish. A section that is
 * absent comes as an empty value, so `section->document->folder` is always at hand. */
bool coordinator_section_read(const Value *section, Fleet *fleet);

/* The effective settings, for `oddout check`. */
void coordinator_section_print(const Fleet *fleet, FILE *out);
