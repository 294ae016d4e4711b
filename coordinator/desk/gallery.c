#include "coordinator/desk/gallery.h"

#include "coordinator/desk/forms.h"
#include "coordinator/survey/wording.h"

static State state_at(void *context, uint32_t subject, Epoch epoch)
{
    const Gallery *gallery = context;
    const Timeline *recent = coordinator_timeline(gallery->core, subject);
    if (epoch >= recent->runs[0].first)
        return timeline_at(recent, epoch)->state;
    int64_t time_ms = epoch * gallery->fleet->epoch_ms;
    Timeline stored = store_timeline_ms(gallery->store, subject, time_ms, time_ms);
    State state = timeline_at(&stored, time_ms)->state;
    timeline_free(&stored);
    return state;
}

/* After a restart the nodes send their last generation again, and the survey takes all in it for new. */
static bool was_logged(const Gallery *gallery, const json_t *finding)
{
    const json_t *logged = json_object_get(gallery->latest, "findings");
    for (size_t i = 0; i < json_array_size(logged); i++)
        if (json_equal(json_object_get(json_array_get(logged, i), "kind"),
                       json_object_get(finding, "kind")) &&
            json_equal(json_object_get(json_array_get(logged, i), "members"),
                       json_object_get(finding, "members")))
            return true;
    return false;
}

static void on_concluded(void *context, const SurveyResult *result)
{
    Gallery *gallery = context;
    json_t *picture = survey_json(result);
    char *text = survey_describe(result);
    log_event(gallery->log, LEVEL_INFO, "picture", json_copy(picture), "%s", text);
    json_object_set_new(picture, "text", json_string(text));
    free(text);
    for (uint32_t i = 0; i < result->finding_count; i++) {
        json_t *finding = json_array_get(json_object_get(picture, "findings"), i);
        if (result->findings[i].is_new && !was_logged(gallery, finding))
            log_event(gallery->log, LEVEL_WARNING, "finding", json_copy(finding), "%s",
                      field_text(finding, "text"));
    }
    store_stage(gallery->store, "INSERT OR REPLACE INTO pictures VALUES (?1 ->> 'sampled_ms', ?1)",
                json_pack("[O]", picture));
    json_decref(gallery->latest);
    gallery->latest = picture;
}

json_t *gallery_find(Database *database, int64_t first_ms, int64_t last_ms, int64_t limit)
{
    return database_documents(
        database, "SELECT body FROM pictures WHERE time_ms BETWEEN ? AND ? ORDER BY time_ms DESC LIMIT ?",
        json_pack("[III]", first_ms, last_ms, limit));
}

void gallery_open(Gallery *gallery, Database *database, int64_t now_ms)
{
    if (!gallery->fleet->gossip.enabled)
        return;
    json_t *found = gallery_find(database, 0, now_ms, 1);
    gallery->latest = json_incref(json_array_get(found, 0));
    json_decref(found);
    survey_observe(coordinator_survey(gallery->core), &(SurveyObserver){gallery, state_at, on_concluded});
}

void gallery_close(Gallery *gallery)
{
    json_decref(gallery->latest);
    gallery->latest = NULL;
}
