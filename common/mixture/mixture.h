/* A synopsis: a Gaussian mixture that describes many samples in few clusters. The paper's makeSyn and
 * halfSyn are here, mergeSyn is in merge.h and distillSyn in picture.h. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_SAMPLE_DIMENSIONS = 8,
    MAX_CLUSTERS = 100,
    MAX_UNMERGED = 256, /* clusters that a mixture may hold before it is merged */
};

/* Masses are whole numbers, so halving and merging conserve them exactly. */
#define SAMPLE_MASS 0x1p22

typedef struct {
    double mass;
    double mean[]; /* then the covariance, row by row; it is zero for identical samples */
} Cluster;

/* Starts as {dimensions}. */
typedef struct {
    uint32_t dimensions, count, capacity;
    double *numbers;
} Mixture;

static inline size_t cluster_length(uint32_t dimensions)
{
    return 1 + dimensions + (size_t)dimensions * dimensions;
}

static inline Cluster *mixture_cluster(const Mixture *mixture, uint32_t index)
{
    return (Cluster *)(mixture->numbers + index * cluster_length(mixture->dimensions));
}

static inline double *mixture_covariance(const Mixture *mixture, uint32_t index)
{
    return mixture_cluster(mixture, index)->mean + mixture->dimensions;
}

static inline double mixture_deviation(const Mixture *mixture, uint32_t index, uint32_t dimension)
{
    return sqrt(mixture_covariance(mixture, index)[(size_t)dimension * (mixture->dimensions + 1)]);
}

/* Leaves it empty, and usable. */
void mixture_free(Mixture *mixture);

/* Appends a cluster of zeros. Pointers to earlier ones become invalid. */
Cluster *mixture_add(Mixture *mixture);
void mixture_add_sample(Mixture *mixture, const double *sample);
void mixture_append(Mixture *mixture, const Mixture *other);

double mixture_mass(const Mixture *mixture);

/* The cluster is one sample, or identical ones. */
bool mixture_is_point(const Mixture *mixture, uint32_t index);

/* Moves half of every cluster's mass into a new mixture. */
Mixture mixture_halve(Mixture *mixture);

#define NO_GROUP UINT32_MAX

/* A new mixture with one cluster for each group: the Gaussian merger of the clusters that `groups` puts in
 * it. A group without any has no mass. */
Mixture mixture_regroup(const Mixture *mixture, const uint32_t *groups, uint32_t group_count);

void mixture_drop_massless(Mixture *mixture);
