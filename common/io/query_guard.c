#include "common/io/query_guard.h"

#include "common/base/epoch.h"

void query_guard_init(QueryGuard *guard, int64_t now_ms)
{
    *guard = (QueryGuard){.ordinary.floor_ms = now_ms};
}

static bool admit(SeenQueries *seen, uint64_t id, int64_t query_ms)
{
    if (query_ms <= seen->floor_ms)
        return false;
    int oldest = 0;
    for (int i = 0; i < QUERY_MEMORY; i++) {
        if (seen->ids[i] == id)
            return false;
        if (seen->times_ms[i] < seen->times_ms[oldest])
            oldest = i;
    }
    seen->floor_ms = later(seen->floor_ms, seen->times_ms[oldest]);
    seen->times_ms[oldest] = query_ms;
    seen->ids[oldest] = id;
    return true;
}

bool query_guard_admit(QueryGuard *guard, int64_t now_ms, uint64_t id, int64_t query_ms, bool any_clock)
{
    if (any_clock)
        return admit(&guard->any_clock, id, query_ms);
    return query_ms >= now_ms - QUERY_CLOCK_MS && query_ms <= now_ms + QUERY_CLOCK_MS &&
           admit(&guard->ordinary, id, query_ms);
}
