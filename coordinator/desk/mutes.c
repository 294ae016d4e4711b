#include "coordinator/desk/mutes.h"

#include "common/base/memory.h"
#include "coordinator/desk/forms.h"

/* NULL if the fleet has no such name. */
static int64_t *end_of(const Mutes *mutes, const char *name)
{
    uint32_t sensor = sensor_by_name(mutes->fleet, name);
    if (sensor != FLEET_NONE)
        return &mutes->sensors_ms[sensor];
    uint32_t node = fleet_node_by_name(mutes->fleet, name);
    return node == FLEET_NONE ? NULL : &mutes->nodes_ms[node];
}

static void read_list(Mutes *mutes)
{
    json_decref(mutes->list);
    mutes->list = database_documents(
        mutes->database, "SELECT json_object('name', name, 'until_ms', until_ms) FROM mutes ORDER BY name",
        NULL);
}

void mutes_load(Mutes *mutes, const Fleet *fleet, Database *database)
{
    *mutes = (Mutes){fleet, database, memory_new(fleet->sensor_count, sizeof(int64_t)),
                     memory_new(fleet->node_count, sizeof(int64_t))};
    read_list(mutes);
    for (size_t i = 0; i < json_array_size(mutes->list); i++) {
        const json_t *mute = json_array_get(mutes->list, i);
        int64_t *end_ms = end_of(mutes, field_text(mute, "name"));
        if (end_ms)
            *end_ms = field_integer(mute, "until_ms");
    }
}

void mutes_free(Mutes *mutes)
{
    free(mutes->sensors_ms);
    free(mutes->nodes_ms);
    json_decref(mutes->list);
    *mutes = (Mutes){0};
}

bool mutes_set(Mutes *mutes, const char *name, int64_t until_ms, Error *error)
{
    int64_t *end_ms = end_of(mutes, name);
    if (!end_ms)
        return error_set(error, ERROR_INPUT, "the fleet has no sensor or node '%.200s'", name);
    database_run(mutes->database, "INSERT OR REPLACE INTO mutes VALUES (?, ?)",
                 json_pack("[sI]", name, until_ms));
    if (!database_check(mutes->database, error))
        return false;
    *end_ms = until_ms;
    read_list(mutes);
    return database_check(mutes->database, error);
}

int64_t mutes_sensor_until_ms(const Mutes *mutes, uint32_t sensor)
{
    return later(mutes->sensors_ms[sensor], mutes->nodes_ms[mutes->fleet->sensors[sensor].node]);
}

/* A node's death matters for as long as one of its sensors does. */
static int64_t node_until_ms(const Mutes *mutes, uint32_t node)
{
    const FleetNode *host = &mutes->fleet->nodes[node];
    int64_t until_ms = TIME_NEVER;
    for (uint32_t i = 0; i < host->input_count; i++)
        until_ms =
            earlier(until_ms, mutes_sensor_until_ms(mutes, mutes->fleet->inputs[host->inputs[i]].sensor));
    return until_ms;
}

int64_t mutes_incident_until_ms(const Mutes *mutes, const Incident *incident)
{
    if (incident->kind == INCIDENT_UNREACHABLE)
        return node_until_ms(mutes, subject_node(mutes->fleet, incident->subject));
    const FleetSubject *subject = &mutes->fleet->subjects[incident->subject];
    const FleetMember *members = mutes->fleet->monitors[subject->monitor].members;
    uint32_t other = incident->kind == INCIDENT_DISPUTE ? incident->rival : subject->peer;
    return later(mutes_sensor_until_ms(mutes, members[subject->member].sensor),
                 other == FLEET_NONE ? 0 : mutes_sensor_until_ms(mutes, members[other].sensor));
}

json_t *mutes_json(const Mutes *mutes, int64_t now_ms)
{
    json_t *current = json_array();
    for (size_t i = 0; i < json_array_size(mutes->list); i++)
        if (field_integer(json_array_get(mutes->list, i), "until_ms") > now_ms)
            json_array_append(current, json_array_get(mutes->list, i));
    return current;
}
