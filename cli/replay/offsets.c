#include "cli/replay/offsets.h"

#include <math.h>
#include <stdio.h>

#include "cli/recording/tidy.h"
#include "common/base/memory.h"
#include "common/config/monitor_rules.h"

enum {
    FEWEST_GAPS = 20,
};

/* NaN where it says nothing: with fewer than two neighbors, or when all read 0, as panels do at night. */
static double gap_to_middle(const FleetMember *member, double own, const double *row, size_t stride)
{
    double around[MAX_NEIGHBORS + 1] = {own};
    size_t count = 1;
    for (uint32_t i = 0; i < member->neighbor_count; i++)
        if (!isnan(row[member->neighbors[i] * stride]))
            around[count++] = row[member->neighbors[i] * stride];
    if (isnan(own) || count < 3)
        return NAN;
    double middle = (quantile_of(around, count, 0.5) + around[count / 2]) / 2;
    return own == 0 && middle == 0 ? NAN : own - middle;
}

static Offset offset_of(double *gaps, size_t count, const FleetMonitor *monitor)
{
    if (count < FEWEST_GAPS)
        return (Offset){0};
    char digits[32];
    snprintf(digits, sizeof digits, "%.2g", quantile_of(gaps, count, 0.5));
    double size = strtod(digits, NULL), low = gaps[count / 5], high = gaps[count - 1 - count / 5];
    bool steady = measure_is_distance(monitor->measure) && (low > 0 || high < 0) &&
                  fabs(size) > monitor->threshold / 20;
    return (Offset){.size = size, .steady = steady, .uniform = steady && high - low < fabs(size)};
}

static void measure_quantity(const Player *player, const FleetMonitor *monitor, uint32_t quantity,
                             Offset *offsets)
{
    size_t members = monitor->member_count, rows = (size_t)player_sample_count(player, monitor);
    double *values = player_sample_values(player, monitor, quantity), *gaps = memory_new(rows, sizeof *gaps);
    for (size_t m = 0; m < members; m++) {
        size_t count = 0;
        for (const double *row = values; row < values + rows; row++) {
            gaps[count] = gap_to_middle(&monitor->members[m], row[m * rows], row, rows);
            count += isnan(gaps[count]) ? 0 : 1;
        }
        offsets[m] = offset_of(gaps, count, monitor);
        offsets[m].input = monitor->members[m].inputs[quantity];
    }
    free(values);
    free(gaps);
}

Offset *offsets_measure(const Player *player, const FleetMonitor *monitor, size_t *count)
{
    *count = (size_t)monitor->member_count * monitor->quantity_count;
    Offset *offsets = memory_new(*count, sizeof *offsets);
    for (uint32_t q = 0; q < monitor->quantity_count; q++)
        measure_quantity(player, monitor, q, offsets + (size_t)q * monitor->member_count);
    return offsets;
}
