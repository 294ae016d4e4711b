#include "coordinator/desk/forms.h"

#include <stdlib.h>
#include <time.h>

#include "coordinator/incidents/sentence.h"

ScalarText time_describe(const Fleet *fleet, int64_t time_ms, int64_t now_ms)
{
    ScalarText out = {""};
    struct tm local;
    localtime_r(&(time_t){time_ms / SECOND_MS}, &local);
    size_t date =
        llabs(now_ms - time_ms) > 12 * HOUR_MS ? strftime(out.text, sizeof out.text, "%F ", &local) : 0;
    strftime(out.text + date, sizeof out.text - date, fleet->epoch_ms % MINUTE_MS ? "%T" : "%R", &local);
    return out;
}

json_t *time_json(int64_t time_ms)
{
    return time_ms > 0 && time_ms < EPOCH_NEVER ? json_integer(time_ms) : NULL;
}

json_t *epoch_time_json(const Fleet *fleet, Epoch epoch)
{
    return epoch > 0 && epoch < EPOCH_NEVER / fleet->epoch_ms ? json_integer(epoch * fleet->epoch_ms) : NULL;
}

int64_t field_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

double field_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

const char *field_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static const char *member_name(const Fleet *fleet, uint32_t monitor, uint32_t member)
{
    return member == FLEET_NONE ? NULL : fleet_member_sensor(fleet, monitor, member)->name;
}

json_t *subject_json(const Fleet *fleet, uint32_t subject)
{
    const FleetSubject *about = &fleet->subjects[subject];
    return json_pack("{ss ss ss? ss}", "monitor", fleet->monitors[about->monitor].name, "sensor",
                     member_name(fleet, about->monitor, about->member), "peer",
                     member_name(fleet, about->monitor, about->peer), "node",
                     fleet->nodes[subject_node(fleet, subject)].name);
}

static json_t *numbers_json(const double *numbers, uint32_t count)
{
    json_t *list = count ? json_array() : NULL;
    for (uint32_t i = 0; i < count; i++) {
        json_t *number = json_real(numbers[i]);
        json_array_append_new(list, number ? number : json_null());
    }
    return list;
}

json_t *evidence_json(const Fleet *fleet, uint32_t subject, const Evidence *evidence)
{
    const FleetMonitor *monitor = &fleet->monitors[fleet->subjects[subject].monitor];
    uint32_t values = evidence->has_values ? monitor->quantity_count : 0;
    uint32_t bounds = evidence->compared ? values : 0;
    return json_pack("{so? so? so? so? si si si sf}", "time_ms", epoch_time_json(fleet, evidence->epoch),
                     "values", numbers_json(evidence->values, values), "low",
                     numbers_json(evidence->low, bounds), "high", numbers_json(evidence->high, bounds),
                     "similar", evidence->similar, "compared", evidence->compared, "needed",
                     monitor->pairs ? 1 : monitor->members[fleet->subjects[subject].member].min_support,
                     "threshold", monitor->threshold);
}

Evidence evidence_from_json(const Fleet *fleet, uint32_t subject, const json_t *form)
{
    uint32_t count = fleet->monitors[fleet->subjects[subject].monitor].quantity_count;
    Evidence evidence = {
        .epoch = field_integer(form, "time_ms") / fleet->epoch_ms,
        .has_values = json_array_size(json_object_get(form, "values")) == count,
        .similar = (uint16_t)field_integer(form, "similar"),
        .compared = (uint16_t)field_integer(form, "compared"),
    };
    for (uint32_t i = 0; i < count; i++) {
        evidence.values[i] = json_number_value(json_array_get(json_object_get(form, "values"), i));
        evidence.low[i] = json_number_value(json_array_get(json_object_get(form, "low"), i));
        evidence.high[i] = json_number_value(json_array_get(json_object_get(form, "high"), i));
    }
    return evidence;
}

json_t *incident_json(const Fleet *fleet, const Incident *incident, int64_t now_ms)
{
    const FleetSubject *subject = &fleet->subjects[incident->subject];
    char *text = incident_describe(fleet, incident, time_describe(fleet, incident->since_ms, now_ms).text);
    json_t *form = json_pack("{sI ss ss ss}", "incident", incident->id, "kind",
                             incident_kind_name(incident->kind, subject->peer != FLEET_NONE), "standing",
                             standing_name(incident->standing), "text", text);
    free(text);
    json_object_update_new(form, subject_json(fleet, incident->subject));
    json_object_update_new(form, json_pack("{ss sI sI so? so? so}", "reason", reason_name(incident->reason),
                                           "since_ms", incident->since_ms, "raised_ms", incident->raised_ms,
                                           "until_ms", time_json(incident->until_ms), "closed_ms",
                                           time_json(incident->closed_ms), "evidence",
                                           evidence_json(fleet, incident->subject, &incident->evidence)));
    if (incident->kind == INCIDENT_DISPUTE)
        json_object_set_new(form, "peer", json_string(member_name(fleet, subject->monitor, incident->rival)));
    if (incident->kind == INCIDENT_UNREACHABLE)
        json_object_update_new(form, json_pack("{sn sn sn sn}", "monitor", "sensor", "peer", "evidence"));
    return form;
}

static uint32_t neighbor_by_name(const Fleet *fleet, const FleetSubject *subject, const char *name)
{
    const FleetMember *member = &fleet->monitors[subject->monitor].members[subject->member];
    for (uint32_t i = 0; i < member->neighbor_count; i++)
        if (strcmp(member_name(fleet, subject->monitor, member->neighbors[i]), name) == 0)
            return member->neighbors[i];
    return FLEET_NONE;
}

bool incident_from_json(const Fleet *fleet, const json_t *form, Incident *incident)
{
    incident->id = field_integer(form, "incident");
    incident->since_ms = field_integer(form, "since_ms");
    incident->raised_ms = field_integer(form, "raised_ms");
    incident->until_ms = field_integer(form, "until_ms");
    incident->closed_ms = field_integer(form, "closed_ms");
    incident->evidence = evidence_from_json(fleet, incident->subject, json_object_get(form, "evidence"));
    for (Standing standing = 0; standing < STANDING_COUNT; standing++)
        if (strcmp(standing_name(standing), field_text(form, "standing")) == 0)
            incident->standing = standing;
    for (Reason reason = 0; reason < REASON_COUNT; reason++)
        if (strcmp(reason_name(reason), field_text(form, "reason")) == 0)
            incident->reason = reason;
    incident->rival = FLEET_NONE;
    if (incident->kind == INCIDENT_DISPUTE)
        incident->rival =
            neighbor_by_name(fleet, &fleet->subjects[incident->subject], field_text(form, "peer"));
    return incident->kind != INCIDENT_DISPUTE || incident->rival != FLEET_NONE;
}
