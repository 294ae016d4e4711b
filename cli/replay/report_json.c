#include "cli/replay/report.h"

#include <jansson.h>

#include "common/base/memory.h"
#include "common/config/monitor_rules.h"
#include "coordinator/incidents/sentence.h"

static json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

static json_t *json_reals(const double *values, uint32_t count)
{
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(values[i]));
    return list;
}

static json_t *json_time(const Player *player, int64_t time_ms)
{
    return player->recording->clock == CLOCK_DATES ? json_string(player_time_stamp(player, time_ms).text)
                                                   : json_null();
}

static json_t *json_epoch(const Player *player, int64_t time_ms)
{
    return json_integer(player_epoch_number(player, time_ms / player->fleet->epoch_ms));
}

static json_t *json_evidence(const Evidence *evidence, uint32_t quantities)
{
    uint32_t bounds = evidence->compared ? quantities : 0;
    if (!evidence->has_values)
        return json_null();
    return json_pack("{so,so,so,si,si}", "values", json_reals(evidence->values, quantities), "low",
                     json_reals(evidence->low, bounds), "high", json_reals(evidence->high, bounds), "similar",
                     evidence->similar, "compared", evidence->compared);
}

static json_t *json_incident(const Player *player, const Incident *incident)
{
    const Fleet *fleet = player->fleet;
    const FleetSubject *subject = &fleet->subjects[incident->subject];
    const FleetMonitor *monitor = &fleet->monitors[subject->monitor];
    uint32_t peer = incident->kind == INCIDENT_DISPUTE ? incident->rival : subject->peer;
    bool open = incident_open(incident);
    char *text = incident_describe(fleet, incident, player_time_text(player, incident->since_ms).text);
    json_t *object = json_pack(
        "{ss,ss?,ss,ss,ss,so,so,so,so,sb,so,ss}", "sensor",
        fleet_member_sensor(fleet, subject->monitor, subject->member)->name, "peer",
        peer == FLEET_NONE ? NULL : fleet_member_sensor(fleet, subject->monitor, peer)->name, "monitor",
        monitor->name, "kind", incident_kind_name(incident->kind, monitor->pairs), "reason",
        reason_name(incident->reason), "since_epoch", json_epoch(player, incident->since_ms), "until_epoch",
        open ? json_null() : json_epoch(player, incident->until_ms), "since",
        json_time(player, incident->since_ms), "until",
        open ? json_null() : json_time(player, incident->until_ms), "open", open, "evidence",
        json_evidence(&incident->evidence, monitor->quantity_count), "text", text);
    free(text);
    return object;
}

static void add_reading(json_t *object, const Plan *plan)
{
    const Recording *recording = plan->recording;
    json_t *names = json_array(), *skipped = json_object(), *notes = json_array();
    for (uint32_t i = 0; i < plan->fleet->sensor_count; i++)
        json_array_append_new(names, json_string(plan->fleet->sensors[i].name));
    for (SkipKind kind = 0; kind < SKIP_KIND_COUNT; kind++)
        json_object_set_new(skipped, skip_kind_name(kind), json_count(recording->skipped[kind].count));
    for (uint32_t i = 0; i < recording->note_count; i++)
        json_array_append_new(notes, json_string(recording->notes[i]));
    json_object_set_new(object, "names", names);
    json_object_set_new(object, "rows", json_count(recording->row_count));
    json_object_set_new(object, "skipped", skipped);
    json_object_set_new(object, "notes", notes);
}

/* Those of the first monitor. */
static void add_settings(json_t *object, const Plan *plan)
{
    const Fleet *fleet = plan->fleet;
    const FleetMonitor *monitor = fleet->monitors;
    json_object_update_new(
        object, json_pack("{so,sI,ss,sf,sb,si,ss}", "start",
                          json_time(&plan->player, plan->player.first_epoch * fleet->epoch_ms), "epoch_ms",
                          (json_int_t)fleet->epoch_ms, "measure", measure_format(monitor->measure).text,
                          "threshold", monitor->threshold, "threshold_suggested", plan->threshold_suggested,
                          "window", (int)monitor->window, "mode", mode_name(monitor->mode)));
}

static void add_traffic(json_t *object, const Result *result)
{
    const Traffic *traffic = &result->outcome.traffic;
    json_t *kinds = json_object(), *dropped = json_object();
    for (TrafficKind kind = 0; kind < TRAFFIC_KIND_COUNT; kind++)
        json_object_set_new(kinds, traffic_kind_name(kind),
                            json_pack("{so,so}", "datagrams", json_count(traffic->datagrams[kind]), "bytes",
                                      json_count(traffic->bytes[kind])));
    for (DropKind kind = 0; kind < DROP_KIND_COUNT; kind++)
        json_object_set_new(dropped, drop_kind_name(kind), json_count(traffic->dropped[kind]));
    json_object_set_new(object, "messages", json_count(traffic_messages(traffic)));
    json_object_set_new(object, "datagrams", json_count(traffic_datagrams(traffic)));
    json_object_set_new(object, "bytes", json_count(traffic_bytes(traffic)));
    json_object_set_new(object, "ip_bytes", json_count(result->ip_bytes));
    json_object_set_new(object, "send_everything", json_count(result->datagrams_to_send_all));
    json_object_set_new(object, "kinds", kinds);
    json_object_set_new(object, "dropped", dropped);
}

static void add_verdicts(json_t *object, const Result *result)
{
    const RunOutcome *outcome = &result->outcome;
    json_t *states = json_object(), *incidents = json_array();
    for (State state = 0; state < STATE_COUNT; state++)
        json_object_set_new(states, state_name(state, result->plan->fleet->monitors->pairs),
                            json_count(result->in_state[state]));
    for (size_t i = 0; i < result->incident_count; i++)
        json_array_append_new(incidents, json_incident(&result->plan->player, &result->incidents[i]));
    json_object_set_new(object, "changes", json_count(result->changes));
    json_object_set_new(object, "states", states);
    if (outcome->has_timeliness)
        json_object_update_new(object, json_pack("{sf,so,sf,sf}", "timely_share", result_timely_share(result),
                                                 "late_verdicts", json_count(outcome->late_verdicts),
                                                 "mean_repair_epochs", outcome->mean_repair_epochs,
                                                 "longest_repair_epochs", outcome->longest_repair_epochs));
    json_object_set_new(object, "incidents", incidents);
}

void report_json(FILE *out, const Result *result)
{
    const Plan *plan = result->plan;
    json_t *object = json_pack("{sI,si}", "epochs", (json_int_t)plan->player.epoch_count, "sensors",
                               (int)plan->fleet->sensor_count);
    add_traffic(object, result);
    add_settings(object, plan);
    add_reading(object, plan);
    add_verdicts(object, result);
    json_dumpf(object, out, JSON_REAL_PRECISION(15));
    fputc('\n', out);
    json_decref(object);
}
