#include "coordinator/desk/desk.h"

#include "common/base/memory.h"
#include "common/io/clock.h"
#include "coordinator/desk/forms.h"

enum {
    STORE_RETRY_MS = 500,
};

/* NULL while the node only holds an old value in place of a stale or invalid one. */
static const Evidence *fresh_values(const Desk *desk, uint32_t subject)
{
    const Evidence *evidence = coordinator_evidence(desk->core, subject);
    if (!evidence || !evidence->has_values)
        return NULL;
    const Verdict *verdict = timeline_at(coordinator_timeline(desk->core, subject), evidence->epoch);
    bool held = verdict->state == STATE_STALE ||
                (verdict->state == STATE_INVALID && verdict->reason != REASON_UNDEFINED);
    return held || verdict->state == STATE_UNREACHABLE || verdict->reason == REASON_END_WITHOUT_VOTE
               ? NULL
               : evidence;
}

const Evidence *desk_last_values(const Desk *desk, uint32_t subject)
{
    const Evidence *fresh = fresh_values(desk, subject), *kept = &desk->last_values[subject];
    return fresh ? fresh : kept->has_values ? kept : NULL;
}

static void on_change(void *context, const Change *change)
{
    Desk *desk = context;
    verdict_log_change(desk->lines, desk->now_ms, change);
    store_change(desk->store, change);
    incidents_change(desk->casebook.incidents, change);
    desk->hooks.changed(desk->hooks.context, change);
    if (!desk->is_changed[change->subject])
        desk->changed[desk->changed_count++] = change->subject;
    desk->is_changed[change->subject] = true;
}

/* After a call into the core, when its timelines are whole again. */
static void finish_changes(Desk *desk)
{
    verdict_log_flush(desk->lines);
    while (desk->changed_count > 0) {
        uint32_t subject = desk->changed[--desk->changed_count];
        desk->is_changed[subject] = false;
        const Evidence *fresh = fresh_values(desk, subject);
        if (fresh && fresh->epoch != desk->last_values[subject].epoch) {
            desk->last_values[subject] = *fresh;
            store_set_evidence(desk->store, subject, evidence_json(desk->fleet, subject, fresh));
        }
    }
}

bool desk_open(Desk *desk, const Fleet *fleet, const char *path, Log *log, const DeskHooks *hooks,
               Error *error)
{
    *desk = (Desk){.fleet = fleet, .log = log, .hooks = *hooks, .database = database_open(path, true, error)};
    desk->store = desk->database ? store_new(desk->database, fleet, error) : NULL;
    return desk->store != NULL;
}

void desk_close(Desk *desk)
{
    store_free(desk->store);
    database_close(desk->database);
}

static void restore_subject(Desk *desk, uint32_t subject)
{
    int64_t epoch_ms = desk->fleet->epoch_ms;
    int64_t lookback_ms = incidents_lookback_ms(desk->fleet, desk->fleet->subjects[subject].monitor);
    Epoch needed = coordinator_oldest_needed(desk->core, desk->now_ms / epoch_ms);
    Timeline timeline = store_recent_timeline(desk->store, subject, lookback_ms, needed, desk->now_ms);
    Epoch last_confirmed = timeline_first_open(&timeline) - 1;
    incidents_change(desk->casebook.incidents,
                     &(Change){subject, EPOCH_DAWN, EPOCH_NEVER,
                               .is = {.reason = REASON_NO_RECORD, .certainty = CERTAINTY_CONFIRMED}});
    for (uint32_t i = 0; i < timeline.count; i++) {
        const Run *run = &timeline.runs[i];
        Epoch last = timeline_run_last(&timeline, i);
        if (last >= last_confirmed - lookback_ms / epoch_ms)
            incidents_change(desk->casebook.incidents,
                             &(Change){subject, run->first, last, .is = run->verdict});
        if (last >= earlier(last_confirmed, needed))
            coordinator_restore(desk->core, subject, run->first, &run->verdict);
    }
    verdict_log_restore(desk->lines, subject, timeline.runs[timeline.count - 1].first);
    timeline_free(&timeline);

    json_t *evidence = store_evidence(desk->store, subject);
    desk->last_values[subject] = evidence_from_json(desk->fleet, subject, evidence);
    json_decref(evidence);
}

bool desk_start(Desk *desk, int64_t now_ms, const BootSeed *seed, const Shell *shell, Error *error)
{
    const Fleet *fleet = desk->fleet;
    desk->now_ms = desk->started_ms = desk->commit_due_ms = desk->prune_due_ms = now_ms;
    desk->core = coordinator_new(fleet, now_ms, seed, shell, &(Observer){desk, on_change});
    desk->ledger = ledger_new(fleet, now_ms);
    desk->lines = verdict_log_new(desk->log, fleet, desk->core);
    desk->changed = memory_new(fleet->subject_count, sizeof *desk->changed);
    desk->is_changed = memory_new(fleet->subject_count, sizeof *desk->is_changed);
    desk->last_values = memory_new(fleet->subject_count, sizeof *desk->last_values);
    database_run(desk->database, "BEGIN", NULL);
    casebook_open(&desk->casebook, fleet, desk->database, desk->store, desk->core, now_ms);
    desk->gallery = (Gallery){fleet, desk->log, desk->store, desk->core};
    gallery_open(&desk->gallery, desk->database, now_ms);
    for (uint32_t subject = 0; subject < fleet->subject_count; subject++)
        restore_subject(desk, subject);
    database_run(desk->database, "COMMIT", NULL);
    if (database_check(desk->database, error))
        return true;
    store_discard(desk->store);
    return false;
}

static void note_store_health(Desk *desk, const Error *failure)
{
    bool was_failing = desk->store_failure.kind != ERROR_NONE;
    desk->store_failure = *failure;
    if (failure->kind == ERROR_NONE && was_failing)
        log_event(desk->log, LEVEL_INFO, "store_recovered", NULL, "the store can be written again");
    if (failure->kind == ERROR_NONE || was_failing)
        return;
    log_event(desk->log, LEVEL_ERROR, "store_failed", NULL,
              "cannot write the store, so no report is acknowledged and the nodes keep theirs: %s",
              failure->message);
    desk->hooks.store_failed(desk->hooks.context, failure);
}

static void commit(Desk *desk)
{
    Error failure = {ERROR_NONE};
    int64_t began_ms = clock_elapsed_ms();
    bool stored = store_commit(desk->store, desk->now_ms, &failure);
    /* At most half of the time goes into commits; under load, each then takes a larger batch. */
    desk->commit_due_ms = desk->now_ms + 2 * (clock_elapsed_ms() - began_ms) + (stored ? 0 : STORE_RETRY_MS);
    note_store_health(desk, &failure);
    json_t *alerts = casebook_announce(&desk->casebook, desk->log);
    desk->hooks.committed(desk->hooks.context, alerts, stored);
    json_decref(alerts);
}

void desk_stop(Desk *desk)
{
    finish_changes(desk);
    if (store_has_writes(desk->store))
        commit(desk);
    store_discard(desk->store);
    casebook_close(&desk->casebook);
    gallery_close(&desk->gallery);
    ledger_free(desk->ledger);
    verdict_log_free(desk->lines);
    coordinator_free(desk->core);
    free(desk->changed);
    free(desk->is_changed);
    free(desk->last_values);
    desk->core = NULL;
}

void desk_receive(Desk *desk, int64_t now_ms, const uint8_t *datagram, size_t size, const Origin *origin)
{
    desk->now_ms = now_ms;
    coordinator_receive(desk->core, now_ms, datagram, size, origin);
    finish_changes(desk);
}

int64_t desk_advance(Desk *desk, int64_t now_ms)
{
    desk->now_ms = now_ms;
    if (coordinator_deadline(desk->core) <= now_ms)
        coordinator_tick(desk->core, now_ms);
    finish_changes(desk);
    int64_t deadline_ms = casebook_advance(&desk->casebook, now_ms);

    if (store_has_writes(desk->store) && desk->commit_due_ms <= now_ms)
        commit(desk);
    if (store_has_writes(desk->store))
        deadline_ms = earlier(deadline_ms, desk->commit_due_ms);
    else
        coordinator_acknowledge(desk->core);

    if (desk->prune_due_ms <= now_ms)
        desk->prune_due_ms =
            store_prune(desk->store, now_ms) ? now_ms - now_ms % HOUR_MS + HOUR_MS : now_ms + 100;
    deadline_ms = earlier(deadline_ms, ledger_advance(desk->ledger, desk->core, now_ms));
    return earlier(earlier(deadline_ms, desk->prune_due_ms), coordinator_deadline(desk->core));
}

bool desk_mute(Desk *desk, const char *name, int64_t until_ms, Error *error)
{
    if (!casebook_mute(&desk->casebook, name, until_ms, error))
        return false;
    json_t *fields = json_pack("{ss sI}", "name", name, "until_ms", until_ms);
    if (until_ms > desk->now_ms)
        log_event(desk->log, LEVEL_INFO, "mute", fields, "%s is muted until %s", name,
                  time_describe(desk->fleet, until_ms, desk->now_ms).text);
    else
        log_event(desk->log, LEVEL_INFO, "mute", fields, "%s is not muted", name);
    return true;
}
