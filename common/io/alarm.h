/* Wakes the loop once, at a time in UTC. libuv's own timers count whole milliseconds of another clock, so
 * they can fire a little early, and then cost a second wake-up. */
#pragma once

#include <uv.h>

typedef struct Alarm Alarm;

/* NULL, with errno set, if the process is out of descriptors. */
Alarm *alarm_new(uv_loop_t *loop);
void alarm_free(Alarm *alarm);

/* Replaces the earlier time, and must follow each wake-up. TIME_NEVER turns it off. */
void alarm_set(Alarm *alarm, int64_t utc_ms);
