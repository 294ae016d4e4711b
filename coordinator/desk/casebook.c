#include "coordinator/desk/casebook.h"

#include <inttypes.h>

#include "common/base/memory.h"
#include "common/fleet/timing.h"
#include "coordinator/desk/forms.h"

static const char *const endings[STANDING_COUNT] = {
    [STANDING_UNCONFIRMED] = "the latest readings cannot show whether it goes on",
    [STANDING_WITHDRAWN] = "late reports show that it was not so",
    [STANDING_RETIRED] = "it is no longer in the fleet file",
};

static bool was_alerted(const Casebook *casebook, const Incident *incident)
{
    return (casebook->alerted[incident->subject] >> incident->kind) & 1;
}

static void set_alerted(Casebook *casebook, const Incident *incident, bool alerted)
{
    unsigned others = casebook->alerted[incident->subject] & ~(1U << incident->kind);
    casebook->alerted[incident->subject] = (uint8_t)(others | (unsigned)alerted << incident->kind);
}

/* A stored incident, as news of its raising or of its new standing. */
static json_t *news_of(const Casebook *casebook, const json_t *form, Standing standing, bool raised)
{
    json_t *news = json_pack("{ss}", "event", raised ? "raised" : standing_name(standing));
    json_object_update(news, (json_t *)form);
    if (raised)
        return news;
    const char *name = standing_name(standing), *text = field_text(form, "text");
    ScalarText until = time_describe(casebook->fleet, field_integer(form, "until_ms"), casebook->now_ms);
    json_object_set_new(news, "text",
                        endings[standing] ? json_sprintf("%s, as %s: %s", name, endings[standing], text)
                                          : json_sprintf("%s at %s; it was: %s", name, until.text, text));
    return news;
}

/* Takes over the news. */
static void publish(Casebook *casebook, json_t *news, bool alert)
{
    if (alert)
        json_object_set_new(news, "id",
                            json_sprintf("%s-%" PRId64 "-%s", store_identity(casebook->store),
                                         field_integer(news, "incident"), field_text(news, "event")));
    if (alert && casebook->fleet->coordinator.alert.command)
        store_stage(casebook->store, "INSERT INTO alerts (time_ms, body) VALUES (?, ?)",
                    json_pack("[IO]", casebook->now_ms, news));
    json_array_append_new(casebook->news, news);
}

/* Returns the incident's form, which lives until the next commit. */
static const json_t *save(Casebook *casebook, const Incident *incident)
{
    json_t *form = incident_json(casebook->fleet, incident, casebook->now_ms);
    int64_t row = incident->kind == INCIDENT_UNREACHABLE ? 0 : store_row(casebook->store, incident->subject);
    store_stage(
        casebook->store,
        "INSERT OR REPLACE INTO incidents VALUES (?1 ->> 'incident', ?2, ?3, ?1 ->> 'sensor', ?1 ->> 'peer',"
        " ?1 ->> 'node', ?1 ->> 'since_ms', ?1 ->> 'until_ms', ?1 ->> 'closed_ms', ?4, ?1)",
        json_pack("[oIib]", form, row, incident->kind, was_alerted(casebook, incident)));
    return form;
}

/* False, with a note to try again, while it is muted. */
static bool may_alert(Casebook *casebook, const Incident *incident)
{
    int64_t until_ms = mutes_incident_until_ms(&casebook->mutes, incident);
    if (until_ms > casebook->now_ms)
        casebook->release_ms = earlier(casebook->release_ms, until_ms);
    return until_ms <= casebook->now_ms;
}

static void on_news(void *context, IncidentNews news, const Incident *incident)
{
    Casebook *casebook = context;
    if (news == NEWS_RAISED)
        set_alerted(casebook, incident, may_alert(casebook, incident));
    const json_t *form = save(casebook, incident);
    /* Whoever heard of it hears of its end, muted or not. */
    if (news != NEWS_UPDATED || incident->standing == STANDING_UNCONFIRMED)
        publish(casebook, news_of(casebook, form, incident->standing, news == NEWS_RAISED),
                news != NEWS_UPDATED && was_alerted(casebook, incident));
}

static void release_alerts(Casebook *casebook)
{
    casebook->release_ms = TIME_NEVER;
    for (uint32_t subject = 0; subject < casebook->fleet->subject_count; subject++)
        for (IncidentKind kind = 0; kind < INCIDENT_KIND_COUNT; kind++) {
            const Incident *incident = incidents_find(casebook->incidents, subject, kind);
            if (!incident || was_alerted(casebook, incident) || !may_alert(casebook, incident))
                continue;
            set_alerted(casebook, incident, true);
            json_t *news = news_of(casebook, save(casebook, incident), incident->standing, true);
            json_object_set_new(news, "after_mute", json_true());
            publish(casebook, news, true);
        }
}

static void give_evidence(void *context, uint32_t subject, Epoch epoch, Evidence *evidence)
{
    (void)epoch;
    const Evidence *latest = coordinator_evidence(((Casebook *)context)->core, subject);
    if (latest)
        *evidence = *latest;
}

static void ask_to_confirm(void *context, uint32_t subject)
{
    coordinator_request_confirmation(((Casebook *)context)->core, subject);
}

static bool is_awaited(void *context, uint32_t subject)
{
    const Casebook *casebook = context;
    return coordinator_node_status(casebook->core, subject_node(casebook->fleet, subject)).reach ==
           REACH_AWAITED;
}

static void retire(Casebook *casebook, json_t *form, bool alerted)
{
    json_object_update_new(form, json_pack("{ss sI sI}", "standing", standing_name(STANDING_RETIRED),
                                           "until_ms", casebook->now_ms, "closed_ms", casebook->now_ms));
    store_stage(casebook->store,
                "UPDATE incidents SET until_ms = ?2, closed_ms = ?2, body = ?1 WHERE id = ?1 ->> 'incident'",
                json_pack("[OI]", form, casebook->now_ms));
    publish(casebook, news_of(casebook, form, STANDING_RETIRED, false), alerted);
}

/* The subject of a stored incident, or FLEET_NONE. `subjects` is indexed by row. */
static uint32_t stored_subject(const Fleet *fleet, int64_t row, const uint32_t *subjects, int64_t row_count,
                               const json_t *form)
{
    if (row != 0)
        return row > 0 && row < row_count ? subjects[row] : FLEET_NONE;
    uint32_t node = fleet_node_by_name(fleet, field_text(form, "node"));
    return node == FLEET_NONE ? FLEET_NONE : node_lead_subject(fleet, node);
}

static void restore(Casebook *casebook, Database *database)
{
    const Fleet *fleet = casebook->fleet;
    int64_t row_count = 1;
    for (uint32_t subject = 0; subject < fleet->subject_count; subject++)
        row_count = later(row_count, store_row(casebook->store, subject) + 1);
    uint32_t *subjects = memory_new((size_t)row_count, sizeof *subjects);
    memset(subjects, 0xff, (size_t)row_count * sizeof *subjects);
    for (uint32_t subject = 0; subject < fleet->subject_count; subject++)
        subjects[store_row(casebook->store, subject)] = subject;

    sqlite3_stmt *rows =
        database_query(database,
                       "SELECT subject, kind, alerted, body FROM incidents WHERE id IN (SELECT "
                       "max(id) FROM incidents GROUP BY subject, kind, iif(subject, '', node))",
                       NULL);
    while (database_next(database, rows)) {
        json_t *form = json_loads((const char *)sqlite3_column_text(rows, 3), 0, NULL);
        Incident incident = {
            .subject = stored_subject(fleet, sqlite3_column_int64(rows, 0), subjects, row_count, form),
            .kind = (IncidentKind)((unsigned)sqlite3_column_int(rows, 1) % INCIDENT_KIND_COUNT),
        };
        if (form && incident.subject != FLEET_NONE && incident_from_json(fleet, form, &incident)) {
            incidents_restore(casebook->incidents, &incident, casebook->now_ms / fleet->epoch_ms);
            set_alerted(casebook, &incident, sqlite3_column_int(rows, 2));
        } else if (form && field_integer(form, "closed_ms") == 0) {
            retire(casebook, form, sqlite3_column_int(rows, 2));
        }
        json_decref(form);
    }
    free(subjects);
}

void casebook_open(Casebook *casebook, const Fleet *fleet, Database *database, Store *store,
                   Coordinator *core, int64_t now_ms)
{
    int64_t last_id =
        database_number(database, "SELECT seq FROM sqlite_sequence WHERE name = 'incidents'", NULL, 0);
    IncidentHooks hooks = {casebook, give_evidence, on_news, ask_to_confirm, is_awaited};
    Timing timing = timing_of(fleet);
    *casebook = (Casebook){
        .fleet = fleet,
        .store = store,
        .core = core,
        .incidents = incidents_new(fleet, last_id + 1, &hooks),
        .alerted = memory_new(fleet->subject_count, 1),
        .now_ms = now_ms,
        .delay_ms = timing.settle_ms + 2 * timing.retry_ms,
        .news = json_array(),
    };
    incidents_start(casebook->incidents, now_ms / fleet->epoch_ms);
    mutes_load(&casebook->mutes, fleet, database);
    restore(casebook, database);
}

void casebook_close(Casebook *casebook)
{
    incidents_free(casebook->incidents);
    mutes_free(&casebook->mutes);
    free(casebook->alerted);
    json_decref(casebook->news);
    *casebook = (Casebook){0};
}

int64_t casebook_advance(Casebook *casebook, int64_t now_ms)
{
    int64_t epoch_ms = casebook->fleet->epoch_ms, delay_ms = casebook->delay_ms;
    casebook->now_ms = now_ms;
    incidents_advance(casebook->incidents, (now_ms - delay_ms) / epoch_ms);
    if (casebook->release_ms <= now_ms)
        release_alerts(casebook);
    Epoch due = incidents_deadline(casebook->incidents);
    return earlier(casebook->release_ms,
                   due < EPOCH_NEVER / epoch_ms ? due * epoch_ms + delay_ms : TIME_NEVER);
}

json_t *casebook_announce(Casebook *casebook, Log *log)
{
    json_t *alerts = json_array();
    for (size_t i = 0; i < json_array_size(casebook->news); i++) {
        json_t *news = json_array_get(casebook->news, i), *fields = json_copy(news);
        bool raised = strcmp(field_text(news, "event"), "raised") == 0, alert = json_object_get(news, "id");
        json_object_del(fields, "event");
        json_object_del(fields, "text");
        const char *event = json_object_get(news, "after_mute") ? "unmuted" : field_text(news, "event");
        log_event(log, raised ? LEVEL_WARNING : LEVEL_INFO, event, fields, "incident %" PRId64 "%s%s %s",
                  field_integer(news, "incident"), raised && !alert ? " (muted)" : "", raised ? ":" : "",
                  field_text(news, "text"));
        if (alert)
            json_array_append(alerts, news);
    }
    json_array_clear(casebook->news);
    return alerts;
}

bool casebook_mute(Casebook *casebook, const char *name, int64_t until_ms, Error *error)
{
    casebook->release_ms = 0;
    return mutes_set(&casebook->mutes, name, until_ms, error);
}

static int latest_first(const void *a, const void *b)
{
    int64_t first = (*(const Incident *const *)a)->id, second = (*(const Incident *const *)b)->id;
    return (first < second) - (first > second);
}

json_t *casebook_json(const Casebook *casebook, int64_t now_ms)
{
    const Incident **open = NULL;
    size_t count = 0;
    for (uint32_t subject = 0; subject < casebook->fleet->subject_count; subject++)
        for (IncidentKind kind = 0; kind < INCIDENT_KIND_COUNT; kind++)
            if (incidents_find(casebook->incidents, subject, kind))
                *APPEND(open, count) = incidents_find(casebook->incidents, subject, kind);
    if (count > 1)
        qsort(open, count, sizeof *open, latest_first);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *form = incident_json(casebook->fleet, open[i], now_ms);
        int64_t until_ms = mutes_incident_until_ms(&casebook->mutes, open[i]);
        json_object_set_new(form, "muted_until_ms", until_ms > now_ms ? json_integer(until_ms) : json_null());
        json_array_append_new(list, form);
    }
    free(open);
    return list;
}
