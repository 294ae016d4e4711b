#include "tests/simulation/oracle.h"

static bool valid(const Reading *reading)
{
    return reading->reason == REASON_NONE && fabs(reading->value) <= 1e100;
}

/* The last valid value at or before the epoch. False if this boot has had none. */
static bool held_value(const World *world, uint32_t input, Epoch boot, Epoch epoch, double *value)
{
    for (; epoch >= boot; epoch--) {
        *value = world_reading(world, epoch, input)->value;
        if (valid(world_reading(world, epoch, input)))
            return true;
    }
    return false;
}

static bool defined(MeasureKind kind, const double *x, uint32_t size)
{
    for (uint32_t i = 0; i < size; i++)
        if (x[i] != (kind == MEASURE_COSINE ? 0 : x[0]))
            return true;
    return kind != MEASURE_COSINE && kind != MEASURE_CORRELATION;
}

static State state_of(const World *world, const FleetMonitor *monitor, const uint32_t *inputs, Epoch boot,
                      Epoch epoch, double *vector)
{
    bool stale = false;
    for (uint32_t q = 0; q < monitor->quantity_count; q++) {
        const Reading *reading = world_reading(world, epoch, inputs[q]);
        bool old = reading->reason == REASON_TOO_OLD || reading->reason == REASON_NEVER_READ;
        if (!old && !valid(reading))
            return STATE_INVALID;
        stale |= old;
    }
    if (stale)
        return STATE_STALE;
    uint32_t size = 0;
    for (Epoch past = epoch - monitor->window + 1; past <= epoch; past++)
        for (uint32_t q = 0; q < monitor->quantity_count; q++)
            if (!held_value(world, inputs[q], boot, past, &vector[size++]))
                return STATE_UNKNOWN;
    return defined(monitor->measure.kind, vector, size) ? STATE_AGREES : STATE_INVALID;
}

void oracle_truth(const World *world, const FleetMonitor *monitor, uint32_t member, Epoch boot, Epoch epoch,
                  Truth *truth)
{
    truth->state = boot == EPOCH_NEVER ? STATE_UNREACHABLE
                                       : state_of(world, monitor, monitor->members[member].inputs, boot,
                                                  epoch, truth->vector);
}

static long double distance(Measure measure, const double *x, const double *y, uint32_t size)
{
    long double order = measure.kind == MEASURE_L1 ? 1 : measure.kind == MEASURE_L2 ? 2 : measure.order;
    long double total = 0;
    for (uint32_t i = 0; i < size; i++) {
        double gap = fabs(x[i] - y[i]);
        total = measure.kind == MEASURE_LINF ? fmaxl(total, gap) : total + pow(gap, (double)order);
    }
    return measure.kind == MEASURE_LINF ? total : pow((double)total, (double)(1 / order));
}

static long double similarity(MeasureKind kind, const double *x, const double *y, uint32_t size)
{
    long double mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
    for (uint32_t i = 0; kind == MEASURE_CORRELATION && i < size; i++) {
        mean_x += x[i] / (long double)size;
        mean_y += y[i] / (long double)size;
    }
    for (uint32_t i = 0; i < size; i++) {
        xx += (x[i] - mean_x) * (x[i] - mean_x);
        yy += (y[i] - mean_y) * (y[i] - mean_y);
        xy += (x[i] - mean_x) * (y[i] - mean_y);
    }
    if (kind == MEASURE_JACCARD)
        return xx + yy == 0 ? 1 : xy / (xx + yy - xy);
    return xy / sqrtl(xx * yy);
}

bool oracle_similar(const FleetMonitor *monitor, const Truth *a, const Truth *b)
{
    uint32_t size = monitor->window * monitor->quantity_count;
    if (monitor->measure.kind >= MEASURE_COSINE)
        return similarity(monitor->measure.kind, a->vector, b->vector, size) >= monitor->threshold - 1e-9;
    return distance(monitor->measure, a->vector, b->vector, size) <= monitor->threshold * (1 + 1e-9);
}
