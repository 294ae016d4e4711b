#include "coordinator/store/runs.h"

#define START_OF_RUN_AT_2 "(SELECT max(first_ms) FROM runs WHERE subject = ?1 AND first_ms <= ?2)"

bool verdict_is_void(const Verdict *verdict)
{
    return verdict->state == STATE_UNREACHABLE || verdict->reason == REASON_NO_RECORD ||
           verdict->reason == REASON_HISTORY_GAP;
}

Timeline runs_read(Database *database, int64_t row, int64_t first_ms, int64_t last_ms)
{
    Timeline timeline;
    timeline_start(&timeline, EPOCH_DAWN, &(Verdict){.reason = REASON_NO_RECORD});
    sqlite3_stmt *rows =
        database_query(database,
                       "SELECT first_ms, state, reason, confirmed FROM runs WHERE subject = ?1 AND first_ms "
                       "BETWEEN ifnull(" START_OF_RUN_AT_2 ", ?2) AND ?3 ORDER BY first_ms",
                       json_pack("[III]", row, first_ms, last_ms));
    while (database_next(database, rows)) {
        Verdict verdict = {
            .state = (uint8_t)((unsigned)sqlite3_column_int(rows, 1) % STATE_COUNT),
            .reason = (uint8_t)((unsigned)sqlite3_column_int(rows, 2) % REASON_COUNT),
            .certainty = sqlite3_column_int(rows, 3) ? CERTAINTY_CONFIRMED : CERTAINTY_PROVISIONAL,
        };
        timeline_set(&timeline, sqlite3_column_int64(rows, 0), EPOCH_NEVER, &verdict);
    }
    return timeline;
}

int64_t runs_first_open_ms(Database *database, int64_t row, int64_t now_ms)
{
    const char *sql =
        "SELECT min(first_ms) FROM runs INDEXED BY provisional_runs WHERE subject = ? AND NOT confirmed";
    return earlier(now_ms, database_number(database, sql, json_pack("[I]", row), now_ms));
}

static void overlay(Timeline *timeline, int64_t first_ms, int64_t last_ms, const Verdict *verdict)
{
    while (first_ms <= last_ms) {
        uint32_t run = timeline_find(timeline, first_ms);
        const Verdict *old = &timeline->runs[run].verdict;
        int64_t end_ms = earlier(last_ms, timeline_run_last(timeline, run));
        if (!verdict_is_void(verdict) || verdict_is_void(old) || old->certainty != CERTAINTY_CONFIRMED)
            timeline_set(timeline, first_ms, end_ms, verdict);
        first_ms = end_ms + 1;
    }
}

void runs_patch(Database *database, int64_t row, const Timeline *patch, int64_t horizon_ms)
{
    bool from_dawn = patch->runs[0].verdict.state != STATE_COUNT;
    int64_t first_ms = from_dawn ? EPOCH_DAWN : patch->runs[1].first;
    int64_t last_ms =
        database_number(database, "SELECT min(first_ms) - 1 FROM runs WHERE subject = ? AND first_ms > ?",
                        json_pack("[II]", row, horizon_ms), EPOCH_NEVER);
    Timeline timeline = runs_read(database, row, first_ms - 1, last_ms);
    for (uint32_t i = 0; i < patch->count; i++)
        if (patch->runs[i].verdict.state != STATE_COUNT)
            overlay(&timeline, patch->runs[i].first, earlier(timeline_run_last(patch, i), last_ms),
                    &patch->runs[i].verdict);

    database_run(database, "DELETE FROM runs WHERE subject = ? AND first_ms BETWEEN ? AND ?",
                 json_pack("[III]", row, first_ms, last_ms));
    for (const Run *run = timeline.runs; run < timeline.runs + timeline.count; run++)
        if (run->first >= first_ms && run->first <= last_ms)
            database_run(database, "INSERT INTO runs VALUES (?, ?, ?, ?, ?)",
                         json_pack("[IIiib]", row, run->first, run->verdict.state, run->verdict.reason,
                                   run->verdict.certainty == CERTAINTY_CONFIRMED));
    timeline_free(&timeline);
}

void runs_prune(Database *database, int64_t row, int64_t first_ms)
{
    /* The run that is cut keeps its start, which is still true. Before the first run nothing is known. */
    database_run(database, "DELETE FROM runs WHERE subject = ?1 AND first_ms < " START_OF_RUN_AT_2,
                 json_pack("[II]", row, first_ms));
}
