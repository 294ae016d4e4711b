#pragma once

#include <jansson.h>

/* The status in Prometheus's text format. The caller frees it. */
char *metrics_render(const json_t *status);
