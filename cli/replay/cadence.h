/* The epoch and the maximum age that suit how often a recording's sensors report. */
#pragma once

#include "cli/recording/recording.h"

enum {
    MIN_EPOCH_MS = 10,
    UNTIMED_EPOCH_MS = 10000, /* for a file without times */
};

int64_t cadence_epoch_ms(const Recording *recording);
int64_t cadence_max_age_ms(const Recording *recording, const Series *series, int64_t epoch_ms);

/* Before an incident is raised or cleared. */
int64_t cadence_hold_ms(const Recording *recording, int64_t epoch_ms);
