#include "common/config/monitor_rules.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "common/base/memory.h"

static const char *const measure_names[] = {
    [MEASURE_L1] = "l1",         [MEASURE_L2] = "l2",           [MEASURE_LINF] = "linf",
    [MEASURE_COSINE] = "cosine", [MEASURE_JACCARD] = "jaccard", [MEASURE_CORRELATION] = "correlation",
};

static const char *const mode_names[MODE_COUNT] = {
    [MODE_WITNESS] = "witness",
    [MODE_SIMPLE] = "simple",
    [MODE_CONVEX] = "convex",
    [MODE_AUTOBALANCE] = "autobalance",
    [MODE_CONVEX_AUTOBALANCE] = "convex-autobalance",
    [MODE_BROADCAST] = "broadcast",
};

bool measure_parse(const char *text, Measure *measure, Error *error)
{
    for (size_t kind = 0; kind < COUNT_OF(measure_names); kind++) {
        if (measure_names[kind] && strcasecmp(text, measure_names[kind]) == 0) {
            *measure = (Measure){(MeasureKind)kind};
            return true;
        }
    }
    double order;
    if (tolower((unsigned char)text[0]) != 'l' || !scalar_parse_number(text + 1, &order))
        return error_set(error, ERROR_INPUT,
                         "unknown measure '%.64s'; expected l1, l2, linf, another order such as l3, cosine, "
                         "jaccard or correlation",
                         text);
    if (order < 1)
        return error_set(error, ERROR_INPUT, "the order of '%.64s' is below 1, which is no distance", text);
    *measure = order == 1   ? (Measure){MEASURE_L1}
               : order == 2 ? (Measure){MEASURE_L2}
                            : (Measure){MEASURE_LK, order};
    return true;
}

ScalarText measure_format(Measure measure)
{
    ScalarText out;
    if (measure.kind == MEASURE_LK)
        snprintf(out.text, sizeof out.text, "l%.32s", scalar_format_number(measure.order).text);
    else
        snprintf(out.text, sizeof out.text, "%s", measure_names[measure.kind]);
    return out;
}

bool measure_is_distance(Measure measure)
{
    return measure.kind <= MEASURE_LK;
}

bool mode_parse(const char *text, Mode *mode, Error *error)
{
    for (Mode known = 0; known < MODE_COUNT; known++) {
        if (strcasecmp(text, mode_names[known]) == 0) {
            *mode = known;
            return true;
        }
    }
    return error_set(error, ERROR_INPUT,
                     "unknown mode '%.64s'; expected witness, simple, convex, autobalance, "
                     "convex-autobalance or broadcast",
                     text);
}

const char *mode_name(Mode mode)
{
    return mode_names[mode];
}

static bool check_threshold(const FleetMonitor *monitor, Error *error)
{
    double threshold = monitor->threshold;
    bool valid = threshold >= -1 && threshold <= 1;
    const char *range = "from -1 to 1";
    if (measure_is_distance(monitor->measure)) {
        valid = threshold >= 0 && threshold <= MAX_MAGNITUDE;
        range = "from 0 to 1e100";
    } else if (monitor->measure.kind == MEASURE_JACCARD) {
        valid = valid && 1 + 3 * threshold > 0;
        range = "above -1/3 and at most 1";
    }
    return valid ||
           error_set(error, ERROR_INPUT, "the threshold %g is outside the range of %s: it must be %s",
                     threshold, measure_format(monitor->measure).text, range);
}

static bool check_window(const FleetMonitor *monitor, Error *error)
{
    uint64_t dimensions = (uint64_t)monitor->window * monitor->quantity_count;
    if (dimensions == 0)
        return error_set(error, ERROR_INPUT, "the window must be at least 1");
    if (dimensions > MAX_DIMENSIONS)
        return error_set(error, ERROR_INPUT,
                         "a window of %u makes a vector of %llu values, and at most %d fit a datagram",
                         monitor->window, (unsigned long long)dimensions, MAX_DIMENSIONS);
    if (dimensions == 1 && monitor->measure.kind == MEASURE_CORRELATION)
        return error_set(error, ERROR_INPUT,
                         "correlation is undefined over a window of 1: use a window of at least 2");
    return true;
}

static bool check_tolerance(const FleetMonitor *monitor, Error *error)
{
    if (monitor->tolerance == 0)
        return true;
    if (!(monitor->tolerance > 0 && monitor->tolerance < 1))
        return error_set(error, ERROR_INPUT,
                         "a tolerance is a share of the reading below 100%%, such as 30%%");
    if (!measure_is_distance(monitor->measure))
        return error_set(error, ERROR_INPUT, "a tolerance goes with a distance, and %s is a similarity",
                         measure_format(monitor->measure).text);
    return monitor->threshold > 0 || error_set(error, ERROR_INPUT, "a tolerance needs a threshold above 0");
}

const char *monitor_check_settings(const FleetMonitor *monitor, Error *error)
{
    if (!check_threshold(monitor, error))
        return "threshold";
    if (!check_window(monitor, error))
        return "window";
    return check_tolerance(monitor, error) ? NULL : "tolerance";
}

static bool check_support(const Fleet *fleet, const FleetMonitor *monitor, Error *error)
{
    for (uint32_t m = 0; m < monitor->member_count; m++) {
        const FleetMember *member = &monitor->members[m];
        if (member->min_support > member->neighbor_count)
            return error_set(error, ERROR_INPUT,
                             "a minimum support of %u is impossible: '%s' has %u neighbor%s",
                             member->min_support, fleet->sensors[member->sensor].name, member->neighbor_count,
                             member->neighbor_count == 1 ? "" : "s");
    }
    return true;
}

static bool check_links(const FleetMonitor *monitor, Error *error)
{
    for (uint32_t m = 0; m < monitor->member_count; m++)
        if (monitor->members[m].neighbor_count > 0)
            return true;
    return error_set(error, ERROR_INPUT, "no sensor has a neighbor, so there is nothing to compare");
}

static bool check_broadcast(const Fleet *fleet, const FleetMonitor *monitor, Error *error)
{
    for (uint32_t m = 0; m < monitor->member_count; m++) {
        const FleetMember *member = &monitor->members[m];
        uint32_t node = fleet->sensors[member->sensor].node;
        for (uint32_t i = 0; i < member->neighbor_count; i++) {
            uint32_t other = fleet->sensors[monitor->members[member->neighbors[i]].sensor].node;
            if (other != node && !fleet_share_group(fleet, node, other))
                return error_set(error, ERROR_INPUT,
                                 "the mode broadcast needs the nodes '%s' and '%s' in one multicast group",
                                 fleet->nodes[node].name, fleet->nodes[other].name);
        }
    }
    return true;
}

const char *monitor_check_members(const Fleet *fleet, const FleetMonitor *monitor, Error *error)
{
    if (!check_links(monitor, error))
        return "neighbors";
    if (!check_support(fleet, monitor, error))
        return "min_support";
    return monitor->mode != MODE_BROADCAST || check_broadcast(fleet, monitor, error) ? NULL : "mode";
}
