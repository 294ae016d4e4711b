/* A reference is the announced window slid forward, and filled up with predicted readings.
 *
 * From the later announcement on, both ends follow that one's slope. Neighbors mostly move together, and two
 * slopes would make the references cross the threshold at a moment when the readings do not. */
#include "daemon/geometry/prediction.h"

#include "daemon/geometry/family.h"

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

static inline void slide(int64_t window, int64_t quantities, uint32_t q, const Forecast *own,
                         const Forecast *other, double *reference)
{
    const double *readings = own->vector + q;
    double level = readings[(window - 1) * quantities] + own->trend[quantities + q];
    double shared = shared_slope(own, other, q), meanwhile = (own->trend[q] + shared) / 2;
    int64_t alone = later(0, own->age - other->age); /* epochs until the other end announced */
    for (int64_t at = 0; at < window; at++) {
        int64_t ahead = at + own->age - (window - 1);
        if (ahead <= 0)
            reference[at * quantities + q] = readings[(at + own->age) * quantities];
        else
            reference[at * quantities + q] = level + meanwhile * sloping_epochs(earlier(ahead, alone)) +
                                             shared * sloping_epochs(ahead - alone);
    }
}

static inline void slide_both(uint32_t window, uint32_t quantities, const Forecast *own,
                              const Forecast *other, References *references)
{
    for (uint32_t q = 0; q < quantities; q++) {
        slide(window, quantities, q, own, other, references->own);
        slide(window, quantities, q, other, own, references->other);
    }
}

void prediction_references(const Geometry *geometry, bool predict, const Forecast *own, const Forecast *other,
                           References *references)
{
    if (predict && geometry->dimensions == 1) /* the usual case, compiled without loops */
        slide_both(1, 1, own, other, references);
    else if (predict)
        slide_both(geometry->window, geometry->quantities, own, other, references);
    if (predict && !geometry->family->defined)
        return;

    /* A slid window can end up constant, which has no correlation. */
    size_t size = geometry->dimensions * sizeof(double);
    if (!predict || !geometry_defined(geometry, references->own))
        memcpy(references->own, own->vector, size);
    if (!predict || !geometry_defined(geometry, references->other))
        memcpy(references->other, other->vector, size);
}
