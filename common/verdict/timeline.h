/* One subject's verdicts over time, as runs of equal ones. The last run has no end. */
#pragma once

#include "common/verdict/verdict.h"

typedef struct {
    Epoch first;
    Verdict verdict;
} Run;

/* Never empty once started. Neighboring runs differ. */
typedef struct {
    Run *runs;
    uint32_t count, capacity;
} Timeline;

void timeline_start(Timeline *timeline, Epoch first, const Verdict *verdict);
void timeline_free(Timeline *timeline);

/* The run that holds `epoch`; the first run for an epoch before it. */
uint32_t timeline_find(const Timeline *timeline, Epoch epoch);

static inline const Verdict *timeline_at(const Timeline *timeline, Epoch epoch)
{
    return &timeline->runs[timeline_find(timeline, epoch)].verdict;
}

/* EPOCH_NEVER for the last run. */
static inline Epoch timeline_run_last(const Timeline *timeline, uint32_t run)
{
    return run + 1 < timeline->count ? timeline->runs[run + 1].first - 1 : EPOCH_NEVER;
}

/* Both ends count. `last` may be EPOCH_NEVER. Epochs before the timeline's start are left out. */
void timeline_set(Timeline *timeline, Epoch first, Epoch last, const Verdict *verdict);

/* The same, but confirmed epochs stay as they are. */
void timeline_set_open(Timeline *timeline, Epoch first, Epoch last, const Verdict *verdict);

/* Forgets the epochs before `first`. */
void timeline_trim(Timeline *timeline, Epoch first);

/* The first epoch that is not confirmed. */
Epoch timeline_first_open(const Timeline *timeline);
