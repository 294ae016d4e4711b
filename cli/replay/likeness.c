#include "cli/replay/likeness.h"

#include <math.h>

#include "common/base/memory.h"

typedef struct {
    double distance;
    uint32_t member;
} Candidate;

static int compare_candidates(const void *a, const void *b)
{
    const Candidate *x = a, *y = b;
    return x->distance != y->distance ? (x->distance > y->distance) - (x->distance < y->distance)
                                      : (x->member > y->member) - (x->member < y->member);
}

/* The root of each gap keeps a spell of wild readings from deciding. Infinite if they never read together. */
static double typical_gap(const double *one, const double *other, size_t rows)
{
    double sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < rows; i++) {
        double gap = fabs(one[i] - other[i]);
        sum += isnan(gap) ? 0 : sqrt(gap);
        count += isnan(gap) ? 0 : 1;
    }
    return count ? sum / (double)count : INFINITY;
}

bool likeness_connect(const Player *player, FleetMonitor *monitor, uint32_t count, Error *error)
{
    size_t members = monitor->member_count, rows = (size_t)player_sample_count(player, monitor);
    if (members > MAX_SENSORS_BY_LIKENESS)
        return error_set(error, ERROR_INPUT,
                         "neighbors by likeness are for up to %d sensors; give --positions or --groups",
                         MAX_SENSORS_BY_LIKENESS);
    double *values = player_sample_values(player, monitor, 0);
    Candidate *candidates = memory_new(members, sizeof *candidates);
    for (uint32_t m = 0; m < members; m++) {
        for (uint32_t other = 0; other < members; other++)
            candidates[other] =
                (Candidate){typical_gap(values + m * rows, values + other * rows, rows), other};
        qsort(candidates, members, sizeof *candidates, compare_candidates);
        /* One that is everybody's choice fills up, and the next best is taken. */
        for (uint32_t i = 0, chosen = 0; i < members && chosen < count; i++)
            chosen += candidates[i].member != m && monitor_connect(monitor, m, candidates[i].member);
    }
    free(values);
    free(candidates);
    return true;
}
