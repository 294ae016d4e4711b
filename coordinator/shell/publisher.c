#include "coordinator/shell/publisher.h"

#include "common/base/memory.h"
#include "common/io/handle.h"
#include "coordinator/alerts/broker.h"
#include "coordinator/desk/outlook.h"

enum {
    PERIOD_MS = 250,
    MAX_WAITING_ALERTS = 1000,
};

struct Publisher {
    uv_timer_t timer;
    const Desk *desk;
    Broker *broker;
    Judgment *published; /* for each sensor; without a reason until it is */
    json_t *alerts;
};

/* Wildcards cannot stand in a topic, so they are written as in a URL. */
static char *sensor_topic(const char *name)
{
    char *topic = memory_new(sizeof "sensor/" + 3 * strlen(name), 1);
    char *end = stpcpy(topic, "sensor/");
    for (; *name; name++)
        end += sprintf(end, strchr("+#%", *name) ? "%%%02X" : "%c", *name);
    return topic;
}

static bool publish_json(Publisher *publisher, const char *topic, const json_t *form, bool retain)
{
    char *payload = json_dumps(form, JSON_COMPACT | JSON_REAL_PRECISION(15));
    bool sent = broker_publish(publisher->broker, topic, payload, retain);
    free(payload);
    return sent;
}

static bool publish_sensor(Publisher *publisher, const Outlook *outlook, uint32_t sensor)
{
    Judgment judgment = outlook_judgment(outlook, sensor), *published = &publisher->published[sensor];
    if (published->reason && published->state == judgment.state &&
        strcmp(published->reason, judgment.reason) == 0)
        return true;
    char *topic = sensor_topic(publisher->desk->fleet->sensors[sensor].name);
    json_t *form = outlook_sensor_json(outlook, publisher->desk, sensor);
    bool sent = publish_json(publisher, topic, form, true);
    if (sent)
        *published = judgment;
    json_decref(form);
    free(topic);
    return sent;
}

static void on_period(uv_timer_t *timer)
{
    Publisher *publisher = timer->data;
    uint32_t sensor_count = publisher->desk->fleet->sensor_count;
    if (broker_service(publisher->broker))
        memset(publisher->published, 0, sensor_count * sizeof *publisher->published);
    while (json_array_size(publisher->alerts) > 0 &&
           publish_json(publisher, "alert", json_array_get(publisher->alerts, 0), false))
        json_array_remove(publisher->alerts, 0);
    Outlook outlook = outlook_take(publisher->desk);
    for (uint32_t sensor = 0; sensor < sensor_count && publish_sensor(publisher, &outlook, sensor);)
        sensor++;
    outlook_free(&outlook);
}

Publisher *publisher_new(uv_loop_t *loop, const Desk *desk, Error *error)
{
    Broker *broker = broker_new(loop, &desk->fleet->coordinator.mqtt, desk->log, error);
    if (!broker)
        return NULL;
    Publisher *publisher = memory_new(1, sizeof *publisher);
    *publisher = (Publisher){
        .desk = desk,
        .broker = broker,
        .published = memory_new(desk->fleet->sensor_count, sizeof(Judgment)),
        .alerts = json_array(),
    };
    uv_timer_init(loop, &publisher->timer);
    publisher->timer.data = publisher;
    uv_timer_start(&publisher->timer, on_period, 1, PERIOD_MS);
    return publisher;
}

void publisher_free(Publisher *publisher)
{
    if (!publisher)
        return;
    broker_free(publisher->broker);
    free(publisher->published);
    json_decref(publisher->alerts);
    handle_discard(publisher);
}

void publisher_alerts(Publisher *publisher, const json_t *alerts)
{
    if (!publisher)
        return;
    json_array_extend(publisher->alerts, (json_t *)alerts);
    while (json_array_size(publisher->alerts) > MAX_WAITING_ALERTS)
        json_array_remove(publisher->alerts, 0);
}
