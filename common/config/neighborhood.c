#include "common/config/neighborhood.h"

#include <math.h>
#include <string.h>

#include "common/base/memory.h"

/* So that 0.1 and 0.4 are within 0.3. */
#define RADIUS_SLACK 1e-9

typedef struct {
    double position[3];
    uint32_t member;
    int axis; /* along which it splits its part of the tree */
} Point;

typedef struct {
    double squared;
    uint32_t member;
} Candidate;

/* The `wanted` nearest to `from` within a distance, nearest first. */
typedef struct {
    const Point *from;
    double reach_squared;
    uint32_t wanted, count;
    Candidate best[MAX_NEIGHBORS + 2];
} Search;

static bool join(const Fleet *fleet, FleetMonitor *monitor, uint32_t a, uint32_t b, Error *error)
{
    if (monitor_connect(monitor, a, b))
        return true;
    uint32_t full = monitor->members[a].neighbor_count == MAX_NEIGHBORS ? a : b;
    return error_set(
        error, ERROR_INPUT,
        "'%s' would have more than %d neighbors: use smaller groups, a radius or the nearest few",
        fleet->sensors[monitor->members[full].sensor].name, MAX_NEIGHBORS);
}

bool neighborhood_all(const Fleet *fleet, FleetMonitor *monitor, Error *error)
{
    for (uint32_t a = 0; a < monitor->member_count; a++)
        for (uint32_t b = a + 1; b < monitor->member_count; b++)
            if (!join(fleet, monitor, a, b, error))
                return false;
    return true;
}

bool neighborhood_list(const Fleet *fleet, FleetMonitor *monitor, uint32_t member, const uint32_t *others,
                       uint32_t count, Error *error)
{
    for (uint32_t i = 0; i < count; i++)
        if (!join(fleet, monitor, member, others[i], error))
            return false;
    return true;
}

bool neighborhood_group(const Fleet *fleet, FleetMonitor *monitor, const uint32_t *members, uint32_t count,
                        Error *error)
{
    for (uint32_t i = 0; i < count; i++)
        if (!neighborhood_list(fleet, monitor, members[i], members + i + 1, count - i - 1, error))
            return false;
    return true;
}

static int widest_axis(const Point *points, uint32_t count)
{
    int widest = 0;
    double width = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            low = fmin(low, points[i].position[axis]);
            high = fmax(high, points[i].position[axis]);
        }
        if (high - low > width) {
            width = high - low;
            widest = axis;
        }
    }
    return widest;
}

static int compare_along(const void *a, const void *b, void *axis)
{
    double x = ((const Point *)a)->position[*(int *)axis], y = ((const Point *)b)->position[*(int *)axis];
    return (x > y) - (x < y);
}

/* A k-d tree in place: the middle point splits the rest. */
static void tree_build(Point *points, uint32_t count) /* NOLINT(misc-no-recursion): depth is log2(count) */
{
    if (count < 2)
        return;
    int axis = widest_axis(points, count);
    qsort_r(points, count, sizeof *points, compare_along, &axis);
    uint32_t middle = count / 2;
    points[middle].axis = axis;
    tree_build(points, middle);
    tree_build(points + middle + 1, count - middle - 1);
}

static bool nearer(Candidate a, Candidate b)
{
    return a.squared < b.squared || (a.squared == b.squared && a.member < b.member);
}

static void search_offer(Search *search, const Point *point)
{
    Candidate candidate = {0, point->member};
    for (int axis = 0; axis < 3; axis++) {
        double gap = point->position[axis] - search->from->position[axis];
        candidate.squared += gap * gap;
    }
    if (point == search->from || candidate.squared > search->reach_squared)
        return;
    uint32_t place = search->count;
    for (; place > 0 && nearer(candidate, search->best[place - 1]); place--)
        search->best[place] = search->best[place - 1];
    search->best[place] = candidate;
    search->count += search->count < search->wanted;
    if (search->count == search->wanted)
        search->reach_squared = search->best[search->count - 1].squared;
}

/* NOLINTNEXTLINE(misc-no-recursion): depth is log2(count) */
static void tree_search(const Point *points, uint32_t count, Search *search)
{
    if (count == 0)
        return;
    uint32_t middle = count / 2;
    const Point *split = &points[middle], *halves[] = {points, split + 1};
    const uint32_t sizes[] = {middle, count - middle - 1};
    double gap = search->from->position[split->axis] - split->position[split->axis];
    int near = gap > 0;
    tree_search(halves[near], sizes[near], search);
    search_offer(search, split);
    if (gap * gap <= search->reach_squared)
        tree_search(halves[!near], sizes[!near], search);
}

static bool join_near(const Fleet *fleet, FleetMonitor *monitor, uint32_t wanted, double reach, Error *error)
{
    Point *points = memory_new(monitor->member_count, sizeof *points);
    bool good = true;
    for (uint32_t m = 0; good && m < monitor->member_count; m++) {
        const FleetSensor *sensor = &fleet->sensors[monitor->members[m].sensor];
        memcpy(points[m].position, sensor->position, sizeof sensor->position);
        points[m].member = m;
        good = sensor->has_position || error_set(error, ERROR_INPUT, "'%s' has no position", sensor->name);
    }
    tree_build(points, monitor->member_count);
    Search search = {.wanted = (uint32_t)earlier(wanted, MAX_NEIGHBORS + 1)};
    for (uint32_t i = 0; good && wanted > 0 && i < monitor->member_count; i++) {
        search.from = &points[i];
        search.reach_squared = reach * reach;
        search.count = 0;
        tree_search(points, monitor->member_count, &search);
        for (uint32_t n = 0; good && n < search.count; n++)
            good = join(fleet, monitor, points[i].member, search.best[n].member, error);
    }
    free(points);
    return good;
}

bool neighborhood_radius(const Fleet *fleet, FleetMonitor *monitor, double radius, Error *error)
{
    return join_near(fleet, monitor, UINT32_MAX, radius * (1 + RADIUS_SLACK), error);
}

bool neighborhood_nearest(const Fleet *fleet, FleetMonitor *monitor, uint32_t count, Error *error)
{
    return join_near(fleet, monitor, count, INFINITY, error);
}
