/* The loop's side of an MQTT connection. */
#include "daemon/sources/stream.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "daemon/sources/inlet.h"
#include "daemon/sources/subscriber.h"
#include "daemon/sources/worker.h"

enum {
    PARTING_MS = 500, /* OpenSSL cleans up at exit, and must not be in use then */
};

typedef struct {
    Worker *worker;
    Inlet *inlet;
    RateLimit connections;
} Mqtt;

static void take_news(void *context, const char *bytes, size_t size)
{
    Stream *stream = context;
    News news;
    const char *topic = bytes + sizeof news;
    const char *topic_end = size > sizeof news ? memchr(topic, '\0', size - sizeof news) : NULL;
    if (!topic_end)
        return;
    memcpy(&news, bytes, sizeof news);
    const char *text = topic_end + 1;
    size_t text_size = size - (size_t)(text - bytes);
    if (size == INLET_BYTES) /* it was cut */
        stream_reject(stream, NULL, "longer than 64 KiB", topic, strlen(topic));
    else if (news.kind == NEWS_MESSAGE)
        stream_take_text(stream, text, text_size, &(Arrival){news.time_ms, topic, news.retained});
    else if (news.kind == NEWS_TROUBLE)
        stream_warn(stream, "%.*s%s", (int)text_size, text, topic);
    else
        log_limited(stream->log, &((Mqtt *)stream->state)->connections, LEVEL_INFO, "subscribed", NULL,
                    "subscribed at %s", scalar_format_host_port(&stream->source->mqtt.broker).text);
}

static bool mqtt_open(Stream *stream, Error *error)
{
    Mqtt *mqtt = stream->state = memory_new(1, sizeof *mqtt);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_set(error, ERROR_SYSTEM, "cannot open an MQTT source: %s", strerror(errno));
    mqtt->inlet = inlet_open(stream->loop, ends[0], take_news, stream);
    Subscriber *subscriber = subscriber_new(stream, ends[1], error);
    mqtt->worker = subscriber ? worker_new(subscriber_run, subscriber_free, subscriber, error) : NULL;
    if (mqtt->worker)
        worker_start(mqtt->worker);
    return mqtt->worker != NULL;
}

static void mqtt_close(Stream *stream)
{
    Mqtt *mqtt = stream->state;
    inlet_close(mqtt->inlet);
    worker_free(mqtt->worker, PARTING_MS);
    free(mqtt);
}

const SourceType mqtt_source = {mqtt_open, NULL, NULL, mqtt_close};
