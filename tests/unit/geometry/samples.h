/* Measures, thresholds and vectors for the property tests. */
#pragma once

#include "common/base/memory.h"
#include "common/base/random.h"
#include "daemon/geometry/geometry.h"

static const Measure sample_measures[] = {
    {MEASURE_L1},    {MEASURE_L2},      {MEASURE_LINF},   {MEASURE_LK, 1},   {MEASURE_LK, 1.5},
    {MEASURE_LK, 3}, {MEASURE_LK, 400}, {MEASURE_COSINE}, {MEASURE_JACCARD}, {MEASURE_CORRELATION},
};

enum {
    SAMPLE_MEASURES = COUNT_OF(sample_measures),
};

static inline bool is_distance(Measure measure)
{
    return measure.kind <= MEASURE_LK;
}

static inline Geometry geometry_with(Measure measure, double threshold, uint32_t window, uint32_t quantities)
{
    return geometry_of(&(FleetMonitor){
        .measure = measure, .threshold = threshold, .window = window, .quantity_count = quantities});
}

static inline double sample_scale(Random *random)
{
    static const double scales[] = {1, 1, 1, 1e-3, 1e6, 1e-170, 1e-305, 1e-320, 1e98};
    return scales[random_below(random, COUNT_OF(scales))];
}

/* With a threshold that vectors of this scale fall on either side of. */
static inline Geometry sample_geometry(Random *random, Measure measure, double scale)
{
    static const double similarities[] = {-1, -1.0 / 3, -0.3, 0, 0.5, 0.9, 0.999, 1};
    uint32_t window = 1 + random_below(random, random_chance(random, 0.02) ? 60 : 4);
    double threshold = is_distance(measure) ? scale * random_below(random, 6)
                                            : similarities[random_below(random, COUNT_OF(similarities))];
    return geometry_with(measure, threshold, window + (measure.kind == MEASURE_CORRELATION),
                         window < 60 ? 1 + random_below(random, 2) : 1);
}

/* Whole multiples of the scale come often, for ties and zeros. */
static inline void sample_vector(Random *random, const Geometry *geometry, double scale, double *x)
{
    bool whole = random_chance(random, 0.3);
    do
        for (uint32_t i = 0; i < geometry->dimensions; i++)
            x[i] = scale * (whole ? random_below(random, 4) : random_normal(random));
    while (!geometry_defined(geometry, x));
}
