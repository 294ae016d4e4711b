/* A running fleet's picture, as both the node and the coordinator show it. */
#pragma once

#include "common/fleet/fleet.h"
#include "common/mixture/picture.h"

/* "temperature 20.1 without outliers (5% to 95% of all: 19.2 to 21)". The caller frees it. */
char *picture_summary(const Picture *picture, const Fleet *fleet);

/* The keys of picture_json, and "monitor", "generation", "sampled_ms", "dimensions": [names], "quantiles". */
json_t *picture_summary_json(const Picture *picture, const Fleet *fleet);
