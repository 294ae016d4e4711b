#include "coordinator/desk/verdict_log.h"

#include "common/base/memory.h"
#include "coordinator/desk/forms.h"
#include "coordinator/incidents/sentence.h"

/* What has been said about one subject. */
typedef struct {
    Epoch through;     /* news about this epoch or an earlier one is a revision */
    Epoch provisional; /* the start of the last verdict that was logged as provisional, or 0 */
    State state;       /* of that verdict */
    bool judged;       /* it has agreed or disagreed at some time */
} Told;

struct VerdictLog {
    Log *log;
    const Fleet *fleet;
    const Coordinator *core;
    Told *told;
    int64_t now_ms;
    bool holding;
    Change held;
};

static char *span_describe(const Fleet *fleet, int64_t now_ms, const Change *change)
{
    ScalarText first = {"the start"};
    if (change->first != EPOCH_DAWN)
        first = time_describe(fleet, change->first * fleet->epoch_ms, now_ms);
    if (change->last == EPOCH_NEVER)
        return memory_format("since %s", first.text);
    ScalarText last = time_describe(fleet, change->last * fleet->epoch_ms, now_ms);
    if (strcmp(first.text, last.text) == 0)
        return memory_format("at %s", first.text);
    return memory_format("from %s to %s", first.text, last.text);
}

static char *grounds_describe(const Fleet *fleet, const Change *change, const Evidence *evidence)
{
    if (change->is.reason != REASON_NONE)
        return memory_copy_text(reason_name(change->is.reason));
    if (change->is.state == STATE_UNJUDGED)
        return memory_copy_text("too few neighbors have a reading");
    return evidence ? evidence_describe(fleet, change->subject, evidence) : NULL;
}

static json_t *change_json(const Fleet *fleet, const Change *change, const Evidence *evidence)
{
    bool pair = fleet->subjects[change->subject].peer != FLEET_NONE;
    json_t *fields = subject_json(fleet, change->subject);
    json_object_update_new(
        fields,
        json_pack("{ss ss ss sb so? so? so? so?}", "state", state_name(change->is.state, pair), "reason",
                  reason_name(change->is.reason), "was", state_name(change->was.state, pair), "confirmed",
                  change->is.certainty == CERTAINTY_CONFIRMED, "since_ms",
                  epoch_time_json(fleet, change->first), "first_epoch",
                  change->first == EPOCH_DAWN ? NULL : json_integer(change->first), "last_epoch",
                  change->last == EPOCH_NEVER ? NULL : json_integer(change->last), "evidence",
                  evidence ? evidence_json(fleet, change->subject, evidence) : NULL));
    return fields;
}

/* NULL unless the latest numbers are from the change's own epochs, and of a usable reading. */
static const Evidence *evidence_of(const VerdictLog *lines, const Change *change)
{
    const Evidence *evidence = coordinator_evidence(lines->core, change->subject);
    bool fits = evidence && evidence->has_values && evidence->epoch >= change->first &&
                evidence->epoch <= change->last;
    return fits && change->is.reason == REASON_NONE ? evidence : NULL;
}

static void write_line(const VerdictLog *lines, const Change *change, const char *event, const char *heading)
{
    const Fleet *fleet = lines->fleet;
    const Evidence *evidence = evidence_of(lines, change);
    bool pair = fleet->subjects[change->subject].peer != FLEET_NONE;
    State state = change->is.state;
    const char *verb = pair ? "are " : state == STATE_AGREES || state == STATE_DISAGREES ? "" : "is ";
    char *who = subject_describe(fleet, change->subject), *span = span_describe(fleet, lines->now_ms, change);
    char *grounds = grounds_describe(fleet, change, evidence);
    bool tell_was = change->was.state != state && change->was.reason != REASON_NO_RECORD;
    /* The node's own `stopped` line has said it for all of its sensors. */
    Level level = change->is.reason == REASON_STOPPED ? LEVEL_DETAIL : LEVEL_INFO;
    log_event(lines->log, level, event, change_json(fleet, change, evidence), "%s%s %s%s %s%s%s (%s%s%s)",
              heading, who, verb, state_name(state, pair), span, grounds ? ": " : "", grounds ? grounds : "",
              change->is.certainty == CERTAINTY_CONFIRMED ? "confirmed" : "provisional",
              tell_was ? "; was " : "", tell_was ? state_name(change->was.state, pair) : "");
    free(who);
    free(span);
    free(grounds);
}

static bool is_judged(const Verdict *verdict)
{
    return verdict->state == STATE_AGREES || verdict->state == STATE_DISAGREES;
}

/* Nodes never start at quite the same moment. What passes meanwhile would only alarm a newcomer. */
static bool is_part_of_starting(const Change *change)
{
    if (change->is.state == STATE_UNKNOWN)
        return change->is.reason != REASON_WARMING_UP && change->is.reason != REASON_SETTINGS_DIFFER;
    return change->last != EPOCH_NEVER &&
           (change->is.state == STATE_UNREACHABLE || change->is.state == STATE_UNJUDGED);
}

static void write_news(const VerdictLog *lines, const Change *change, Told *told)
{
    State state = change->is.state;
    told->judged |= is_judged(&change->is) || is_judged(&change->was);
    if (!told->judged && is_part_of_starting(change))
        return;
    bool pair = lines->fleet->subjects[change->subject].peer != FLEET_NONE;
    bool is_urgent =
        state == STATE_DISAGREES || (pair && state == STATE_AGREES && change->was.state == STATE_DISAGREES);
    /* A death is backdated to the last vouch, but it is the news of the moment. */
    bool is_revision = change->first <= told->through && state != STATE_UNREACHABLE &&
                       change->was.reason != REASON_NO_RECORD;
    if (is_urgent && (!is_revision || change->last == EPOCH_NEVER))
        write_line(lines, change, pair ? "violation" : "outlier", pair ? "global violation: " : "outlier: ");
    else
        write_line(lines, change, is_revision ? "revision" : "verdict", is_revision ? "revision: " : "");
    if (state != STATE_AGREES && state != STATE_UNKNOWN && change->is.certainty != CERTAINTY_CONFIRMED) {
        told->provisional = change->first;
        told->state = state;
    }
}

static bool same_words(const Verdict *a, const Verdict *b)
{
    return a->state == b->state && a->reason == b->reason;
}

void verdict_log_flush(VerdictLog *lines)
{
    if (!lines->holding)
        return;
    lines->holding = false;
    const Change *change = &lines->held;
    Told *told = &lines->told[change->subject];
    /* A verdict that was logged as provisional may have begun with epochs that were confirmed already. */
    bool goes_on = same_words(&change->was, &change->is) && change->is.state == told->state;
    bool covers_told = told->provisional && told->provisional <= change->last &&
                       (change->first <= told->provisional || goes_on);
    if (covers_told)
        told->provisional = 0;
    if (!same_words(&change->was, &change->is))
        write_news(lines, change, told);
    else if (covers_told)
        write_line(lines, change, "confirmed", "");
    told->through = later(told->through, change->last == EPOCH_NEVER ? change->first : change->last);
}

void verdict_log_change(VerdictLog *lines, int64_t now_ms, const Change *change)
{
    Change *held = &lines->held;
    if (lines->holding && held->subject == change->subject && held->last + 1 == change->first &&
        same_words(&held->is, &change->is) && same_words(&held->was, &change->was)) {
        held->last = change->last;
        held->is.certainty = (uint8_t)earlier(held->is.certainty, change->is.certainty);
        return;
    }
    verdict_log_flush(lines);
    *held = *change;
    lines->holding = true;
    lines->now_ms = now_ms;
}

void verdict_log_restore(VerdictLog *lines, uint32_t subject, Epoch through)
{
    lines->told[subject].through = through;
}

VerdictLog *verdict_log_new(Log *log, const Fleet *fleet, const Coordinator *core)
{
    VerdictLog *lines = memory_new(1, sizeof *lines);
    *lines = (VerdictLog){log, fleet, core, memory_new(fleet->subject_count, sizeof(Told))};
    return lines;
}

void verdict_log_free(VerdictLog *lines)
{
    verdict_log_flush(lines);
    free(lines->told);
    free(lines);
}
