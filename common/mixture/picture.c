/* Reading a picture: its quantiles and its JSON. distill.c makes one. */
#include "common/mixture/picture.h"

#include <math.h>

#include "common/base/memory.h"

const double picture_quantile_shares[5] = {0.05, 0.25, 0.5, 0.75, 0.95};

/* The share of a normal that lies outside the radius: the tail of the chi-squared distribution. */
static double normal_tail(double radius, uint32_t dimensions)
{
    bool odd = dimensions % 2;
    double half_square = radius * radius / 2, tail = odd ? erfc(sqrt(half_square)) : 0;
    for (uint32_t d = odd; d < dimensions; d += 2)
        tail += pow(half_square, d / 2.0) * exp(-half_square) / tgamma(d / 2.0 + 1);
    return tail;
}

double picture_radius(double sigmas, uint32_t dimensions)
{
    double wanted = normal_tail(sigmas, 2), low = 0, high = sigmas + dimensions;
    for (int step = 0; step < 24; step++)
        *(normal_tail((low + high) / 2, dimensions) > wanted ? &low : &high) = (low + high) / 2;
    return high;
}

static double share_up_to(const Mixture *clusters, uint32_t dimension, double value)
{
    double share = 0;
    for (uint32_t i = 0; i < clusters->count; i++) {
        const Cluster *cluster = mixture_cluster(clusters, i);
        double above = cluster->mean[dimension] - value, spread = mixture_deviation(clusters, i, dimension);
        share += cluster->mass * (spread > 0 ? erfc(above / spread * M_SQRT1_2) / 2 : above <= 0);
    }
    return share;
}

double picture_quantile(const Picture *picture, uint32_t dimension, double share)
{
    const Mixture *clusters = &picture->clusters;
    double low = INFINITY, high = -INFINITY;
    for (uint32_t i = 0; i < clusters->count; i++) {
        double mean = mixture_cluster(clusters, i)->mean[dimension],
               reach = 8 * mixture_deviation(clusters, i, dimension);
        low = fmin(low, nextafter(mean - reach, -INFINITY));
        high = fmax(high, mean + reach);
    }
    for (;;) {
        double middle = (low + high) / 2;
        if (middle <= low || middle >= high)
            return high;
        *(share_up_to(clusters, dimension, middle) < share ? &low : &high) = middle;
    }
}

json_t *sample_json(const double *sample, uint32_t dimensions)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < dimensions; i++)
        json_array_append_new(list, json_real(sample[i]));
    return list;
}

json_t *picture_json(const Picture *picture)
{
    const Mixture *clusters = &picture->clusters;
    uint32_t d = clusters->dimensions;
    json_t *list = json_array();
    for (uint32_t i = 0; i < clusters->count; i++) {
        const Cluster *cluster = mixture_cluster(clusters, i);
        json_t *covariance = json_array();
        for (size_t row = 0; row < d; row++)
            json_array_append_new(covariance, sample_json(mixture_covariance(clusters, i) + row * d, d));
        json_array_append_new(list, json_pack("{sf so so sb}", "weight", cluster->mass, "mean",
                                              sample_json(cluster->mean, d), "covariance", covariance,
                                              "outlier", picture->outlier[i]));
    }
    json_t *mean = clusters->count ? sample_json(picture->mean, d) : json_null();
    return json_pack("{so so}", "mean", mean, "clusters", list);
}

json_t *picture_quantiles_json(const Picture *picture)
{
    json_t *list = json_array();
    for (size_t i = 0; picture->clusters.count && i < COUNT_OF(picture_quantile_shares); i++) {
        double values[MAX_SAMPLE_DIMENSIONS], share = picture_quantile_shares[i];
        for (uint32_t d = 0; d < picture->clusters.dimensions; d++)
            values[d] = picture_quantile(picture, d, share);
        json_array_append_new(list, json_pack("{sf so}", "share", share, "values",
                                              sample_json(values, picture->clusters.dimensions)));
    }
    return list;
}
