#include "cli/recording/progress.h"

#include <stdio.h>
#include <unistd.h>
#include <uv.h>

enum {
    QUIET_MS = 500,
    REDRAW_MS = 100,
};

static int64_t now_ms(void)
{
    return (int64_t)(uv_hrtime() / 1000000);
}

Progress progress_start(const char *label, int64_t total)
{
    return (Progress){label, total, isatty(STDERR_FILENO) ? 0 : INT64_MAX, now_ms() + QUIET_MS};
}

void progress_update(Progress *progress, int64_t done)
{
    progress->next = done + progress->total / 1000 + 1;
    if (now_ms() < progress->due_ms)
        return;
    progress->due_ms = now_ms() + REDRAW_MS;
    progress->shown = true;
    fprintf(stderr, "\r%s: %d%%", progress->label, (int)(100 * done / progress->total));
}

void progress_end(const Progress *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
}
