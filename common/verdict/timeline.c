#include "common/verdict/timeline.h"

#include "common/base/memory.h"

void timeline_start(Timeline *timeline, Epoch first, const Verdict *verdict)
{
    *timeline = (Timeline){.runs = memory_new(4, sizeof(Run)), .count = 1, .capacity = 4};
    timeline->runs[0] = (Run){first, *verdict};
}

void timeline_free(Timeline *timeline)
{
    free(timeline->runs);
    *timeline = (Timeline){0};
}

uint32_t timeline_find(const Timeline *timeline, Epoch epoch)
{
    uint32_t low = 0, high = timeline->count - 1;
    if (timeline->runs[high].first <= epoch)
        return high;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (timeline->runs[middle].first <= epoch)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Puts `count` runs in place of those in [from, to). */
static void splice(Timeline *timeline, uint32_t from, uint32_t to, const Run *runs, uint32_t count)
{
    uint32_t total = timeline->count - (to - from) + count;
    if (total > timeline->capacity) {
        timeline->capacity = 2 * total;
        timeline->runs = memory_resize(timeline->runs, timeline->capacity, sizeof(Run));
    }
    memmove(timeline->runs + from + count, timeline->runs + to, (timeline->count - to) * sizeof(Run));
    for (uint32_t i = 0; i < count; i++)
        timeline->runs[from + i] = runs[i];
    timeline->count = total;
}

void timeline_set(Timeline *timeline, Epoch first, Epoch last, const Verdict *verdict)
{
    first = later(first, timeline->runs[0].first);
    if (first > last)
        return;
    uint32_t from = timeline_find(timeline, first);
    if (timeline->runs[from].first < first)
        from++;
    uint32_t beyond = timeline_find(timeline, last + 1);

    Run runs[2];
    uint32_t count = 0;
    if (from == 0 || !verdict_equal(&timeline->runs[from - 1].verdict, verdict))
        runs[count++] = (Run){first, *verdict};
    if (last < EPOCH_NEVER && !verdict_equal(&timeline->runs[beyond].verdict, verdict))
        runs[count++] = (Run){last + 1, timeline->runs[beyond].verdict};
    splice(timeline, from, beyond + 1, runs, count);
}

void timeline_trim(Timeline *timeline, Epoch first)
{
    if (first <= timeline->runs[0].first)
        return;
    splice(timeline, 0, timeline_find(timeline, first), NULL, 0);
    timeline->runs[0].first = first;
}

Epoch timeline_first_open(const Timeline *timeline)
{
    for (uint32_t i = 0; i < timeline->count; i++)
        if (timeline->runs[i].verdict.certainty != CERTAINTY_CONFIRMED)
            return timeline->runs[i].first;
    return EPOCH_NEVER;
}

void timeline_set_open(Timeline *timeline, Epoch first, Epoch last, const Verdict *verdict)
{
    while (first <= last && first < EPOCH_NEVER) {
        uint32_t run = timeline_find(timeline, first);
        Epoch end = earlier(last, timeline_run_last(timeline, run));
        if (timeline->runs[run].verdict.certainty != CERTAINTY_CONFIRMED)
            timeline_set(timeline, first, end, verdict);
        first = end + 1;
    }
}
