#include "coordinator/http/metrics.h"

#include <stdlib.h>

#include "common/wire/traffic.h"
#include "coordinator/desk/forms.h"

/* Label names and their values in turn. */
#define LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    FILE *out;
    const json_t *status;
    const char *name; /* of the family that is being written */
} Page;

static void family(Page *page, const char *name, const char *type, const char *help)
{
    page->name = name;
    fprintf(page->out, "# HELP oddout_%s %s\n# TYPE oddout_%s %s\n", name, help, name, type);
}

static void put_label(FILE *out, const char *name, const char *value)
{
    fprintf(out, "%s=\"", name);
    for (; *value; value++) {
        if (*value == '"' || *value == '\\' || *value == '\n')
            putc_unlocked('\\', out);
        putc_unlocked(*value == '\n' ? 'n' : *value, out);
    }
    putc_unlocked('"', out);
}

static void sample(const Page *page, const char *const *labels, double value)
{
    fprintf(page->out, "oddout_%s", page->name);
    for (size_t i = 0; labels && labels[i]; i += 2) {
        putc_unlocked(i ? ',' : '{', page->out);
        put_label(page->out, labels[i], labels[i + 1]);
    }
    fprintf(page->out, "%s %.15g\n", labels ? "}" : "", value);
}

static void single(Page *page, const char *name, const char *type, const char *help, double value)
{
    family(page, name, type, help);
    sample(page, NULL, value);
}

/* NULL after the last. */
static const json_t *item(const Page *page, const char *list, size_t position)
{
    return json_array_get(json_object_get(page->status, list), position);
}

static void put_sensor_states(Page *page)
{
    const json_t *sensor;
    family(page, "sensors", "gauge", "Sensors in each state.");
    for (State state = 0; state < STATE_COUNT; state++) {
        double count = 0;
        for (size_t i = 0; (sensor = item(page, "sensors", i)); i++)
            count += strcmp(field_text(sensor, "state"), state_name(state, false)) == 0;
        sample(page, LABELS("state", state_name(state, false)), count);
    }
    family(page, "sensor_state", "gauge", "1 for the state that a sensor is in.");
    for (size_t i = 0; (sensor = item(page, "sensors", i)); i++)
        sample(page,
               LABELS("sensor", field_text(sensor, "name"), "node", field_text(sensor, "node"), "state",
                      field_text(sensor, "state")),
               1);
    family(page, "sensor_confirmed_timestamp_seconds", "gauge",
           "The epoch up to which a sensor's state is confirmed.");
    for (size_t i = 0; (sensor = item(page, "sensors", i)); i++)
        if (field_integer(sensor, "confirmed_ms") != 0)
            sample(page, LABELS("sensor", field_text(sensor, "name")),
                   field_number(sensor, "confirmed_ms") / 1000);
}

static void put_pairs(Page *page)
{
    const json_t *pair;
    family(page, "pair_state", "gauge", "1 for the state that a pair is in.");
    for (size_t i = 0; (pair = item(page, "pairs", i)); i++)
        sample(page,
               LABELS("monitor", field_text(pair, "monitor"), "sensor", field_text(pair, "sensor"), "peer",
                      field_text(pair, "peer"), "state", field_text(pair, "state")),
               1);
}

static void put_incidents(Page *page)
{
    const json_t *incident;
    single(page, "open_incidents", "gauge", "Incidents that are open.",
           (double)json_array_size(json_object_get(page->status, "incidents")));
    family(page, "incident_start_timestamp_seconds", "gauge", "When an open incident began.");
    for (size_t i = 0; (incident = item(page, "incidents", i)); i++)
        sample(page,
               LABELS("kind", field_text(incident, "kind"), "monitor", field_text(incident, "monitor"),
                      "sensor", field_text(incident, "sensor"), "peer", field_text(incident, "peer"), "node",
                      field_text(incident, "node"), "muted",
                      field_integer(incident, "muted_until_ms") ? "true" : "false"),
               field_number(incident, "since_ms") / 1000);
}

static void put_nodes(Page *page)
{
    const json_t *node;
    family(page, "node_up", "gauge", "1 if a node is reachable, 0 if it is not. Absent while it is awaited.");
    for (size_t i = 0; (node = item(page, "nodes", i)); i++)
        if (strcmp(field_text(node, "reach"), "awaited") != 0)
            sample(page, LABELS("node", field_text(node, "name")),
                   strcmp(field_text(node, "reach"), "reachable") == 0);
    family(page, "node_clock_offset_seconds", "gauge", "A node's clock minus the coordinator's.");
    for (size_t i = 0; (node = item(page, "nodes", i)); i++)
        if (field_integer(node, "heard_ms") != 0)
            sample(page, LABELS("node", field_text(node, "name")),
                   field_number(node, "clock_offset_ms") / 1000);
    family(page, "node_problem", "gauge", "1 for each problem that a node has.");
    for (size_t i = 0; (node = item(page, "nodes", i)); i++)
        for (const char *const *flag = LABELS("one_way", "on_old_key", "settings_differ"); *flag; flag++)
            if (json_is_true(json_object_get(node, *flag)))
                sample(page, LABELS("node", field_text(node, "name"), "problem", *flag), 1);
}

static void put_traffic(Page *page)
{
    const json_t *traffic = json_object_get(page->status, "traffic");
    const char *const *ways = LABELS("sent", "everything", "central");
    family(page, "traffic_bytes_total", "counter",
           "IP bytes that the fleet sent, or would send another way.");
    for (const char *const *way = ways; *way; way++)
        sample(page, LABELS("way", *way), field_number(json_object_get(traffic, *way), "bytes"));
    family(page, "traffic_datagrams_total", "counter",
           "Datagrams that the fleet sent, or would send another way.");
    for (const char *const *way = ways; *way; way++)
        sample(page, LABELS("way", *way), field_number(json_object_get(traffic, *way), "datagrams"));
    const json_t *dropped = json_object_get(json_object_get(page->status, "own_traffic"), "dropped");
    family(page, "dropped_datagrams_total", "counter", "Datagrams that the coordinator dropped.");
    for (DropKind kind = 0; kind < DROP_KIND_COUNT; kind++)
        sample(page, LABELS("cause", drop_kind_name(kind)), field_number(dropped, drop_kind_name(kind)));
}

static void put_coordinator(Page *page)
{
    const json_t *alerts = json_object_get(page->status, "alerts");
    single(page, "store_writable", "gauge", "0 while the store cannot be written.",
           !*field_text(page->status, "store_error"));
    single(page, "longest_unnoticed_seconds", "gauge", "The longest that a dead node goes unnoticed.",
           field_number(page->status, "longest_unnoticed_ms") / 1000);
    single(page, "alerts_waiting", "gauge", "Alerts that the command has not yet taken.",
           field_number(alerts, "waiting"));
    single(page, "alerts_delivered_total", "counter", "Runs of the alert command that succeeded.",
           field_number(alerts, "delivered"));
    single(page, "alert_failures_total", "counter", "Runs of the alert command that failed.",
           field_number(alerts, "failures"));
}

char *metrics_render(const json_t *status)
{
    char *text = NULL;
    size_t size;
    Page page = {open_memstream(&text, &size), status};
    if (!page.out)
        abort();
    put_sensor_states(&page);
    put_pairs(&page);
    put_incidents(&page);
    put_nodes(&page);
    put_traffic(&page);
    put_coordinator(&page);
    fclose(page.out);
    return text;
}
