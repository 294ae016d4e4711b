#include "common/mixture/pairing.h"

#include <math.h>

/* Keep squares, and fourth powers of scaled distances, within the range of a double. */
#define LEAST_UNIT 1e-100
#define FARTHEST 1e60

#define NEAR 4.5 /* times the median deviation: three standard deviations of a normal */

typedef struct {
    double value, mass;
} Weighted;

/* Selection by partition; it reorders the items. */
static double weighted_median(Weighted *items, uint32_t count)
{
    if (count == 0)
        return 0;
    double wanted = 0;
    for (uint32_t i = 0; i < count; i++)
        wanted += items[i].mass / 2;
    for (;;) {
        double pivot = items[count / 2].value, below = 0, equal = 0;
        for (uint32_t i = 0; i < count; i++) {
            below += items[i].value < pivot ? items[i].mass : 0;
            equal += items[i].value == pivot ? items[i].mass : 0;
        }
        if (below < wanted && below + equal >= wanted)
            return pivot;
        double side = below >= wanted ? -1 : 1;
        wanted -= side > 0 ? below + equal : 0;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++)
            if (side * items[i].value > side * pivot)
                items[kept++] = items[i];
        if (kept == 0) /* by rounding in the sums */
            return pivot;
        count = kept;
    }
}

/* The root mean square of the deviations that are near the median one: robust, and steadier than the median
 * itself. Where most samples are identical the median is zero, and the nearest other deviation stands in. */
static double typical_deviation(const Mixture *mixture, uint32_t dimension, double center)
{
    Weighted items[MAX_UNMERGED];
    double squares[MAX_UNMERGED], least = INFINITY;
    for (uint32_t i = 0; i < mixture->count; i++) {
        const Cluster *cluster = mixture_cluster(mixture, i);
        double apart = cluster->mean[dimension] - center, spread = mixture_deviation(mixture, i, dimension);
        squares[i] = apart * apart + spread * spread;
        items[i] = (Weighted){squares[i], cluster->mass};
        least = squares[i] > 0 && squares[i] < least ? squares[i] : least;
    }
    double limit = NEAR * NEAR * fmax(least, weighted_median(items, mixture->count)), sum = 0, mass = 0;
    for (uint32_t i = 0; i < mixture->count; i++)
        if (squares[i] <= limit) {
            sum += mixture_cluster(mixture, i)->mass * squares[i];
            mass += mixture_cluster(mixture, i)->mass;
        }
    return sqrt(sum / mass);
}

Scale scale_of(const Mixture *mixture, const double *least_unit)
{
    Scale scale = {0};
    for (uint32_t d = 0; d < mixture->dimensions; d++) {
        Weighted items[MAX_UNMERGED];
        for (uint32_t i = 0; i < mixture->count; i++)
            items[i] = (Weighted){mixture_cluster(mixture, i)->mean[d], mixture_cluster(mixture, i)->mass};
        scale.center[d] = weighted_median(items, mixture->count);
        scale.unit[d] = fmax(typical_deviation(mixture, d, scale.center[d]), fmax(least_unit[d], LEAST_UNIT));
    }
    return scale;
}

/* Costs are kept squared, which orders them the same without a root. */
static void find_partner(Pairing *pairing, uint32_t group)
{
    uint32_t count = pairing->count;
    double costs[MAX_UNMERGED];
    for (uint32_t i = 0; i < count; i++)
        costs[i] = 0;
    for (uint32_t d = 0; d < pairing->dimensions; d++) {
        const double *position = pairing->position[d];
        for (uint32_t i = 0; i < count; i++)
            costs[i] += (position[i] - position[group]) * (position[i] - position[group]);
    }
    double own = pairing->mass[group], crowding = pairing->crowding;
    for (uint32_t i = 0; i < count; i++)
        costs[i] = costs[i] * costs[i] * own * pairing->mass[i] * (1 / (own + pairing->mass[i]) + crowding);
    costs[group] = INFINITY;
    double least = INFINITY;
    uint32_t partner = NO_GROUP;
    for (uint32_t i = 0; i < count; i++)
        if (costs[i] < least) {
            least = costs[i];
            partner = i;
        }
    pairing->cost[group] = least;
    pairing->partner[group] = partner;
}

void pairing_start(Pairing *pairing, const Mixture *mixture, const Scale *scale, uint32_t limit)
{
    pairing->crowding = limit / mixture_mass(mixture);
    pairing->dimensions = mixture->dimensions;
    pairing->cluster_count = mixture->count;
    pairing->count = 0;
    /* Looking only at the groups before it is enough: every pair is then known to one of its ends. */
    for (uint32_t i = 0; i < mixture->count; i++) {
        const Cluster *cluster = mixture_cluster(mixture, i);
        pairing->groups[i] = pairing->count++;
        pairing->mass[i] = cluster->mass;
        for (uint32_t d = 0; d < mixture->dimensions; d++) {
            double position = (cluster->mean[d] - scale->center[d]) / scale->unit[d];
            pairing->position[d][i] = fabs(position) < FARTHEST ? position : copysign(FARTHEST, position);
        }
        find_partner(pairing, i);
    }
}

uint32_t pairing_cheapest(Pairing *pairing)
{
    for (;;) {
        uint32_t cheapest = 0;
        double least = INFINITY;
        for (uint32_t i = 0; i < pairing->count; i++)
            if (pairing->cost[i] < least) {
                least = pairing->cost[i];
                cheapest = i;
            }
        if (pairing->partner[cheapest] != NO_GROUP)
            return cheapest;
        find_partner(pairing, cheapest);
    }
}

static void renumber(uint32_t *groups, uint32_t count, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < count; i++)
        groups[i] = groups[i] == from ? to : groups[i];
}

/* The last group takes the place of one that is gone. */
static void remove_group(Pairing *pairing, uint32_t gone)
{
    uint32_t last = --pairing->count;
    pairing->mass[gone] = pairing->mass[last];
    pairing->partner[gone] = pairing->partner[last];
    pairing->cost[gone] = pairing->cost[last];
    for (uint32_t d = 0; d < pairing->dimensions; d++)
        pairing->position[d][gone] = pairing->position[d][last];
    renumber(pairing->partner, pairing->count, last, gone);
    renumber(pairing->groups, pairing->cluster_count, last, gone);
}

void pairing_join(Pairing *pairing, uint32_t cheapest)
{
    uint32_t partner = pairing->partner[cheapest];
    uint32_t kept = cheapest < partner ? cheapest : partner, gone = cheapest + partner - kept;
    pairing->mass[kept] += pairing->mass[gone];
    double share = pairing->mass[gone] / pairing->mass[kept];
    for (uint32_t d = 0; d < pairing->dimensions; d++)
        pairing->position[d][kept] += share * (pairing->position[d][gone] - pairing->position[d][kept]);
    renumber(pairing->groups, pairing->cluster_count, gone, kept);
    renumber(pairing->partner, pairing->count, gone, NO_GROUP);
    renumber(pairing->partner, pairing->count, kept, NO_GROUP);
    remove_group(pairing, gone);
    find_partner(pairing, kept);
}
