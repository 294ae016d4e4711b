#include "daemon/geometry/prediction.h"

#include "daemon/geometry/family.h"

#include <math.h>
#include <string.h>

#define SLOPE_WEIGHT 0.3
#define TREND_HORIZON 30.0
#define GAIN_EPOCHS 4

/* How many epochs' worth of slope lie `ahead`. It levels off, so an old trend does bounded harm. */
static double damped(double ahead)
{
    return ahead * TREND_HORIZON / (ahead + TREND_HORIZON);
}

/* The smoothed slope, scaled by how well it has lately foretold the change over the next few epochs. */
static double fit_slope(const double *readings, size_t stride, uint32_t epochs)
{
    double slope = 0, agreement = 0, energy = 0;
    for (uint32_t t = 1; t < epochs; t++) {
        const double *now = readings + t * stride;
        slope += SLOPE_WEIGHT * (*now - *(now - stride) - slope);
        if (t + GAIN_EPOCHS < epochs) {
            double forecast = slope * damped(GAIN_EPOCHS);
            agreement += forecast * (now[GAIN_EPOCHS * stride] - *now);
            energy += forecast * forecast;
        }
    }
    return energy > 0 ? slope * fmax(0, fmin(1, agreement / energy)) : 0;
}

void prediction_fit(const Geometry *geometry, const double *readings, uint32_t epochs, float *trend)
{
    memset(trend, 0, sizeof *trend * TREND_TERMS * geometry->quantities);
    for (uint32_t q = 0; q < geometry->quantities; q++) {
        double slope = fit_slope(readings + q, geometry->quantities, epochs);
        trend[q] = fabs(slope) < 1e38 ? (float)slope : 0;
    }
}

static void extend(const Geometry *geometry, const Forecast *forecast, double *reference)
{
    uint32_t quantities = geometry->quantities;
    int64_t newest = geometry->window - 1;
    for (int64_t at = forecast->age; at <= forecast->age + newest; at++) {
        const double *known = forecast->vector + earlier(at, newest) * quantities;
        double ahead = at > newest ? damped((double)(at - newest)) : 0;
        for (uint32_t q = 0; q < quantities; q++)
            *reference++ = at > newest ? known[q] + ahead * forecast->trend[q] : known[q];
    }
}

void prediction_references(const Geometry *geometry, bool predict, const Forecast *own, const Forecast *other,
                           References *references)
{
    references->share = 0.5;
    if (predict && !geometry->family->defined) {
        extend(geometry, own, references->own);
        extend(geometry, other, references->other);
    } else {
        memcpy(references->own, own->vector, geometry->dimensions * sizeof(double));
        memcpy(references->other, other->vector, geometry->dimensions * sizeof(double));
    }
}
