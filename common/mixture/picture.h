/* What a synopsis says about the fleet: the paper's distillSyn. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "common/base/epoch.h"
#include "common/mixture/gaussian.h"

enum {
    MAX_MODES = 3, /* each holds more than a quarter of the mass */
};

typedef struct {
    double radius;         /* in standard deviations: where a normal's density falls to f_min */
    uint32_t sample_count; /* in the whole fleet */
    /* A floor under the standard deviation in each dimension: absolute, and as a share of the mean. */
    double least_deviation[MAX_SAMPLE_DIMENSIONS], least_share[MAX_SAMPLE_DIMENSIONS];
} PictureRules;

/* One body of good samples, however many clusters describe it. */
typedef struct {
    Gaussian gaussian;
    Gaussian *kernels; /* its clusters, smoothed: they follow a tail that one normal would cut off */
    uint32_t kernel_count;
} PictureMode;

typedef struct {
    Epoch generation; /* the epoch of its readings */
    Mixture clusters; /* heaviest first; here the masses sum to 1. Empty if no sensor had a reading */
    bool outlier[MAX_CLUSTERS];
    double mean[MAX_SAMPLE_DIMENSIONS]; /* without outliers */
    double radius;
    PictureMode modes[MAX_MODES];
    uint32_t mode_count;
} Picture;

/* The radius that leaves out as much of a normal in these dimensions as `sigmas` does in two. */
double picture_radius(double sigmas, uint32_t dimensions);

/* The synopsis has at most MAX_CLUSTERS. */
Picture *picture_distill(const Mixture *synopsis, const PictureRules *rules, Epoch generation);
void picture_free(Picture *picture);

/* The density under the good clusters is below f_min. */
bool picture_is_unusual(const Picture *picture, const double *sample);

/* Of all samples, outliers too. The picture must not be empty. */
double picture_quantile(const Picture *picture, uint32_t dimension, double share);

/* The shares that reports give quantiles for. */
extern const double picture_quantile_shares[5];

/* {"mean": [...], "clusters": [{"weight", "mean", "covariance", "outlier"}]}; a null mean if it is empty. */
json_t *picture_json(const Picture *picture);
/* [{"share": 0.05, "values": [one for each dimension]}, ...] */
json_t *picture_quantiles_json(const Picture *picture);
json_t *sample_json(const double *sample, uint32_t dimensions);
