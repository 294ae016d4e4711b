#include "coordinator/http/timelines.h"

#include "coordinator/desk/forms.h"
#include "coordinator/desk/outlook.h"

static json_t *runs_json(const Timeline *timeline, Span span, bool pair)
{
    json_t *runs = json_array();
    for (uint32_t i = timeline_find(timeline, span.first_ms); i < timeline->count; i++) {
        const Run *run = &timeline->runs[i];
        json_array_append_new(runs, json_pack("{so? ss ss sb}", "first_ms", time_json(run->first), "state",
                                              state_name(run->verdict.state, pair), "reason",
                                              reason_name(run->verdict.reason), "confirmed",
                                              run->verdict.certainty == CERTAINTY_CONFIRMED));
    }
    return runs;
}

static bool concerns(const Fleet *fleet, const FleetSubject *subject, uint32_t sensor)
{
    const FleetMember *members = fleet->monitors[subject->monitor].members;
    return members[subject->member].sensor == sensor ||
           (subject->peer != FLEET_NONE && members[subject->peer].sensor == sensor);
}

json_t *timelines_json(Desk *desk, const char *sensor, Span span, Error *error)
{
    const Fleet *fleet = desk->fleet;
    uint32_t wanted = sensor ? sensor_by_name(fleet, sensor) : FLEET_NONE;
    if (wanted == FLEET_NONE) {
        error_set(error, ERROR_INPUT, "'sensor' must name a sensor of the fleet");
        return NULL;
    }
    json_t *timelines = json_array();
    size_t run_count = 0;
    for (uint32_t subject = 0; subject < fleet->subject_count && run_count <= MAX_TIMELINE_RUNS; subject++) {
        if (!concerns(fleet, &fleet->subjects[subject], wanted))
            continue;
        Timeline timeline = store_timeline_ms(desk->store, subject, span.first_ms, span.last_ms);
        run_count += timeline.count;
        json_t *form = subject_json(fleet, subject);
        if (run_count <= MAX_TIMELINE_RUNS)
            json_object_set_new(form, "runs",
                                runs_json(&timeline, span, fleet->subjects[subject].peer != FLEET_NONE));
        json_array_append_new(timelines, form);
        timeline_free(&timeline);
    }
    if (run_count <= MAX_TIMELINE_RUNS)
        return database_checked(desk->database, json_pack("{so}", "timelines", timelines), error);
    json_decref(timelines);
    error_set(error, ERROR_INPUT, "there are more than %d runs; ask for a shorter time", MAX_TIMELINE_RUNS);
    return database_checked(desk->database, NULL, error);
}

static char cell_letter(const Timeline *timeline, int64_t first_ms, int64_t last_ms)
{
    State worst = STATE_COUNT;
    bool confirmed = true;
    for (uint32_t i = timeline_find(timeline, first_ms);
         i < timeline->count && timeline->runs[i].first <= last_ms; i++) {
        const Verdict *verdict = &timeline->runs[i].verdict;
        if (verdict->reason == REASON_NO_RECORD)
            continue;
        confirmed &= verdict->certainty == CERTAINTY_CONFIRMED;
        if (worst == STATE_COUNT || state_urgency(verdict->state) > state_urgency(worst))
            worst = verdict->state;
    }
    return (char)(worst == STATE_COUNT ? '-' : (confirmed ? 'A' : 'a') + (int)worst);
}

static json_t *strip_json(Desk *desk, uint32_t subject, Span span, int64_t cells)
{
    char letters[MAX_STRIP_CELLS];
    Timeline timeline = store_timeline_ms(desk->store, subject, span.first_ms, span.last_ms);
    int64_t length_ms = span.last_ms - span.first_ms + 1;
    for (int64_t cell = 0; cell < cells; cell++)
        letters[cell] = cell_letter(&timeline, span.first_ms + length_ms * cell / cells,
                                    span.first_ms + length_ms * (cell + 1) / cells);
    timeline_free(&timeline);
    return json_stringn(letters, (size_t)cells);
}

json_t *strips_json(Desk *desk, const char *subjects, Span span, int64_t cells, Error *error)
{
    json_t *strips = json_object();
    for (const char *at = subjects ? subjects : ""; *at;) {
        char *end, key[16];
        unsigned long subject = strtoul(at, &end, 10);
        if (end == at || subject >= desk->fleet->subject_count || json_object_size(strips) == MAX_STRIPS) {
            error_set(error, ERROR_INPUT, "'subjects' must list at most %d numbers from the layout",
                      MAX_STRIPS);
            json_decref(strips);
            return database_checked(desk->database, NULL, error);
        }
        snprintf(key, sizeof key, "%lu", subject);
        if (!json_object_get(strips, key))
            json_object_set_new(strips, key, strip_json(desk, (uint32_t)subject, span, cells));
        at = end + (*end == ',');
    }
    return database_checked(
        desk->database,
        json_pack("{sI sI so}", "first_ms", span.first_ms, "last_ms", span.last_ms, "strips", strips), error);
}
