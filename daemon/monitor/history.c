#include "daemon/monitor/history.h"

#include <math.h>

#include "common/base/memory.h"
#include "daemon/geometry/prediction.h"

void history_init(History *history, const FleetMonitor *monitor, Epoch first, int64_t kept_epochs)
{
    uint32_t kept_rows = (uint32_t)(kept_epochs + later(monitor->window, TREND_LOOKBACK));
    /* Rows stay contiguous by moving down when the spare ones are used up. */
    uint32_t capacity = kept_rows + kept_rows / 4;
    *history = (History){
        .values = memory_resize(NULL, capacity, monitor->quantity_count * sizeof(double)),
        .reasons = memory_resize(NULL, capacity, 1),
        .base = first,
        .first_valid = EPOCH_NEVER,
        .kept_rows = kept_rows,
        .capacity = capacity,
        .knee = monitor->tolerance > 0 && monitor->threshold > 0
                    ? monitor->threshold / log1p(monitor->tolerance)
                    : INFINITY,
    };
}

void history_free(History *history)
{
    free(history->values);
    free(history->reasons);
}

/* Logarithmic above the knee, where two readings in the ratio 1 + tolerance end up one threshold apart. */
static double scale(const History *history, double reading)
{
    double size = fabs(reading), knee = history->knee;
    return size <= knee ? reading : copysign(knee * (1 + log(size) - log(knee)), reading);
}

double history_unscale(const History *history, double value)
{
    double size = fabs(value), knee = history->knee;
    return size <= knee ? value : copysign(fmin(knee * exp(size / knee - 1), MAX_MAGNITUDE), value);
}

static void make_room(History *history, uint32_t quantities)
{
    uint32_t dropped = history->rows - history->kept_rows;
    memmove(history->values, history->values + (size_t)dropped * quantities,
            (size_t)history->kept_rows * quantities * sizeof(double));
    memmove(history->reasons, history->reasons + dropped, history->kept_rows);
    history->base += dropped;
    history->rows = history->kept_rows;
}

void history_append(History *history, const Geometry *geometry, const Reading *readings)
{
    if (history->rows == history->capacity)
        make_room(history, geometry->quantities);
    Epoch epoch = history->base + history->rows;
    double *row = history->values + (size_t)history->rows * geometry->quantities;
    Reason reason = REASON_NONE;
    for (uint32_t q = 0; q < geometry->quantities; q++) {
        Reason own = readings[q].reason;
        if (!own && !(fabs(readings[q].value) <= MAX_MAGNITUDE))
            own = REASON_OUT_OF_RANGE;
        if (!own) {
            history->latest[q] = readings[q].value + 0.0; /* the wire has no negative zero */
            history->known |= 1U << q;
        }
        if (own && (!reason || own < reason))
            reason = own;
        row[q] = scale(history, history->latest[q]);
    }
    if (history->known + 1 == 1U << geometry->quantities)
        history->first_valid = earlier(history->first_valid, epoch);
    if (!reason && epoch - history->first_valid + 1 < geometry->window)
        reason = REASON_WARMING_UP;
    if (!reason && !geometry_defined(geometry, history_rows(history, geometry, epoch, geometry->window)))
        reason = REASON_UNDEFINED;
    history->reasons[history->rows++] = (uint8_t)reason;
}
