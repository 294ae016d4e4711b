#include "coordinator/store/store.h"

#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "coordinator/store/runs.h"

enum {
    PRUNE_BATCH = 500, /* subjects at a time, so that reports are not held up */
};

typedef struct {
    int64_t row;
    Timeline patch; /* without runs while nothing waits */
    char *evidence; /* as text, which takes a tenth of the room; or NULL */
} StoredSubject;

typedef struct {
    const char *sql;
    json_t *values;
} Write;

struct Store {
    Database *database;
    const Fleet *fleet;
    char *identity;
    StoredSubject *subjects;
    uint32_t *touched, touched_count;
    Write *writes;
    size_t write_count;
    int64_t pruned_row; /* how far this hour's pruning has come */
};

static int64_t row_of(Database *database, const Fleet *fleet, const FleetSubject *subject)
{
    const char *sensor = fleet_member_sensor(fleet, subject->monitor, subject->member)->name;
    const char *peer =
        subject->peer == FLEET_NONE ? "" : fleet_member_sensor(fleet, subject->monitor, subject->peer)->name;
    /* A pair keeps its row when the fleet file lists its ends the other way round. */
    bool swap = *peer && strcmp(sensor, peer) > 0;
    json_t *key = json_pack("[sss]", fleet->monitors[subject->monitor].name, swap ? peer : sensor,
                            swap ? sensor : peer);
    int64_t row =
        database_number(database, "SELECT id FROM subjects WHERE monitor = ? AND sensor = ? AND peer = ?",
                        json_incref(key), 0);
    if (row == 0)
        row = database_number(database,
                              "INSERT INTO subjects (monitor, sensor, peer) VALUES (?, ?, ?) RETURNING id",
                              json_incref(key), 0);
    json_decref(key);
    return row;
}

Store *store_new(Database *database, const Fleet *fleet, Error *error)
{
    Store *store = memory_new(1, sizeof *store);
    *store = (Store){
        .database = database,
        .fleet = fleet,
        .subjects = memory_new(fleet->subject_count, sizeof(StoredSubject)),
        .touched = memory_new(fleet->subject_count, sizeof(uint32_t)),
    };
    database_run(database, "BEGIN", NULL);
    json_t *identities = database_documents(database, "SELECT json_quote(id) FROM identity", NULL);
    store->identity = memory_copy_text(json_string_value(json_array_get(identities, 0)));
    json_decref(identities);
    for (uint32_t subject = 0; subject < fleet->subject_count; subject++)
        store->subjects[subject].row = row_of(database, fleet, &fleet->subjects[subject]);
    database_run(database, "COMMIT", NULL);
    if (database_check(database, error))
        return store;
    store_free(store);
    return NULL;
}

void store_discard(Store *store)
{
    for (uint32_t i = 0; i < store->touched_count; i++) {
        StoredSubject *subject = &store->subjects[store->touched[i]];
        timeline_free(&subject->patch);
        free(subject->evidence);
        subject->evidence = NULL;
    }
    for (size_t i = 0; i < store->write_count; i++)
        json_decref(store->writes[i].values);
    store->touched_count = 0;
    store->write_count = 0;
}

void store_free(Store *store)
{
    if (!store)
        return;
    store_discard(store);
    free(store->identity);
    free(store->subjects);
    free(store->touched);
    free(store->writes);
    free(store);
}

const char *store_identity(const Store *store)
{
    return store->identity ? store->identity : "";
}

int64_t store_row(const Store *store, uint32_t subject)
{
    return store->subjects[subject].row;
}

Timeline store_timeline_ms(Store *store, uint32_t subject, int64_t first_ms, int64_t last_ms)
{
    return runs_read(store->database, store->subjects[subject].row, first_ms, last_ms);
}

static void reopen_end(Timeline *timeline, Epoch now)
{
    Run end = timeline->runs[timeline->count - 1];
    if (end.verdict.certainty != CERTAINTY_CONFIRMED)
        return;
    /* Where nothing was known, the nodes may still have their history. */
    Epoch first = verdict_is_void(&end.verdict) ? end.first : now;
    timeline_set(timeline, first, EPOCH_NEVER, &(Verdict){.reason = REASON_NO_RECORD});
}

Timeline store_recent_timeline(Store *store, uint32_t subject, int64_t lookback_ms, Epoch needed,
                               int64_t now_ms)
{
    const Fleet *fleet = store->fleet;
    int64_t open_ms = runs_first_open_ms(store->database, store->subjects[subject].row, now_ms);
    Timeline stored = store_timeline_ms(
        store, subject, earlier(open_ms - lookback_ms - 1, later(0, needed) * fleet->epoch_ms),
        now_ms + fleet->max_clock_skew_ms + fleet->epoch_ms);
    Timeline timeline;
    timeline_start(&timeline, EPOCH_DAWN, &stored.runs[0].verdict);
    if (stored.count > 1 && stored.runs[1].first < open_ms)
        timeline.runs[0].verdict.certainty = CERTAINTY_CONFIRMED; /* it stands for all that was not read */
    for (uint32_t i = 1; i < stored.count; i++)
        timeline_set(&timeline, stored.runs[i].first / fleet->epoch_ms, EPOCH_NEVER, &stored.runs[i].verdict);
    timeline_free(&stored);
    reopen_end(&timeline, now_ms / fleet->epoch_ms);
    return timeline;
}

json_t *store_evidence(Store *store, uint32_t subject)
{
    json_t *found = database_documents(store->database,
                                       "SELECT evidence FROM subjects WHERE id = ? AND evidence NOT NULL",
                                       json_pack("[I]", store->subjects[subject].row));
    json_t *evidence = json_incref(json_array_get(found, 0));
    json_decref(found);
    return evidence;
}

static StoredSubject *touch(Store *store, uint32_t subject)
{
    StoredSubject *stored = &store->subjects[subject];
    if (!stored->patch.runs) {
        timeline_start(&stored->patch, EPOCH_DAWN, &VERDICT_UNTOUCHED);
        store->touched[store->touched_count++] = subject;
    }
    return stored;
}

void store_change(Store *store, const Change *change)
{
    int64_t epoch_ms = store->fleet->epoch_ms;
    timeline_set(&touch(store, change->subject)->patch,
                 change->first == EPOCH_DAWN ? EPOCH_DAWN : change->first * epoch_ms,
                 change->last == EPOCH_NEVER ? EPOCH_NEVER : (change->last + 1) * epoch_ms - 1, &change->is);
}

void store_set_evidence(Store *store, uint32_t subject, json_t *evidence)
{
    StoredSubject *stored = touch(store, subject);
    free(stored->evidence);
    stored->evidence = json_dumps(evidence, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(evidence);
}

void store_stage(Store *store, const char *sql, json_t *values)
{
    *APPEND(store->writes, store->write_count) = (Write){sql, values};
}

bool store_has_writes(const Store *store)
{
    return store->touched_count > 0 || store->write_count > 0;
}

bool store_commit(Store *store, int64_t now_ms, Error *error)
{
    Database *database = store->database;
    int64_t horizon_ms = now_ms + store->fleet->max_clock_skew_ms + 2 * store->fleet->epoch_ms;
    database_run(database, "BEGIN IMMEDIATE", NULL);
    for (uint32_t i = 0; i < store->touched_count; i++) {
        const StoredSubject *subject = &store->subjects[store->touched[i]];
        if (subject->patch.count > 1 || subject->patch.runs[0].verdict.state != STATE_COUNT)
            runs_patch(database, subject->row, &subject->patch, horizon_ms);
        if (subject->evidence)
            database_run(database, "UPDATE subjects SET evidence = ? WHERE id = ?",
                         json_pack("[sI]", subject->evidence, subject->row));
    }
    for (size_t i = 0; i < store->write_count; i++)
        database_run(database, store->writes[i].sql, json_incref(store->writes[i].values));
    database_run(database, "COMMIT", NULL);
    if (!database_check(database, error))
        return false;
    store_discard(store);
    return true;
}

bool store_prune(Store *store, int64_t now_ms)
{
    Database *database = store->database;
    int64_t hours = (store->fleet->coordinator.retention_ms + HOUR_MS - 1) / HOUR_MS;
    database_run(database, "BEGIN IMMEDIATE", NULL);
    database_run(database, "INSERT OR IGNORE INTO hours VALUES (?)",
                 json_pack("[I]", now_ms - now_ms % HOUR_MS));
    int64_t first_ms = database_number(
        database, "SELECT first_ms FROM hours WHERE first_ms <= ? ORDER BY 1 DESC LIMIT 1 OFFSET ?",
        json_pack("[II]", now_ms, hours), EPOCH_DAWN);
    int64_t rows =
        first_ms == EPOCH_DAWN ? 0 : database_number(database, "SELECT max(id) FROM subjects", NULL, 0);
    for (int i = 0; i < PRUNE_BATCH && store->pruned_row < rows; i++)
        runs_prune(database, ++store->pruned_row, first_ms);

    static const char *const deletions[] = {
        "DELETE FROM incidents WHERE closed_ms < ?", "DELETE FROM alerts WHERE time_ms < ?",
        "DELETE FROM pictures WHERE time_ms < ?",    "DELETE FROM mutes WHERE until_ms < ?",
        "DELETE FROM hours WHERE first_ms < ?",
    };
    bool done = store->pruned_row >= rows;
    for (size_t i = 0; done && i < COUNT_OF(deletions); i++)
        database_run(database, deletions[i], json_pack("[I]", first_ms));
    database_run(database, "COMMIT", NULL);

    /* A store that cannot be written is reported by the next commit, and pruned in the next hour. */
    Error ignored;
    if (!database_check(database, &ignored))
        done = true;
    if (done)
        store->pruned_row = 0;
    return done;
}
