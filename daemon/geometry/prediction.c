/* A reference is the announced window slid forward, and filled up with predicted readings.
 *
 * From the later announcement on, both ends follow that one's slope. Neighbors mostly move together, and two
 * slopes would make the references cross the threshold at a moment when the readings do not. */
#include "daemon/geometry/prediction.h"

#include <string.h>

enum {
    TREND_HORIZON = 256, /* a slope is followed no further, so that an old one does bounded harm */
};

/* How many epochs' worth of slope lie `ahead`. It starts one late: the next reading is often a repeat. */
static double sloping_epochs(int64_t ahead)
{
    return (double)earlier(later(0, ahead - 1), TREND_HORIZON);
}

static double shared_slope(const Forecast *own, const Forecast *other, uint32_t quantity)
{
    double mine = own->trend[quantity], theirs = other->trend[quantity];
    return own->age == other->age ? (mine + theirs) / 2 : own->age < other->age ? mine : theirs;
}

static void slide(const Geometry *geometry, const Forecast *own, const Forecast *other, double *reference)
{
    int64_t quantities = geometry->quantities, newest = geometry->window - 1;
    int64_t alone = later(0, own->age - other->age); /* epochs until the other end announced */
    for (uint32_t q = 0; q < quantities; q++) {
        int64_t at = 0;
        for (; at + own->age <= newest; at++)
            reference[at * quantities + q] = own->vector[(at + own->age) * quantities + q];

        double level = own->vector[newest * quantities + q] + own->trend[quantities + q];
        double shared = shared_slope(own, other, q), meanwhile = (own->trend[q] + shared) / 2;
        for (; at <= newest; at++) {
            int64_t ahead = at + own->age - newest;
            reference[at * quantities + q] = level + meanwhile * sloping_epochs(earlier(ahead, alone)) +
                                             shared * sloping_epochs(ahead - alone);
        }
    }
}

static void predict_end(const Geometry *geometry, bool predict, const Forecast *own, const Forecast *other,
                        double *reference)
{
    if (predict)
        slide(geometry, own, other, reference);
    /* A slid window can end up constant, which has no correlation. */
    if (!predict || !geometry_defined(geometry, reference))
        memcpy(reference, own->vector, geometry->dimensions * sizeof *reference);
}

void prediction_references(const Geometry *geometry, bool predict, const Forecast *own, const Forecast *other,
                           References *references)
{
    predict_end(geometry, predict, own, other, references->own);
    predict_end(geometry, predict, other, own, references->other);
}
