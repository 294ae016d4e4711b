/* The commented fleet file that `suggest` writes. */
#pragma once

#include <stdio.h>

#include "cli/replay/offsets.h"
#include "cli/replay/result.h"

/* `offsets` has one for each input, in the fleet's order, as measured before any was corrected. */
void fleet_file_write(FILE *out, const Result *result, const Request *request, const Offset *offsets);
