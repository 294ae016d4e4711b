#include "cli/operate/status_text.h"

#include "cli/operate/columns.h"
#include "common/base/memory.h"
#include "common/fleet/timing.h"
#include "coordinator/desk/forms.h"

enum {
    SHORT_LIST = 20, /* in a longer one, what needs attention comes first */
};

typedef struct {
    const Fleet *fleet;
    const json_t *status; /* NULL in a node's own view */
    int64_t now_ms;
    FILE *out;
} View;

static ScalarText clock_text(const View *view, const json_t *object, const char *key)
{
    int64_t time_ms = field_integer(object, key);
    return time_ms ? time_describe(view->fleet, time_ms, view->now_ms) : (ScalarText){"-"};
}

static ScalarText age_text(const View *view, const json_t *object, const char *key)
{
    int64_t time_ms = field_integer(object, key);
    return time_ms ? span_text(view->now_ms - time_ms) : (ScalarText){"-"};
}

static void print_warnings(const View *view)
{
    const json_t *alerts = json_object_get(view->status, "alerts"),
                 *mutes = json_object_get(view->status, "mutes");
    if (*field_text(view->status, "store_error"))
        print_line(view->out, "WARNING: the store cannot be written, so all below may be out of date: %s",
                   field_text(view->status, "store_error"));
    if (*field_text(alerts, "last_error"))
        print_line(view->out, "WARNING: the alert command fails (%s waiting): %s",
                   count_text(field_integer(alerts, "waiting")).text, field_text(alerts, "last_error"));
    for (size_t i = 0; i < json_array_size(mutes); i++)
        print_line(view->out, "%s is muted until %s", field_text(json_array_get(mutes, i), "name"),
                   clock_text(view, json_array_get(mutes, i), "until_ms").text);
}

static void print_incidents(const View *view)
{
    const json_t *incidents = json_object_get(view->status, "incidents");
    size_t count = json_array_size(incidents);
    fprintf(view->out, "%s open incident%s\n", count ? count_text((int64_t)count).text : "No",
            count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++) {
        const json_t *incident = json_array_get(incidents, i);
        print_line(view->out, "  #%s %s [%s%s]", count_text(field_integer(incident, "incident")).text,
                   field_text(incident, "text"), field_text(incident, "standing"),
                   field_integer(incident, "muted_until_ms") ? ", muted" : "");
    }
}

typedef void (*RowMaker)(const View *view, Columns *table, const json_t *item);

/* An item is calm if its `key` is the word `calm` and it has no problems. */
static void print_list(const View *view, Columns *table, const json_t *list, const char *key,
                       const char *calm, RowMaker add)
{
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *item = json_array_get(list, i);
            bool is_calm = strcmp(field_text(item, key), calm) == 0 &&
                           !json_array_size(json_object_get(item, "problems"));
            if ((is_calm && json_array_size(list) > SHORT_LIST) == pass)
                add(view, table, item);
        }
    fputc('\n', view->out);
    columns_print(table, view->out);
}

static void add_verdict(const View *view, Columns *table, const json_t *sensor, const json_t *verdict)
{
    char support[64] = "-";
    if (json_is_integer(json_object_get(verdict, "support")))
        snprintf(support, sizeof support, "%d%s of %d needed", (int)field_integer(verdict, "support"),
                 strcmp(field_text(verdict, "state"), "agrees") == 0 ? "+" : "",
                 (int)field_integer(verdict, "needed"));
    const char *value = field_text(verdict, "value_text");
    COLUMNS_ROW(table, field_text(sensor, "name"),
                view->fleet->monitor_count > 1 ? field_text(verdict, "monitor") : NULL, *value ? value : "-",
                age_text(view, verdict, "value_ms").text, field_text(verdict, "state"), support,
                clock_text(view, verdict, "confirmed_ms").text, field_text(verdict, "reason"));
}

static void add_sensor(const View *view, Columns *table, const json_t *sensor)
{
    const json_t *monitors = json_object_get(sensor, "monitors");
    if (!monitors)
        add_verdict(view, table, sensor, sensor);
    for (size_t i = 0; i < json_array_size(monitors); i++)
        add_verdict(view, table, sensor, json_array_get(monitors, i));
}

static void add_pair(const View *view, Columns *table, const json_t *pair)
{
    COLUMNS_ROW(table, field_text(pair, "sensor"), field_text(pair, "peer"),
                view->fleet->monitor_count > 1 ? field_text(pair, "monitor") : NULL,
                field_text(pair, "state"), field_text(pair, "reason"));
}

static void add_node(const View *view, Columns *table, const json_t *node)
{
    char clock[32] = "-", problems[512] = "";
    if (strcmp(field_text(node, "reach"), "awaited") != 0 && !json_is_null(json_object_get(node, "heard_ms")))
        snprintf(clock, sizeof clock, "%+.2fs", field_number(node, "clock_offset_ms") / 1000);
    const json_t *list = json_object_get(node, "problems");
    for (size_t i = 0; i < json_array_size(list); i++)
        snprintf(problems + strlen(problems), sizeof problems - strlen(problems), "%s%s", i ? "; " : "",
                 json_string_value(json_array_get(list, i)));
    const char *address = field_text(node, "address");
    COLUMNS_ROW(table, field_text(node, "name"), field_text(node, "reach"), clock,
                view->status ? age_text(view, node, "heard_ms").text : NULL,
                !view->status ? NULL
                : *address    ? address
                              : "-",
                problems);
}

static void print_tables(const View *view)
{
    const char *monitor = view->fleet->monitor_count > 1 ? "MONITOR" : NULL;
    Columns table = {0};
    COLUMNS_ROW(&table, "SENSOR", monitor, "VALUE", "AGE", "STATE", "SUPPORT", "CONFIRMED");
    print_list(view, &table, json_object_get(view->status, "sensors"), "state", "agrees", add_sensor);
    if (json_array_size(json_object_get(view->status, "pairs")) > 0) {
        COLUMNS_ROW(&table, "SENSOR", "PEER", monitor, "STATE");
        print_list(view, &table, json_object_get(view->status, "pairs"), "state", "similar", add_pair);
    }
    COLUMNS_ROW(&table, "NODE", "REACH", "CLOCK", "HEARD", "ADDRESS");
    print_list(view, &table, json_object_get(view->status, "nodes"), "reach", "reachable", add_node);
}

static void print_traffic(const View *view)
{
    static const char *const ways[][2] = {
        {"sent", "this fleet"},
        {"everything", "every reading to every neighbor"},
        {"central", "every reading to one server"},
    };
    Columns table = {0};
    COLUMNS_ROW(&table, "TRAFFIC", "DATAGRAMS", "SO FAR", "A MONTH");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const json_t *way = json_object_get(json_object_get(view->status, "traffic"), ways[i][0]);
        COLUMNS_ROW(&table, ways[i][1], count_text(field_integer(way, "datagrams")).text,
                    bytes_text(field_number(way, "bytes")).text,
                    bytes_text(field_number(way, "bytes_a_month")).text);
    }
    fputc('\n', view->out);
    columns_print(&table, view->out);
    const json_t *sent = json_object_get(json_object_get(view->status, "traffic"), "sent");
    if (json_is_true(json_object_get(sent, "starting")))
        fprintf(view->out, "This fleet's month is overstated for the first %s or so: a start costs extra.\n",
                span_text(2 * timing_of(view->fleet).heartbeat_epochs * view->fleet->epoch_ms).text);
}

static void print_survey(const View *view)
{
    const json_t *survey = json_object_get(view->status, "gossip"),
                 *findings = json_object_get(survey, "findings");
    if (!json_is_object(survey))
        return;
    fputc('\n', view->out);
    print_line(view->out, "At %s, %s", clock_text(view, survey, "sampled_ms").text,
               field_text(survey, "text"));
    for (size_t i = 0; i < json_array_size(findings); i++)
        print_line(view->out, "  %s", field_text(json_array_get(findings, i), "text"));
}

void status_print(const Fleet *fleet, const json_t *status, FILE *out)
{
    View view = {fleet, status, field_integer(status, "time_ms"), out};
    print_warnings(&view);
    print_incidents(&view);
    print_tables(&view);
    print_survey(&view);
    print_traffic(&view);
    fprintf(out, "\nA dead node goes unnoticed for at most %s.\n",
            span_text(field_integer(status, "longest_unnoticed_ms")).text);
}

static void print_verdicts(const json_t *verdicts, bool pairs, FILE *out)
{
    if (json_array_size(verdicts) == 0)
        return;
    Columns table = {0};
    COLUMNS_ROW(&table, "SENSOR", pairs ? "PEER" : NULL, "MONITOR", "STATE", "EVIDENCE");
    for (size_t i = 0; i < json_array_size(verdicts); i++) {
        const json_t *verdict = json_array_get(verdicts, i);
        COLUMNS_ROW(&table, field_text(verdict, "name"), pairs ? field_text(verdict, "peer") : NULL,
                    field_text(verdict, "monitor"), field_text(verdict, "state"),
                    field_text(verdict, *field_text(verdict, "reason") ? "reason" : "text"));
    }
    fputc('\n', out);
    columns_print(&table, out);
}

void status_print_node(const json_t *view, FILE *out)
{
    const json_t *traffic = json_object_get(view, "traffic");
    print_line(out, "Node %s has run for %s and sent %s datagrams. Its verdicts are provisional.",
               field_text(view, "node"), span_text(field_integer(view, "uptime_ms")).text,
               count_text(field_integer(traffic, "datagrams")).text);
    print_verdicts(json_object_get(view, "sensors"), false, out);
    print_verdicts(json_object_get(view, "pairs"), true, out);
    Columns table = {0};
    COLUMNS_ROW(&table, "PEER", "REACH", "CLOCK");
    print_list(&(View){.out = out}, &table, json_object_get(view, "peers"), "reach", "reachable", add_node);
}
