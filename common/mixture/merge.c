#include "common/mixture/merge.h"

#include <math.h>
#include <stdbool.h>

#include "common/base/memory.h"
#include "common/mixture/gaussian.h"
#include "common/mixture/pairing.h"

enum {
    EM_STEPS = 2, /* from the greedy start, more change nothing that can be measured */
};

/* In units of the scale. It gives a lone sample a density, and stands for the paper's epsilon. */
#define LEAST_DEVIATION 0.01

/* The clusters' numbers, one row for each kind, so that all clusters are scored in one sweep. */
typedef struct {
    uint32_t dimensions, count;
    double least_deviation[MAX_SAMPLE_DIMENSIONS];
    double *rows;
} Columns;

static double *mean_row(const Columns *columns, uint32_t i)
{
    return columns->rows + (size_t)i * columns->count;
}

static double *covariance_row(const Columns *columns, uint32_t i, uint32_t j)
{
    return mean_row(columns, (i + 1) * columns->dimensions + j);
}

static Columns columns_of(const Mixture *mixture, const Scale *scale)
{
    Columns columns = {mixture->dimensions, mixture->count};
    size_t row_count = cluster_length(mixture->dimensions) - 1;
    columns.rows = memory_new(row_count * mixture->count, sizeof *columns.rows);
    for (uint32_t c = 0; c < mixture->count; c++)
        for (uint32_t row = 0; row < row_count; row++)
            mean_row(&columns, row)[c] = mixture_cluster(mixture, c)->mean[row];
    for (uint32_t i = 0; i < mixture->dimensions; i++) {
        double least = columns.least_deviation[i] = LEAST_DEVIATION * scale->unit[i];
        for (uint32_t c = 0; c < mixture->count; c++)
            covariance_row(&columns, i, i)[c] += least * least;
    }
    return columns;
}

/* For each cluster, the expected log likelihood of its samples under the Gaussian. */
static void score(const Columns *columns, const Gaussian *gaussian, double *restrict scores)
{
    for (uint32_t c = 0; c < columns->count; c++)
        scores[c] = gaussian->log_peak;
    for (uint32_t i = 0; i < columns->dimensions; i++)
        for (uint32_t j = 0; j <= i; j++) {
            double weight = gaussian->precision[i * columns->dimensions + j] * (i == j ? 0.5 : 1);
            const double *x = mean_row(columns, i), *y = mean_row(columns, j);
            const double *covariance = covariance_row(columns, i, j);
            for (uint32_t c = 0; c < columns->count; c++)
                scores[c] -=
                    weight * ((x[c] - gaussian->mean[i]) * (y[c] - gaussian->mean[j]) + covariance[c]);
        }
}

/* The expectation step: each cluster goes whole to its likeliest group. False if none has moved. */
static bool reassign(const Columns *columns, const Mixture *merged, uint32_t *groups)
{
    double scores[MAX_UNMERGED], best_scores[MAX_UNMERGED];
    uint32_t best[MAX_UNMERGED], count = columns->count;
    for (uint32_t c = 0; c < count; c++) {
        best_scores[c] = -INFINITY;
        best[c] = groups[c];
    }
    for (uint32_t group = 0; group < merged->count; group++) {
        const Cluster *cluster = mixture_cluster(merged, group);
        Gaussian gaussian;
        gaussian_init(&gaussian, merged->dimensions, cluster->mass, cluster->mean,
                      mixture_covariance(merged, group), columns->least_deviation);
        score(columns, &gaussian, scores);
        for (uint32_t c = 0; c < count; c++)
            if (scores[c] > best_scores[c]) { /* never a score that overflowed */
                best_scores[c] = scores[c];
                best[c] = group;
            }
    }
    bool moved = false;
    for (uint32_t c = 0; c < count; c++) {
        moved |= groups[c] != best[c];
        groups[c] = best[c];
    }
    return moved;
}

/* A step that empties a group is not taken. No later merge could split a cluster again, so over many rounds
 * the synopsis would shrink to a few wide ones. */
static Mixture refine(const Mixture *mixture, const Scale *scale, uint32_t *groups, uint32_t group_count)
{
    Columns columns = columns_of(mixture, scale);
    Mixture merged = mixture_regroup(mixture, groups, group_count);
    for (int step = 0; step < EM_STEPS && reassign(&columns, &merged, groups); step++) {
        Mixture next = mixture_regroup(mixture, groups, group_count);
        mixture_drop_massless(&next);
        if (next.count < group_count) {
            mixture_free(&next);
            break;
        }
        mixture_free(&merged);
        merged = next;
    }
    free(columns.rows);
    return merged;
}

static void merge(Mixture *mixture, uint32_t limit, uint32_t lossless_limit, const double *least_deviation)
{
    if (mixture->count < 2)
        return;
    Scale scale = scale_of(mixture, least_deviation);
    Pairing pairing;
    pairing_start(&pairing, mixture, &scale, limit);
    bool lossy = false;
    while (pairing.count > 1) {
        uint32_t cheapest = pairing_cheapest(&pairing);
        /* Parts of one sample that came by different ways are joined even if there is room. */
        if (pairing.count <= (lossy ? limit : lossless_limit) && pairing.cost[cheapest] > 0)
            break;
        lossy |= pairing.cost[cheapest] > 0;
        pairing_join(&pairing, cheapest);
    }
    Mixture merged = lossy ? refine(mixture, &scale, pairing.groups, pairing.count)
                           : mixture_regroup(mixture, pairing.groups, pairing.count);
    mixture_free(mixture);
    *mixture = merged;
}

void mixture_merge(Mixture *mixture, uint32_t limit, const double *least_deviation)
{
    merge(mixture, limit, limit, least_deviation);
}

void mixture_merge_unless_few(Mixture *mixture, uint32_t limit, uint32_t few, const double *least_deviation)
{
    bool unmerged = limit < few && mixture->dimensions > 1;
    for (uint32_t i = 0; unmerged && i < mixture->count; i++)
        unmerged = mixture_is_point(mixture, i);
    merge(mixture, limit, unmerged ? few : limit, least_deviation);
}
