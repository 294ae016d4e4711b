/* A daemon's log: one line an event, for people or as JSON, written at once and never blocking.
 *
 *   2027-03-01 03:12:00.004 shelf3: warning: coordinator is silent
 *   {"time":"2027-03-01T03:12:00.004Z","time_ms":1803870720004,"source":"shelf3","level":"warning",
 *    "event":"silent","message":"coordinator is silent","party":"coordinator"}
 *
 * While the reader stalls, lines queue up to a cap. Later ones are dropped, and the next line that gets
 * through says how many. Use a log from one thread only. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    LEVEL_DETAIL, /* `info` in JSON, and left out for people */
    LEVEL_INFO,
    LEVEL_WARNING,
    LEVEL_ERROR,
} Level;

typedef struct Log Log;

/* `source` names the daemon in each line. */
Log *log_open(int descriptor, const char *source, bool json);
void log_close(Log *log);

/* `event` is a fixed word for scripts. `fields` is an object with more JSON keys, or NULL; the log takes it
 * over. Control characters in the message are escaped. A NULL log says nothing. */
void log_event(Log *log, Level level, const char *event, json_t *fields, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* For lines that outside input can provoke: a few at once, then one a minute. It starts zeroed. */
typedef struct {
    int64_t paid_ms;     /* each line moves this a minute ahead */
    uint64_t suppressed; /* since the last line that passed */
} RateLimit;

/* Like log_event. A line that passes says how many were left out before it. */
void log_limited(Log *log, RateLimit *limit, Level level, const char *event, json_t *fields,
                 const char *format, ...) __attribute__((format(printf, 6, 7)));
