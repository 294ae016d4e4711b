#include "daemon/sources/sources.h"

#include "common/base/memory.h"
#include "common/io/clock.h"
#include "daemon/sources/handover.h"
#include "daemon/sources/stream.h"

enum {
    LONGEST_LEAD_MS = 5000,
};

static const SourceType *const types[SOURCE_KIND_COUNT] = {
    [SOURCE_GENERATOR] = &generator_source, [SOURCE_TRACE] = &trace_source, [SOURCE_FILE] = &file_source,
    [SOURCE_COMMAND] = &command_source,     [SOURCE_STDIN] = &stdin_source, [SOURCE_CSV] = &csv_source,
    [SOURCE_MQTT] = &mqtt_source,
};

struct Sources {
    int64_t epoch_ms;
    Feed *feeds, **feeds_by_stream;
    Stream *streams;
    uint32_t feed_count, stream_count;
    uv_timer_t timer; /* runs only if a stream has something to prepare */
    bool prepares;
    int64_t lead_ms; /* by which that comes before the epoch */
};

static const SourceType *type_of(const Stream *stream)
{
    return types[stream->source->kind];
}

static void prepare(uv_timer_t *timer)
{
    Sources *sources = timer->data;
    for (uint32_t i = 0; i < sources->stream_count; i++)
        if (type_of(&sources->streams[i])->prepare)
            type_of(&sources->streams[i])->prepare(&sources->streams[i]);
}

static void prepare_before(Sources *sources, Epoch epoch)
{
    if (!sources->prepares)
        return;
    uv_update_time(sources->timer.loop);
    int64_t wait_ms = epoch * sources->epoch_ms - sources->lead_ms - clock_utc_ms();
    uv_timer_start(&sources->timer, prepare, (uint64_t)later(1, earlier(wait_ms, sources->epoch_ms)), 0);
}

static int compare_feeds(const void *a, const void *b)
{
    const Feed *one = *(Feed *const *)a, *other = *(Feed *const *)b;
    int order = source_compare_streams(one->source, other->source);
    return order != 0 ? order : (one > other) - (one < other);
}

static void make_feeds(Sources *sources, const Fleet *fleet, const FleetNode *node)
{
    sources->feed_count = node->input_count;
    sources->feeds = memory_new(node->input_count, sizeof *sources->feeds);
    sources->feeds_by_stream = memory_new(node->input_count, sizeof *sources->feeds_by_stream);
    for (uint32_t i = 0; i < node->input_count; i++) {
        const FleetInput *input = &fleet->inputs[node->inputs[i]];
        sources->feeds[i] =
            (Feed){fleet->sensors[input->sensor].name, input->quantity, input->settings.source,
                   probe_start(&input->settings), .stamp_ms = TIME_NEVER};
        sources->feeds_by_stream[i] = &sources->feeds[i];
        sources->lead_ms = earlier(sources->lead_ms, input->settings.max_age_ms / 2);
    }
    qsort(sources->feeds_by_stream, node->input_count, sizeof *sources->feeds_by_stream, compare_feeds);
}

static Routes *route(const Stream *stream)
{
    const SourceSettings **settings = memory_new(stream->feed_count, sizeof *settings);
    for (uint32_t i = 0; i < stream->feed_count; i++)
        settings[i] = stream->feeds[i]->source;
    Routes *routes = routes_new(settings, stream->feed_count);
    free(settings);
    return routes;
}

static bool open_streams(Sources *sources, Log *log, Error *error)
{
    /* Streams must not move once they are open. */
    sources->streams = memory_new(sources->feed_count, sizeof *sources->streams);
    for (uint32_t first = 0, end = 0; first < sources->feed_count; first = end) {
        Feed **feeds = sources->feeds_by_stream;
        while (end < sources->feed_count &&
               source_compare_streams(feeds[first]->source, feeds[end]->source) == 0)
            end++;
        Stream *stream = &sources->streams[sources->stream_count++];
        *stream = (Stream){sources->timer.loop,  log,           sources->epoch_ms,
                           feeds[first]->source, feeds + first, end - first};
        stream->routes = route(stream);
        if (type_of(stream)->open && !type_of(stream)->open(stream, error))
            return false;
        sources->prepares |= type_of(stream)->prepare != NULL;
    }
    return true;
}

static void free_sources(uv_handle_t *timer)
{
    free(timer->data);
}

static void close_streams(Sources *sources)
{
    for (uint32_t i = 0; i < sources->stream_count; i++) {
        if (type_of(&sources->streams[i])->close)
            type_of(&sources->streams[i])->close(&sources->streams[i]);
        routes_free(sources->streams[i].routes);
    }
    free(sources->streams);
    free(sources->feeds);
    free(sources->feeds_by_stream);
    uv_close((uv_handle_t *)&sources->timer, free_sources);
}

Sources *sources_open(uv_loop_t *loop, const Fleet *fleet, uint32_t node, Log *log, Error *error)
{
    Sources *sources = memory_new(1, sizeof *sources);
    sources->epoch_ms = fleet->epoch_ms;
    sources->lead_ms = earlier(fleet->epoch_ms / 2, LONGEST_LEAD_MS);
    uv_timer_init(loop, &sources->timer);
    sources->timer.data = sources;
    make_feeds(sources, fleet, &fleet->nodes[node]);
    if (!open_streams(sources, log, error)) {
        close_streams(sources);
        return NULL;
    }
    handover_restore(sources->feeds, sources->feed_count);
    prepare(&sources->timer);
    prepare_before(sources, clock_utc_ms() / fleet->epoch_ms + 1);
    return sources;
}

void sources_sample(Sources *sources, Epoch epoch, Reading *readings)
{
    for (uint32_t i = 0; i < sources->stream_count; i++)
        if (type_of(&sources->streams[i])->sample)
            type_of(&sources->streams[i])->sample(&sources->streams[i], epoch);
    for (uint32_t i = 0; i < sources->feed_count; i++)
        readings[i] = probe_read(&sources->feeds[i].probe, epoch * sources->epoch_ms);
    prepare_before(sources, epoch + 1);
}

bool sources_ended(const Sources *sources)
{
    for (uint32_t i = 0; i < sources->stream_count; i++)
        if (!sources->streams[i].ended)
            return false;
    return true;
}

uint64_t sources_rejected(const Sources *sources)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < sources->stream_count; i++)
        total += sources->streams[i].rejected;
    return total;
}

/* The rate limit may have hidden the last of them. */
static void log_totals(const Sources *sources)
{
    uint64_t total = sources_rejected(sources);
    if (total > 0)
        log_event(sources->streams[0].log, LEVEL_INFO, "source_totals",
                  json_pack("{sI}", "rejected", (json_int_t)total), "%llu readings were rejected",
                  (unsigned long long)total);
}

void sources_close(Sources *sources)
{
    if (!sources)
        return;
    log_totals(sources);
    handover_keep(sources->feeds, sources->feed_count);
    close_streams(sources);
}
