/* How far a long job has come, on standard error if that is a terminal. Short jobs show nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *label;
    int64_t total, next; /* nothing is done before `next` is reached */
    int64_t due_ms;
    bool shown;
} Progress;

Progress progress_start(const char *label, int64_t total);
void progress_update(Progress *progress, int64_t done);
void progress_end(const Progress *progress);

static inline void progress_show(Progress *progress, int64_t done)
{
    if (done >= progress->next)
        progress_update(progress, done);
}
