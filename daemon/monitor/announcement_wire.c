#include "daemon/monitor/announcement_wire.h"

#include <math.h>

#include "common/base/bytes.h"
#include "common/base/memory.h"

/* Sensors give a few decimal digits, which take 1 to 3 bytes where a double takes 8. These powers and whole
 * numbers below MAX_DIGITS are exact, so every processor gets the same quotient. */
static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
#define MAX_DIGITS ((int64_t)1 << 40)

static uint16_t upper_half(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x8000) >> 16);
}

static float from_upper_half(uint16_t half)
{
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void trend_round_for_wire(const Geometry *geometry, float *trend)
{
    for (uint32_t i = 0; i < geometry->quantities * TREND_TERMS; i++) {
        float rounded = from_upper_half(upper_half(trend[i]));
        trend[i] = isfinite(rounded) ? rounded + 0.0F : 0;
    }
}

static bool to_digits(double value, double power, int64_t *digits)
{
    double scaled = value * power;
    if (!(fabs(scaled) < (double)MAX_DIGITS))
        return false;
    *digits = (int64_t)(scaled + copysign(0.5, scaled));
    return (double)*digits / power == value;
}

static bool to_decimals(const Geometry *geometry, const double *vector, int64_t *decimals)
{
    size_t places = 0;
    int64_t *digits = decimals + 1;
    for (uint32_t i = 0; i < geometry->dimensions;) {
        if (to_digits(vector[i], powers[places], &digits[i]))
            i++;
        else if (++places == COUNT_OF(powers))
            return false;
        else
            i = 0;
    }
    decimals[0] = (int64_t)places;
    for (uint32_t i = geometry->dimensions; i-- > geometry->quantities;)
        digits[i] -= digits[i - geometry->quantities];
    return true;
}

void announcement_encode(const Geometry *geometry, Announcement *announcement, Wire__Announcement *wire,
                         AnnouncementScratch *scratch)
{
    wire->watch =
        (ProtobufCBinaryData){neighbor_set_wire_size(&announcement->watch), announcement->watch.bytes};
    if (!announcement->has_vote)
        return;
    if (to_decimals(geometry, announcement->vector, scratch->decimals)) {
        wire->decimals = scratch->decimals;
        wire->n_decimals = geometry->dimensions + 1;
    } else {
        wire->values = announcement->vector;
        wire->n_values = geometry->dimensions;
    }
    const float *trend = announcement_trend(announcement, geometry);
    wire->trend.data = scratch->trend;
    for (size_t i = 0; i < (size_t)geometry->quantities * TREND_TERMS; i++) {
        bytes_put(scratch->trend + 2 * i, 2, upper_half(trend[i]));
        if (trend[i] != 0)
            wire->trend.len = 2 * i + 2;
    }
}

static bool from_decimals(const Geometry *geometry, const int64_t *decimals, double *vector)
{
    if (decimals[0] < 0 || decimals[0] >= (int64_t)COUNT_OF(powers))
        return false;
    int64_t digits[MAX_QUANTITIES] = {0};
    for (uint32_t i = 0, q = 0; i < geometry->dimensions;
         i++, q = q + 1 == geometry->quantities ? 0 : q + 1) {
        int64_t step = decimals[i + 1];
        if (step < -2 * MAX_DIGITS || step > 2 * MAX_DIGITS)
            return false;
        digits[q] += step;
        vector[i] = (double)digits[q] / powers[decimals[0]];
    }
    return true;
}

static bool decode_vector(const Geometry *geometry, const Wire__Announcement *wire, double *vector)
{
    if (wire->n_values == 0 && wire->n_decimals == geometry->dimensions + 1)
        return from_decimals(geometry, wire->decimals, vector);
    if (wire->n_values != geometry->dimensions || wire->n_decimals > 0)
        return false;
    for (uint32_t i = 0; i < geometry->dimensions; i++) {
        vector[i] = wire->values[i];
        if (!(fabs(vector[i]) <= MAX_MAGNITUDE))
            return false;
    }
    return true;
}

bool announcement_decode(const Geometry *geometry, const Wire__Announcement *wire,
                         DecodedAnnouncement *decoded)
{
    size_t terms = (size_t)geometry->quantities * TREND_TERMS;
    if (!neighbor_set_read(&decoded->watch, wire->watch.data, wire->watch.len) || wire->trend.len % 2 ||
        wire->trend.len > 2 * terms)
        return false;
    for (size_t i = 0; i < terms; i++) {
        decoded->trend[i] =
            2 * i < wire->trend.len ? from_upper_half((uint16_t)bytes_get(wire->trend.data + 2 * i, 2)) : 0;
        if (!isfinite(decoded->trend[i]))
            return false;
    }
    decoded->has_vote = wire->n_values > 0 || wire->n_decimals > 0;
    return !decoded->has_vote ||
           (decode_vector(geometry, wire, decoded->vector) && geometry_defined(geometry, decoded->vector));
}
