/* Fitting a trend. Each term is scaled by how well it has foretold this sensor's recent readings: a slope
 * helps on temperature and hurts on light, and a smoothed level helps only on noise. */
#include "daemon/geometry/prediction.h"

#include <math.h>
#include <stddef.h>

/* Weights of the latest step in the two smoothed slopes. */
#define FAST_WEIGHT 0.2
#define SLOW_WEIGHT 0.05

/* The weight of the latest reading in the smoothed level. The level counts only if readings have gone back
 * more than LEAST_RETURN of the way to it, and fully from a third of the way more. */
#define LEVEL_WEIGHT 0.15
#define LEAST_RETURN 0.4

enum {
    SLOPE_EPOCHS = 4, /* a slope is judged by the mean step over this many */
};

/* Sums for the least squares of what followed on the two slopes. */
typedef struct {
    double fast_fast, fast_slow, slow_slow, fast_outcome, slow_outcome;
} SlopeSums;

static void add_outcome(SlopeSums *sums, double fast, double slow, double outcome)
{
    /* Every epoch gets about the same say, so that one jump does not outvote an hour of readings. */
    double size = fast * fast + slow * slow + outcome * outcome;
    if (size < 1e-200)
        return;
    double weight = 1 / size;
    sums->fast_fast += weight * fast * fast;
    sums->fast_slow += weight * fast * slow;
    sums->slow_slow += weight * slow * slow;
    sums->fast_outcome += weight * fast * outcome;
    sums->slow_outcome += weight * slow * outcome;
}

static double fit_slope(const double *readings, size_t stride, uint32_t epochs)
{
    /* Starting from 1 keeps the slope near 0 while there is little evidence. */
    SlopeSums sums = {.fast_fast = 1, .slow_slow = 1};
    double fast = 0, slow = 0;
    for (size_t t = 1; t < epochs; t++) {
        double now = readings[t * stride], step = now - readings[(t - 1) * stride];
        fast += FAST_WEIGHT * (step - fast);
        slow += SLOW_WEIGHT * (step - slow);
        if (t + SLOPE_EPOCHS < epochs)
            add_outcome(&sums, fast, slow, (readings[(t + SLOPE_EPOCHS) * stride] - now) / SLOPE_EPOCHS);
    }
    double fast_gain = sums.fast_outcome * sums.slow_slow - sums.slow_outcome * sums.fast_slow;
    double slow_gain = sums.slow_outcome * sums.fast_fast - sums.fast_outcome * sums.fast_slow;
    double slope = (fast_gain * fast + slow_gain * slow) /
                   (sums.fast_fast * sums.slow_slow - sums.fast_slow * sums.fast_slow);
    return slope * slow > 0 ? slope : 0; /* a turn back is a step to the level, not a lasting slope */
}

/* The step from the last reading to the smoothed level, if readings have mostly gone back to it. */
static double fit_level(const double *readings, size_t stride, uint32_t epochs)
{
    double gap = 0, offered = 0, taken = 0;
    for (size_t t = 1; t < epochs; t++) {
        double step = readings[t * stride] - readings[(t - 1) * stride], size = fabs(gap) + fabs(step);
        if (gap != 0) {
            offered += gap / size * gap;
            taken += gap / size * step;
        }
        gap = (gap - step) * (1 - LEVEL_WEIGHT);
    }
    return offered > 0 ? gap * fmax(0, fmin(1, 3 * (taken / offered - LEAST_RETURN))) : 0;
}

static float term_of(double value)
{
    return fabs(value) < 1e38 ? (float)value : 0;
}

void prediction_fit(const Geometry *geometry, const double *readings, uint32_t epochs, float *trend)
{
    uint32_t quantities = geometry->quantities;
    for (uint32_t q = 0; q < quantities; q++) {
        trend[q] = term_of(fit_slope(readings + q, quantities, epochs));
        trend[quantities + q] = term_of(fit_level(readings + q, quantities, epochs));
    }
}
