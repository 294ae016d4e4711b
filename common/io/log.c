#include "common/io/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>

#include "common/base/epoch.h"
#include "common/base/memory.h"
#include "common/io/clock.h"
#include "common/io/line_queue.h"
#include "common/io/printable.h"

enum {
    LIMIT_BURST = 5,
    LIMIT_INTERVAL_MS = 60000,
    MAX_MESSAGE = 2048,
};

struct Log {
    LineQueue *queue;
    char *source;
    bool json;
    uint64_t dropped; /* and not yet told */
};

typedef struct {
    Level level;
    const char *event;
    json_t *fields;
    uint64_t suppressed;
} Entry;

static const char *const level_names[] = {"info", "info", "warning", "error"};

static char *line_for_people(const Log *log, const Entry *entry, const char *message, int64_t now_ms)
{
    char date[32], suppressed[64] = "";
    strftime(date, sizeof date, "%F %T", localtime_r(&(time_t){now_ms / 1000}, &(struct tm){0}));
    if (entry->suppressed > 0)
        snprintf(suppressed, sizeof suppressed, " (%" PRIu64 " like it left out)", entry->suppressed);
    bool plain = entry->level == LEVEL_INFO;
    return memory_format("%s.%03d %s: %s%s%s%s", date, (int)(now_ms % 1000), log->source,
                         plain ? "" : level_names[entry->level], plain ? "" : ": ", message, suppressed);
}

static char *line_as_json(const Log *log, const Entry *entry, const char *message, int64_t now_ms)
{
    char date[32];
    strftime(date, sizeof date, "%FT%T", gmtime_r(&(time_t){now_ms / 1000}, &(struct tm){0}));
    json_t *line =
        json_pack("{so sI ss ss ss ss}", "time", json_sprintf("%s.%03dZ", date, (int)(now_ms % 1000)),
                  "time_ms", (json_int_t)now_ms, "source", log->source, "level", level_names[entry->level],
                  "event", entry->event, "message", message);
    if (entry->suppressed > 0)
        json_object_set_new(line, "suppressed", json_integer((json_int_t)entry->suppressed));
    json_object_update_missing(line, entry->fields);
    char *text = json_dumps(line, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(line);
    return text;
}

static bool push(Log *log, const Entry *entry, const char *message)
{
    char *line = (log->json ? line_as_json : line_for_people)(log, entry, message, clock_utc_ms());
    bool queued = line && line_queue_push(log->queue, line);
    free(line);
    return queued;
}

static void tell_drops(Log *log)
{
    if (log->dropped == 0)
        return;
    char message[96];
    snprintf(message, sizeof message, "%" PRIu64 " lines were dropped while the log's reader stalled",
             log->dropped);
    Entry entry = {LEVEL_WARNING, "log_dropped", json_pack("{sI}", "lines", (json_int_t)log->dropped)};
    if (push(log, &entry, message))
        log->dropped = 0;
    json_decref(entry.fields);
}

__attribute__((format(printf, 3, 0))) static void write_entry(Log *log, const Entry *entry,
                                                              const char *format, va_list arguments)
{
    char raw[MAX_MESSAGE];
    vsnprintf(raw, sizeof raw, format, arguments);
    char *message = printable_copy(raw);
    tell_drops(log);
    /* No line may overtake the notice of those that were dropped before it. */
    if (log->dropped > 0 || !push(log, entry, message))
        log->dropped++;
    json_decref(entry->fields);
    free(message);
}

Log *log_open(int descriptor, const char *source, bool json)
{
    Log *log = memory_new(1, sizeof *log);
    *log = (Log){.queue = line_queue_new(descriptor), .source = printable_copy(source), .json = json};
    return log;
}

void log_close(Log *log)
{
    if (!log)
        return;
    tell_drops(log);
    line_queue_free(log->queue);
    free(log->source);
    free(log);
}

void log_event(Log *log, Level level, const char *event, json_t *fields, const char *format, ...)
{
    if (!log || (level == LEVEL_DETAIL && !log->json)) {
        json_decref(fields);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    write_entry(log, &(Entry){level, event, fields}, format, arguments);
    va_end(arguments);
}

void log_limited(Log *log, RateLimit *limit, Level level, const char *event, json_t *fields,
                 const char *format, ...)
{
    int64_t now_ms = clock_elapsed_ms();
    if (!log || limit->paid_ms - now_ms > (int64_t)(LIMIT_BURST - 1) * LIMIT_INTERVAL_MS) {
        limit->suppressed++;
        json_decref(fields);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    write_entry(log, &(Entry){level, event, fields, limit->suppressed}, format, arguments);
    va_end(arguments);
    *limit = (RateLimit){.paid_ms = later(limit->paid_ms, now_ms) + LIMIT_INTERVAL_MS};
}
