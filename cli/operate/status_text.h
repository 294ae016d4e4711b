#pragma once

#include <jansson.h>
#include <stdio.h>

#include "common/fleet/fleet.h"

/* The coordinator's status, for people. */
void status_print(const Fleet *fleet, const json_t *status, FILE *out);
/* A node's own view. */
void status_print_node(const json_t *view, FILE *out);
