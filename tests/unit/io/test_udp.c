#include <stdlib.h>

#include "common/base/limits.h"
#include "common/io/alarm.h"
#include "common/io/clock.h"
#include "common/io/udp.h"
#include "tests/unit/suite.h"

typedef struct {
    int count;
    size_t size;
    Origin origin;
} Arrivals;

static void note(void *context, const uint8_t *datagram, size_t size, const Origin *origin)
{
    (void)datagram;
    Arrivals *arrivals = context;
    *arrivals = (Arrivals){arrivals->count + 1, size, *origin};
}

static Origin parsed(const char *host, uint16_t port)
{
    Origin origin;
    ck_assert(origin_parse(&origin, &(HostPort){(char *)host, port}));
    return origin;
}

static void end_loop(uv_loop_t *loop)
{
    uv_run(loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(loop), 0);
}

START_TEST(an_address_has_one_form)
{
    Origin plain = parsed("localhost", 7400), mapped = parsed("::ffff:127.0.0.1", 7400),
           six = parsed("2001:DB8:0::1", 1);
    ck_assert(origin_equal(&plain, &mapped));
    ScalarText plain_text = origin_text(&mapped), six_text = origin_text(&six);
    ck_assert_str_eq(plain_text.text, "127.0.0.1:7400");
    ck_assert_str_eq(six_text.text, "[2001:db8::1]:1");
    ck_assert(origin_is_loopback(&plain) && !origin_is_loopback(&six));
    ck_assert(!origin_parse(&plain, &(HostPort){(char[]){"gw1"}}));
}
END_TEST

START_TEST(empty_and_oversized_datagrams_arrive_as_such)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    Arrivals arrivals = {0};
    Udp *sender, *listener, *second;
    Origin loopback = parsed("127.0.0.1", 0), anywhere = origin_wildcard(0), outside = parsed("192.0.2.1", 1);
    ck_assert_int_eq(udp_open(&sender, &loop, &loopback, note, NULL), 0);
    ck_assert_int_eq(udp_open(&listener, &loop, &anywhere, note, &arrivals), 0);
    ck_assert_int_eq(udp_open(&second, &loop, udp_local(sender), note, NULL), UV_EADDRINUSE);
    ck_assert(udp_reaches(listener, &outside) && !udp_reaches(sender, &outside));

    static const uint8_t zeros[5000];
    const size_t sizes[][2] = {{0, 0}, {MAX_DATAGRAM, MAX_DATAGRAM}, {sizeof zeros, MAX_DATAGRAM + 1}};
    Origin to = origin_with_port(&loopback, origin_port(udp_local(listener)));
    for (int i = 0; i < 3; i++) {
        ck_assert_int_eq(udp_send(sender, &to, zeros, sizes[i][0]), 0);
        while (arrivals.count == i)
            uv_run(&loop, UV_RUN_ONCE);
        ck_assert_uint_eq(arrivals.size, sizes[i][1]);
        ck_assert(origin_equal(&arrivals.origin, udp_local(sender)));
    }
    udp_close(sender);
    udp_close(listener);
    end_loop(&loop);
}
END_TEST

START_TEST(an_alarm_never_rings_early)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    Alarm *alarm = alarm_new(&loop);
    for (int i = 0; i < 50; i++) {
        int64_t due_ms = clock_utc_ms() + i % 4 - 1;
        alarm_set(alarm, due_ms);
        uv_run(&loop, UV_RUN_ONCE);
        ck_assert_int_ge(clock_utc_ms(), due_ms);
    }
    alarm_free(alarm);
    end_loop(&loop);
}
END_TEST

START_TEST(only_a_large_jump_is_a_step)
{
    const int64_t jumps_ms[] = {0, 1000, -1000, 1200000, -1200000};
    int64_t jump_ms = jumps_ms[_i];
    Clock clock = {0};
    ck_assert_int_eq(clock_advance(&clock), 0);
    /* As if UTC had been that much earlier at the last reading. */
    Clock before = {clock.now_ms - jump_ms, clock.least_offset_ms - jump_ms, clock.most_offset_ms - jump_ms};
    clock = before;
    int64_t step_ms = clock_advance(&clock);
    if (llabs(jump_ms) > CLOCK_STEP_MS)
        ck_assert_int_lt(llabs(step_ms - jump_ms), 1000);
    else
        ck_assert(step_ms == 0 && clock.now_ms >= before.now_ms);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_address_has_one_form);
    tcase_add_test(tests, empty_and_oversized_datagrams_arrive_as_such);
    tcase_add_test(tests, an_alarm_never_rings_early);
    tcase_add_loop_test(tests, only_a_large_jump_is_a_step, 0, 5);
}
