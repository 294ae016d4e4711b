/* A replay's result, for people and for scripts. */
#pragma once

#include <stdio.h>

#include "cli/replay/result.h"

/* What was read, and what was skipped. */
void report_reading(FILE *out, const Plan *plan);
void report_settings(FILE *out, const Plan *plan);
/* A short list, or with `all` every one. */
void report_incidents(FILE *out, const Result *result, bool all);
/* The few sensors that steadily read above or below their neighbors. */
void report_offsets(FILE *out, const Plan *plan);
void report_traffic(FILE *out, const Result *result);

void report_json(FILE *out, const Result *result);

/* "14,400" */
ScalarText grouped_text(uint64_t count);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
