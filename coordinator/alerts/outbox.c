#include "coordinator/alerts/outbox.h"

#include "common/base/epoch.h"
#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "common/io/handle.h"
#include "common/io/printable.h"
#include "coordinator/alerts/command.h"

enum {
    WINDOW = 256, /* stored alerts in memory; later ones wait in the store */
    UNSTORED = 8, /* room for tests, and for news of the store itself */
    AT_ONCE = 4,
    LONGEST_PAUSE_MS = 5 * MINUTE_MS,
};

typedef struct {
    Outbox *outbox;
    int64_t number; /* in the store; 0 if it is not stored */
    json_t *alert;
    bool is_test;
    uint32_t failures;
    int64_t due_ms; /* in the loop's time */
    CommandRun *run;
} Letter;

struct Outbox {
    uv_timer_t timer;
    const AlertSettings *settings;
    Database *database;
    Log *log;
    RateLimit complaints;
    Letter *letters[WINDOW + UNSTORED]; /* oldest first */
    uint32_t letter_count, running;
    int64_t last_number;
    int64_t delivered, failures;
    json_t *last_error, *last_test;
};

static void dispatch(uv_timer_t *timer);

static void wake(Outbox *outbox, int64_t after_ms)
{
    uv_timer_start(&outbox->timer, dispatch, (uint64_t)later(1, after_ms), 0);
}

static void add(Outbox *outbox, Letter letter)
{
    letter.outbox = outbox;
    Letter *added = outbox->letters[outbox->letter_count++] = memory_new(1, sizeof letter);
    *added = letter;
    wake(outbox, 0);
}

static void drop(Outbox *outbox, Letter *letter)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < outbox->letter_count; i++)
        if (outbox->letters[i] != letter)
            outbox->letters[kept++] = outbox->letters[i];
    outbox->letter_count = kept;
    json_decref(letter->alert);
    free(letter);
}

/* A failure here only repeats or delays an alert; the next commit reports the store. */
static void shrug_off_failure(Database *database)
{
    Error ignored;
    database_check(database, &ignored);
}

void outbox_refill(Outbox *outbox)
{
    if (!outbox->settings->command || outbox->letter_count >= WINDOW)
        return;
    sqlite3_stmt *rows = database_query(
        outbox->database, "SELECT number, body FROM alerts WHERE number > ? ORDER BY number LIMIT ?",
        json_pack("[Ii]", outbox->last_number, WINDOW - (int)outbox->letter_count));
    while (database_next(outbox->database, rows)) {
        outbox->last_number = sqlite3_column_int64(rows, 0);
        json_t *alert = json_loads((const char *)sqlite3_column_text(rows, 1), 0, NULL);
        if (alert)
            add(outbox, (Letter){.number = outbox->last_number, .alert = alert});
    }
    shrug_off_failure(outbox->database);
}

bool outbox_send(Outbox *outbox, json_t *alert, bool is_test)
{
    bool has_room = outbox->settings->command && outbox->letter_count < COUNT_OF(outbox->letters);
    if (has_room)
        add(outbox, (Letter){.alert = alert, .is_test = is_test});
    else
        json_decref(alert);
    return has_room;
}

static void note_failure(Outbox *outbox, Letter *letter, const char *failure)
{
    json_t *id = json_object_get(letter->alert, "id");
    int64_t pause_ms = earlier(LONGEST_PAUSE_MS, SECOND_MS << earlier(letter->failures++, 16));
    letter->due_ms = (int64_t)uv_now(outbox->timer.loop) + pause_ms;
    outbox->failures++;
    char *text = printable_copy(failure);
    outbox->last_error = json_string(text);
    free(text);
    log_limited(outbox->log, &outbox->complaints, LEVEL_ERROR, "alert_failed", json_pack("{sO?}", "id", id),
                "the alert command failed for %s%s%s: %s", json_string_value(id),
                letter->is_test ? "" : ", and is tried again in ",
                letter->is_test ? "" : scalar_format_duration(pause_ms).text, failure);
}

static void note_success(Outbox *outbox, const Letter *letter)
{
    json_t *id = json_object_get(letter->alert, "id");
    outbox->delivered++;
    database_run(outbox->database, "DELETE FROM alerts WHERE number = ?", json_pack("[I]", letter->number));
    shrug_off_failure(outbox->database);
    log_event(outbox->log, LEVEL_INFO, "alerted", json_pack("{sO?}", "id", id), "delivered the alert %s",
              json_string_value(id));
}

static void on_done(void *context, const char *failure)
{
    Letter *letter = context;
    Outbox *outbox = letter->outbox;
    letter->run = NULL;
    outbox->running--;
    json_decref(outbox->last_error);
    outbox->last_error = NULL;
    if (failure)
        note_failure(outbox, letter, failure);
    else
        note_success(outbox, letter);
    if (letter->is_test) {
        json_decref(outbox->last_test);
        outbox->last_test =
            json_pack("{sO sO?}", "id", json_object_get(letter->alert, "id"), "error", outbox->last_error);
    }
    if (!failure || letter->is_test)
        drop(outbox, letter);
    outbox_refill(outbox);
    wake(outbox, 0);
}

static bool must_wait_its_turn(const Outbox *outbox, uint32_t position)
{
    const json_t *incident = json_object_get(outbox->letters[position]->alert, "incident");
    for (uint32_t i = 0; incident && i < position; i++)
        if (json_equal(incident, json_object_get(outbox->letters[i]->alert, "incident")))
            return true;
    return false;
}

static void dispatch(uv_timer_t *timer)
{
    Outbox *outbox = timer->data;
    int64_t now_ms = (int64_t)uv_now(timer->loop), due_ms = TIME_NEVER;
    for (uint32_t i = 0; i < outbox->letter_count; i++) {
        Letter *letter = outbox->letters[i];
        /* A test does not queue: it is most wanted when the command hangs. */
        if (letter->run || (outbox->running >= AT_ONCE && !letter->is_test) || must_wait_its_turn(outbox, i))
            continue;
        if (letter->due_ms > now_ms) {
            due_ms = earlier(due_ms, letter->due_ms);
            continue;
        }
        outbox->running++;
        letter->run = command_run(timer->loop, outbox->settings, letter->alert, on_done, letter);
    }
    if (due_ms != TIME_NEVER)
        wake(outbox, due_ms - now_ms);
}

Outbox *outbox_new(uv_loop_t *loop, const AlertSettings *settings, Database *database, Log *log)
{
    Outbox *outbox = memory_new(1, sizeof *outbox);
    *outbox = (Outbox){.settings = settings, .database = database, .log = log};
    uv_timer_init(loop, &outbox->timer);
    outbox->timer.data = outbox;
    outbox_refill(outbox);
    return outbox;
}

void outbox_free(Outbox *outbox)
{
    if (!outbox)
        return;
    while (outbox->letter_count > 0) {
        if (outbox->letters[0]->run)
            command_cancel(outbox->letters[0]->run);
        drop(outbox, outbox->letters[0]);
    }
    json_decref(outbox->last_error);
    json_decref(outbox->last_test);
    handle_discard(outbox);
}

json_t *outbox_json(const Outbox *outbox)
{
    int64_t waiting = outbox->letter_count + database_number(outbox->database,
                                                             "SELECT count(*) FROM alerts WHERE number > ?",
                                                             json_pack("[I]", outbox->last_number), 0);
    shrug_off_failure(outbox->database);
    return json_pack("{sb sI sI sI sO? sO?}", "command", outbox->settings->command != NULL, "waiting",
                     waiting, "delivered", outbox->delivered, "failures", outbox->failures, "last_error",
                     outbox->last_error, "last_test", outbox->last_test);
}
