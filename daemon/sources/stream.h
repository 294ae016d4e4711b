/* One file, process or connection, and the inputs that it feeds. To add a kind of source, write a
 * SourceType and give it a row in sources.c and in the loader's source_section.c. */
#pragma once

#include <uv.h>

#include "common/base/error.h"
#include "common/io/log.h"
#include "daemon/sources/message.h"
#include "daemon/sources/probe.h"
#include "daemon/sources/routes.h"

typedef struct {
    const char *sensor, *quantity;
    const SourceSettings *source;
    Probe probe;
    int64_t stamp_ms; /* the time that the last message gave for itself */
    bool told_of_field;
} Feed;

typedef struct {
    uv_loop_t *loop;
    Log *log;
    int64_t epoch_ms;
    const SourceSettings *source; /* of its first feed */
    Feed **feeds;
    uint32_t feed_count;
    Routes *routes;
    RateLimit rejections, troubles;
    uint64_t rejected;
    bool ended;
    void *state; /* the type's */
} Stream;

/* Any may be NULL. Handles that close later must not touch the stream after `close`. */
typedef struct {
    bool (*open)(Stream *stream, Error *error);
    void (*prepare)(Stream *stream); /* shortly before an epoch: start what takes time */
    void (*sample)(Stream *stream, Epoch epoch);
    void (*close)(Stream *stream); /* also after a failed `open` */
} SourceType;

extern const SourceType generator_source, trace_source, file_source, command_source, stdin_source, csv_source,
    mqtt_source;

typedef struct {
    int64_t time_ms;
    const char *topic;  /* if set, only the feeds with this topic get the message */
    bool retained;      /* it may be of any age, so it counts only if it gives its time */
    int64_t written_ms; /* the time of a message that gives none; 0 for that of its arrival */
} Arrival;

/* One message, or one a line. What is unreadable is counted and logged. */
void stream_take_text(Stream *stream, const char *text, size_t size, const Arrival *arrival);
/* The text is for the log. */
void stream_take_message(Stream *stream, const Message *message, const char *text, size_t size,
                         const Arrival *arrival);

/* Counts and logs. `about` may be NULL for the stream as a whole. */
void stream_reject(Stream *stream, const char *about, const char *problem, const char *text, size_t size);
/* Logs a fault of the file, process or connection itself. */
void stream_warn(Stream *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* How long to wait for something that hangs: the longest maximum age, and at least two seconds. */
int64_t stream_patience_ms(const Stream *stream);
