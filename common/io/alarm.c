#include "common/io/alarm.h"

#include <sys/timerfd.h>
#include <unistd.h>

#include "common/base/epoch.h"
#include "common/base/memory.h"
#include "common/io/clock.h"
#include "common/io/handle.h"

#define LONGEST_WAIT_MS INT64_C(86400000)
#define SHORTEST_WAIT_NS INT64_C(50000)

struct Alarm {
    uv_poll_t poll;
    int descriptor;
    int64_t set_ms;
};

/* The timer stays readable until it is set again, which spares a read. */
static void on_ring(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    ((Alarm *)poll)->set_ms = INT64_MIN;
}

Alarm *alarm_new(uv_loop_t *loop)
{
    int descriptor = timerfd_create(CLOCK_BOOTTIME, TFD_NONBLOCK | TFD_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    Alarm *alarm = memory_new(1, sizeof *alarm);
    *alarm = (Alarm){.descriptor = descriptor, .set_ms = TIME_NEVER};
    uv_poll_init(loop, &alarm->poll, descriptor);
    uv_poll_start(&alarm->poll, UV_READABLE, on_ring);
    return alarm;
}

void alarm_free(Alarm *alarm)
{
    if (!alarm)
        return;
    int descriptor = alarm->descriptor;
    handle_discard(alarm);
    close(descriptor);
}

void alarm_set(Alarm *alarm, int64_t utc_ms)
{
    if (utc_ms == alarm->set_ms)
        return;
    alarm->set_ms = utc_ms;
    int64_t wait_ns = 0;
    if (utc_ms != TIME_NEVER) {
        int64_t now_ns = clock_utc_ns(), now_ms = now_ns / 1000000;
        int64_t until_ms = earlier(later(utc_ms, now_ms), now_ms + LONGEST_WAIT_MS);
        wait_ns = later(SHORTEST_WAIT_NS, until_ms * 1000000 - now_ns);
    }
    struct itimerspec wait = {.it_value = {wait_ns / 1000000000, wait_ns % 1000000000}};
    timerfd_settime(alarm->descriptor, 0, &wait, NULL);
}
