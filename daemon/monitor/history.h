/* One sensor's recent readings under one monitor. A vector is a slice of them. */
#pragma once

#include "common/verdict/verdict.h"
#include "daemon/geometry/geometry.h"

typedef struct {
    double *values;   /* a row of quantities for each epoch from `base` on */
    uint8_t *reasons; /* for each row, why the sensor has no vote */
    Epoch base;
    Epoch first_valid; /* the first epoch with a value of every quantity */
    uint32_t rows, kept_rows, capacity;
    uint32_t known; /* a bit for each quantity that has had a valid reading */
    double latest[MAX_QUANTITIES];
    double knee; /* above it, readings are compared by ratio; infinite without a tolerance */
} History;

void history_init(History *history, const FleetMonitor *monitor, Epoch first, int64_t kept_epochs);
void history_free(History *history);

/* Adds the next epoch: a reading for each quantity. */
void history_append(History *history, const Geometry *geometry, const Reading *readings);

static inline Reason history_reason(const History *history, Epoch epoch)
{
    return (Reason)history->reasons[epoch - history->base];
}

/* The last `epochs` rows up to `epoch`. */
static inline const double *history_rows(const History *history, const Geometry *geometry, Epoch epoch,
                                         uint32_t epochs)
{
    return history->values + (epoch + 1 - epochs - history->base) * geometry->quantities;
}

/* NULL if the sensor has no vote. */
static inline const double *history_vector(const History *history, const Geometry *geometry, Epoch epoch)
{
    return history_reason(history, epoch) ? NULL : history_rows(history, geometry, epoch, geometry->window);
}

/* From a value in a vector back to the reading. */
double history_unscale(const History *history, double value);
