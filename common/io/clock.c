#include "common/io/clock.h"

#include <time.h>

#include "common/base/epoch.h"

static int64_t read_ns(clockid_t id)
{
    struct timespec time;
    clock_gettime(id, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int64_t clock_utc_ns(void)
{
    return read_ns(CLOCK_REALTIME);
}

int64_t clock_utc_ms(void)
{
    return clock_utc_ns() / 1000000;
}

int64_t clock_elapsed_ms(void)
{
    return read_ns(CLOCK_BOOTTIME) / 1000000;
}

int64_t clock_advance(Clock *clock)
{
    /* The process can be suspended between two readings, so the offset is known only within bounds. */
    int64_t before_ms = clock_elapsed_ms(), utc_ms = clock_utc_ms();
    int64_t least_ms = utc_ms - clock_elapsed_ms(), most_ms = utc_ms - before_ms, step_ms = 0;
    if (clock->now_ms != 0 && least_ms - clock->most_offset_ms > CLOCK_STEP_MS)
        step_ms = least_ms - clock->most_offset_ms;
    else if (clock->now_ms != 0 && clock->least_offset_ms - most_ms > CLOCK_STEP_MS)
        step_ms = most_ms - clock->least_offset_ms;
    else if (clock->now_ms - utc_ms > CLOCK_STEP_MS)
        step_ms = utc_ms - clock->now_ms;
    *clock = (Clock){step_ms ? utc_ms : later(clock->now_ms, utc_ms), least_ms, most_ms};
    return step_ms;
}
