/* A fleet's effective settings, for people. */
#pragma once

#include <stdio.h>

#include "common/fleet/fleet.h"

void describe_fleet(const Fleet *fleet, char *const key_paths[MAX_KEYS], FILE *out);
