/* Prediction: from the two latest announcements on a link to its references at an epoch. */
#pragma once

#include "daemon/geometry/safe_zone.h"

enum {
    TREND_TERMS = 2,     /* each quantity's slope, then each one's step from its reading to its level */
    TREND_LOOKBACK = 64, /* the most epochs that a trend is fitted to */
};

/* An announcement with a vector, seen `age` epochs later. */
typedef struct {
    const double *vector;
    const float *trend; /* from the wire: finite, but otherwise anything */
    int64_t age;
} Forecast;

/* Fits TREND_TERMS finite numbers for each quantity to the last `epochs` readings (1 or more, laid out like
 * a vector). The wire keeps only the upper 16 bits of each, and trailing zeros cost nothing. */
void prediction_fit(const Geometry *geometry, const double *readings, uint32_t epochs, float *trend);

/* At age 0 a reference is the announced vector, bit for bit. References are always defined vectors, and use
 * only arithmetic that every processor rounds alike. Without `predict` they stay as announced, as in the
 * paper. */
void prediction_references(const Geometry *geometry, bool predict, const Forecast *own, const Forecast *other,
                           References *references);
