#include "common/base/memory.h"
#include "common/base/random.h"
#include "daemon/monitor/announcement_wire.h"
#include "tests/unit/suite.h"

static Geometry geometry_for(MeasureKind kind, uint32_t window, uint32_t quantities)
{
    return geometry_of(
        &(FleetMonitor){.measure = {kind}, .threshold = 0.5, .window = window, .quantity_count = quantities});
}

static double any_value(Random *random, uint32_t style)
{
    double value = 100 * random_normal(random), power = pow(10, random_below(random, 12));
    if (style == 0)
        return round(100 * value) / 100 + 0.0;
    return style == 1 ? round(power * value) / power + 0.0
                      : ldexp(value, (int)random_below(random, 600) - 300);
}

START_TEST(every_bit_of_a_vector_survives)
{
    Random random = {(uint64_t)_i};
    Geometry geometry = geometry_for(MEASURE_L2, 1 + random_below(&random, 4), 1 + random_below(&random, 3));
    Track track;
    track_init(&track, &geometry);
    uint32_t style = (uint32_t)_i % 3;
    for (Epoch epoch = 0; epoch < 200; epoch++) {
        Announcement *sent = track_insert(&track, epoch);
        sent->has_vote = true;
        neighbor_set_put(&sent->watch, random_below(&random, MAX_NEIGHBORS), true);
        for (uint32_t i = 0; i < geometry.dimensions; i++)
            sent->vector[i] = any_value(&random, style);
        float *trend = announcement_trend(sent, &geometry);
        trend[random_below(&random, geometry.quantities * TREND_TERMS)] = (float)random_normal(&random);
        trend_round_for_wire(&geometry, trend);

        Wire__Announcement wire = WIRE__ANNOUNCEMENT__INIT;
        AnnouncementScratch scratch;
        DecodedAnnouncement received;
        announcement_encode(&geometry, sent, &wire, &scratch);
        ck_assert(style != 0 || wire.n_decimals > 0);
        ck_assert(announcement_decode(&geometry, &wire, &received));
        ck_assert_mem_eq(received.vector, sent->vector, geometry.dimensions * sizeof(double));
        ck_assert_mem_eq(received.trend, trend, sizeof(float) * geometry.quantities * TREND_TERMS);
        ck_assert(neighbor_set_equal(&received.watch, &sent->watch));
    }
    track_free(&track);
}
END_TEST

START_TEST(what_the_geometry_cannot_take_is_refused)
{
    Geometry geometry = geometry_for(MEASURE_COSINE, 2, 1);
    DecodedAnnouncement decoded;
    Wire__Announcement wire = WIRE__ANNOUNCEMENT__INIT;
    double bad[][2] = {{NAN, 1}, {1, INFINITY}, {1e300, 1}, {0, 0}}, good[] = {1, 2};
    wire.n_values = 2;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        wire.values = bad[i];
        ck_assert(!announcement_decode(&geometry, &wire, &decoded));
    }
    wire.values = good;
    ck_assert(announcement_decode(&geometry, &wire, &decoded));
    wire.trend = (ProtobufCBinaryData){2, (uint8_t[]){0x80, 0x7f}}; /* infinity */
    ck_assert(!announcement_decode(&geometry, &wire, &decoded));
    wire.trend.len = 0;
    wire.n_values = 1;
    ck_assert(!announcement_decode(&geometry, &wire, &decoded));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_bit_of_a_vector_survives, 0, 12);
    tcase_add_test(tests, what_the_geometry_cannot_take_is_refused);
}
