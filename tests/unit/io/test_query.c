#include <stdio.h>

#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/io/query.h"
#include "common/io/query_guard.h"
#include "common/wire/arena.h"
#include "tests/unit/suite.h"

#define TODAY_MS INT64_C(1800000000000)

enum {
    NODES = 300,
};

/* Every node has one sensor, with as many quantities as there can be. */
static Fleet *wide_fleet(void)
{
    Fleet *fleet = fleet_new();
    fleet->key_count = 2;
    fleet->keys[1][0] = 1;
    uint32_t first = fleet_add_monitor(fleet, "all");
    FleetMonitor *monitor = &fleet->monitors[first];
    monitor->quantity_count = MAX_QUANTITIES;
    for (uint32_t i = 0; i < NODES; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%u", i);
        uint32_t sensor = fleet_add_sensor(fleet, fleet_add_node(fleet, name), name), inputs[MAX_QUANTITIES];
        for (int q = 0; q < MAX_QUANTITIES; q++)
            inputs[q] = fleet_add_input(fleet, sensor, (char[]){(char)('a' + q), '\0'});
        monitor_add_member(monitor, sensor, inputs);
    }
    ck_assert(fleet_finish(fleet, &(Error){0}));
    return fleet;
}

START_TEST(a_long_description_arrives_whole_in_pages)
{
    Fleet *fleet = wide_fleet();
    Description told = {.clock_ms = TODAY_MS, .traffic.bytes[TRAFFIC_REPORT] = UINT64_MAX}, heard = {0};
    for (uint32_t i = 0; i < NODES; i++) {
        *APPEND(told.peers, told.peer_count) = (PeerView){i, PEER_WRONG_CLOCK, .clock_offset_ms = -TODAY_MS};
        *APPEND(told.subjects, told.subject_count) =
            (SubjectView){i, {STATE_DISAGREES}, {.has_values = true, .compared = 2, .high[7] = i + 0.1}};
    }
    told.picture = memory_format("{%5000s}", "");
    uint32_t first = 0;
    do {
        uint8_t payload[MAX_DATAGRAM], datagram[MAX_DATAGRAM];
        QueryFrame frame = {0, PARTY_OPERATOR, .key = 1, .recipient_boot = 7};
        size_t size =
            query_seal(&frame, fleet, payload, description_pack(&told, fleet, first, payload), datagram);
        size_t payload_size;
        ck_assert(!query_open(&(QueryFrame){0, PARTY_OPERATOR, .recipient_boot = 8}, fleet, datagram, size,
                              payload, &payload_size));
        ck_assert(!query_open(&(QueryFrame){1, PARTY_OPERATOR, .recipient_boot = 7}, fleet, datagram, size,
                              payload, &payload_size));
        ck_assert(query_open(&frame, fleet, datagram, size, payload, &payload_size));
        Arena arena;
        const Wire__Answer *answer = arena_unpack(&arena, &wire__answer__descriptor, payload, payload_size);
        description_take(&heard, fleet, answer);
        first = answer->next_item;
    } while (first != 0);

    ck_assert_uint_eq(heard.peer_count, NODES);
    ck_assert_uint_eq(heard.subject_count, NODES);
    ck_assert_str_eq(heard.picture, told.picture);
    ck_assert_mem_eq(&heard.traffic, &told.traffic, sizeof told.traffic);
    for (uint32_t i = 0; i < NODES; i++) {
        ck_assert(heard.peers[i].party == i && heard.peers[i].clock_offset_ms == -TODAY_MS);
        ck_assert(heard.subjects[i].subject == i && heard.subjects[i].evidence.high[7] == i + 0.1);
    }
    description_free(&told);
    description_free(&heard);
    fleet_free(fleet);
}
END_TEST

START_TEST(no_query_is_admitted_twice)
{
    struct {
        int64_t time_ms;
        bool any_clock, admitted;
    } queries[1000];
    Random random = {(uint64_t)_i};
    QueryGuard guard;
    int64_t now_ms = TODAY_MS;
    query_guard_init(&guard, now_ms);
    int admitted = 0;
    for (uint32_t count = 1; count <= COUNT_OF(queries); count++) {
        now_ms += random_chance(&random, 0.003) ? -20000 : (int64_t)random_below(&random, 1000);
        queries[count - 1].time_ms = now_ms + random_below(&random, 4000);
        queries[count - 1].any_clock = random_chance(&random, 0.3);
        queries[count - 1].admitted = false;
        for (int i = 0; i < 5; i++) {
            uint32_t at = i == 0 ? count - 1 : random_below(&random, count);
            if (!query_guard_admit(&guard, now_ms, at + 1, queries[at].time_ms, queries[at].any_clock))
                continue;
            ck_assert(!queries[at].admitted);
            queries[at].admitted = true;
            admitted++;
        }
    }
    ck_assert_int_gt(admitted, 900);
}
END_TEST

START_TEST(a_wrong_clock_can_be_asked_and_locks_nobody_out)
{
    QueryGuard guard;
    query_guard_init(&guard, 1000);
    ck_assert(!query_guard_admit(&guard, 2000, 1, TODAY_MS, false));
    for (uint64_t id = 2; id < 200; id++)
        ck_assert(query_guard_admit(&guard, 2000, id, 2 * TODAY_MS + (int64_t)id, true));
    ck_assert(query_guard_admit(&guard, TODAY_MS, 200, TODAY_MS, false));

    query_guard_init(&guard, TODAY_MS + 1);
    ck_assert(!query_guard_admit(&guard, TODAY_MS + 2, 200, TODAY_MS, false)); /* from before the restart */
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_long_description_arrives_whole_in_pages);
    tcase_add_loop_test(tests, no_query_is_admitted_twice, 0, 10);
    tcase_add_test(tests, a_wrong_clock_can_be_asked_and_locks_nobody_out);
}
