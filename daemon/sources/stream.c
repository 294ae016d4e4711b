#include "daemon/sources/stream.h"

#include <stdarg.h>
#include <string.h>

#include "common/config/scalar.h"

enum {
    MAX_EXCERPT = 120,
    LEAST_PATIENCE_MS = 2000,
};

static ScalarText stream_name(const Stream *stream)
{
    const SourceSettings *source = stream->source;
    if (source->kind == SOURCE_MQTT)
        return scalar_format_host_port(&source->mqtt.broker);
    ScalarText name = {"standard input"};
    if (source->kind == SOURCE_COMMAND)
        snprintf(name.text, sizeof name.text, "the command of %s", stream->feeds[0]->sensor);
    else if (source->kind != SOURCE_STDIN)
        snprintf(name.text, sizeof name.text, "%s", source->location);
    return name;
}

/* Does not cut a UTF-8 character in two. */
static int excerpt_size(const char *text, size_t size)
{
    if (size <= MAX_EXCERPT)
        return (int)size;
    int cut = MAX_EXCERPT;
    while (cut > 0 && (text[cut] & 0xc0) == 0x80)
        cut--;
    return cut;
}

void stream_reject(Stream *stream, const char *about, const char *problem, const char *text, size_t size)
{
    stream->rejected++;
    log_limited(stream->log, &stream->rejections, LEVEL_WARNING, "bad_reading",
                json_pack("{sI}", "rejected", (json_int_t)stream->rejected),
                "%s: %s%s%.*s (%llu rejected so far)", about ? about : stream_name(stream).text, problem,
                size ? ": " : "", excerpt_size(text, size), text, (unsigned long long)stream->rejected);
}

void stream_warn(Stream *stream, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    log_limited(stream->log, &stream->troubles, LEVEL_WARNING, "source_trouble", NULL, "%s: %s",
                stream_name(stream).text, cause);
}

int64_t stream_patience_ms(const Stream *stream)
{
    int64_t patience_ms = LEAST_PATIENCE_MS;
    for (uint32_t i = 0; i < stream->feed_count; i++)
        patience_ms = later(patience_ms, stream->feeds[i]->probe.settings->max_age_ms);
    return patience_ms;
}

static void put_stamped(Stream *stream, Feed *feed, double value, int64_t stamp_ms, int64_t now_ms)
{
    Probe *probe = &feed->probe;
    bool repeated = stamp_ms == feed->stamp_ms;
    int64_t time_ms = repeated ? probe->held_ms : earlier(stamp_ms, now_ms);
    /* A held reading from the future is from before the clock was set back. */
    if (time_ms < probe->held_ms && probe->held_ms <= now_ms)
        return;
    if (now_ms - time_ms > probe->settings->max_age_ms)
        stream_warn(stream,
                    "the reading of %s is %s old, beyond its max_age ('time_field: off' ignores its age)",
                    feed->sensor, scalar_format_duration((now_ms - time_ms) / 100 * 100).text);
    feed->stamp_ms = stamp_ms;
    probe_put(probe, time_ms, value);
}

static void put(Stream *stream, Feed *feed, const Pick *pick, const Arrival *arrival)
{
    if (arrival->retained && !(pick->has_time && pick->time_ms <= arrival->time_ms))
        return;
    if (pick->has_time)
        put_stamped(stream, feed, pick->value, pick->time_ms, arrival->time_ms);
    else if (arrival->written_ms && feed->source->selector.time_field)
        put_stamped(stream, feed, pick->value, arrival->written_ms, arrival->time_ms);
    else
        probe_put(&feed->probe, arrival->time_ms, pick->value);
}

/* Keys vary between messages, so this is no fault; but it is the only sign of a mistyped field. */
static void tell_of_field(Stream *stream, Feed *feed, const char *text, size_t size)
{
    if (feed->told_of_field || feed->probe.held.reason != REASON_NEVER_READ)
        return;
    feed->told_of_field = true;
    log_event(stream->log, LEVEL_INFO, "no_field", NULL,
              "%s: waiting for the field '%s', which is not in: %.*s", feed->sensor,
              feed->source->selector.field, excerpt_size(text, size), text);
}

void stream_take_message(Stream *stream, const Message *message, const char *text, size_t size,
                         const Arrival *arrival)
{
    uint32_t count;
    const uint32_t *positions = routes_find(stream->routes, arrival->topic, message, &count);
    const char *problem = message->problem                 ? message->problem
                          : !message->fields && count == 0 ? UNNAMED_NUMBER
                                                           : NULL;
    if (problem) {
        stream_reject(stream, arrival->topic, problem, text, size);
        return;
    }
    bool rejected = false;
    for (uint32_t i = 0; i < count; i++) {
        Feed *feed = stream->feeds[positions[i]];
        Pick pick = message_pick(message, &feed->source->selector);
        if (pick.kind == PICK_VALUE)
            put(stream, feed, &pick, arrival);
        else if (pick.kind == PICK_NO_FIELD)
            tell_of_field(stream, feed, text, size);
        else if (pick.kind == PICK_BAD && !rejected)
            stream_reject(stream, feed->sensor, pick.problem, text, size);
        rejected |= pick.kind == PICK_BAD;
    }
}

static void take_one(Stream *stream, const char *text, size_t size, const Arrival *arrival)
{
    if (size > 0 && text[0] == '#') /* a comment in Influx line protocol */
        return;
    Message message = message_parse(text, size);
    stream_take_message(stream, &message, text, size, arrival);
    message_free(&message);
}

void stream_take_text(Stream *stream, const char *text, size_t size, const Arrival *arrival)
{
    if (!routes_want_topic(stream->routes, arrival->topic))
        return;
    bool whole = size > MAX_MESSAGE || message_spans_lines(text, size);
    for (;;) {
        const char *newline = whole ? NULL : memchr(text, '\n', size);
        size_t length = newline ? (size_t)(newline - text) : size;
        take_one(stream, text, length, arrival);
        if (length + 1 >= size)
            return;
        text += length + 1;
        size -= length + 1;
    }
}
