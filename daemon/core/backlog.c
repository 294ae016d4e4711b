#include "daemon/core/backlog.h"

#include "common/base/memory.h"

void backlog_init(Backlog *backlog, Engine *engine, const Session *session)
{
    *backlog = (Backlog){engine, session, memory_new(engine->subject_count, sizeof(Copy))};
    for (uint32_t i = 0; i < engine->subject_count; i++) {
        const Run *start = engine->subjects[i].timeline.runs;
        timeline_start(&backlog->copies[i].told, start->first, &start->verdict);
        backlog->copies[i].in_flight = EPOCH_NEVER;
    }
}

void backlog_free(Backlog *backlog)
{
    for (uint32_t i = 0; i < backlog->engine->subject_count; i++)
        timeline_free(&backlog->copies[i].told);
    free(backlog->copies);
}

void backlog_make_all_due(Backlog *backlog)
{
    for (uint32_t i = 0; i < backlog->engine->subject_count; i++)
        backlog->copies[i].due = true;
    backlog->due = true;
}

void backlog_rewind(Backlog *backlog)
{
    for (uint32_t i = 0; i < backlog->engine->subject_count; i++)
        backlog->engine->subjects[i].changed = backlog->engine->subjects[i].timeline.runs[0].first;
}

/* Whether the timeline says anything that the coordinator would not assume. */
static bool differs(const Timeline *timeline, const Timeline *told, Epoch first)
{
    for (Epoch epoch = later(first, timeline->runs[0].first); epoch < EPOCH_NEVER;) {
        uint32_t ours = timeline_find(timeline, epoch), theirs = timeline_find(told, epoch);
        if (!verdict_says_same(&timeline->runs[ours].verdict, &told->runs[theirs].verdict))
            return true;
        epoch = earlier(timeline_run_last(timeline, ours), timeline_run_last(told, theirs)) + 1;
    }
    return false;
}

bool backlog_find_news(Backlog *backlog)
{
    Engine *engine = backlog->engine;
    bool found = false;
    for (uint32_t i = 0; engine->restated && i < engine->subject_count; i++) {
        Copy *copy = &backlog->copies[i];
        if (differs(&engine->subjects[i].timeline, &copy->told, engine->subjects[i].changed))
            copy->is_news = copy->due = backlog->due = found = true;
    }
    engine->restated = false;
    return found;
}

/* The first epoch that must be kept: a new coordinator needs doubts again, to resolve them. */
static Epoch first_needed(const Engine *engine, const Subject *subject)
{
    const Timeline *timeline = &subject->timeline;
    for (uint32_t run = 0; run < timeline->count; run++) {
        const Verdict *verdict = &timeline->runs[run].verdict;
        if (verdict->certainty != CERTAINTY_CONFIRMED ||
            (verdict->in_doubt &&
             timeline_run_last(timeline, run) >= engine_horizon(engine) - engine->timing->kept_epochs))
            return earlier(timeline->runs[run].first, subject->changed);
    }
    return subject->changed;
}

static void trim(Backlog *backlog, uint32_t index)
{
    const Engine *engine = backlog->engine;
    Subject *subject = &engine->subjects[index];
    Copy *copy = &backlog->copies[index];
    Timeline *timeline = &subject->timeline;
    Epoch first = earlier(first_needed(engine, subject), earlier(copy->in_flight, engine->epoch));
    int64_t excess = timeline->count - 2 * engine->timing->kept_epochs;
    if (excess > 0)
        first = later(first, earlier(timeline->runs[excess].first, engine->floor));
    timeline_trim(timeline, first);
    timeline_trim(&copy->told, first);
}

void backlog_trim(Backlog *backlog)
{
    for (uint32_t i = 0; i < backlog->engine->subject_count; i++)
        trim(backlog, i);
}

static bool is_shared(const Backlog *backlog, const Subject *subject)
{
    return session_shares_monitor(backlog->session, subject->sensor->monitor);
}

void backlog_land(Backlog *backlog, Landing landing)
{
    for (uint32_t i = 0; i < backlog->engine->subject_count; i++) {
        Copy *copy = &backlog->copies[i];
        Subject *subject = &backlog->engine->subjects[i];
        if (!is_shared(backlog, subject))
            trim(backlog, i); /* it is never in flight */
        if (copy->in_flight == EPOCH_NEVER)
            continue;
        if (landing != LANDING_STORED)
            subject->changed = earlier(subject->changed, copy->in_flight);
        if (landing == LANDING_FAILED) {
            copy->due = true;
            copy->is_news |= copy->flew_as_news;
        }
        copy->in_flight = EPOCH_NEVER;
        trim(backlog, i);
    }
    backlog->due |= landing == LANDING_FAILED;
}

static void copy_range(Timeline *to, const Timeline *from, Epoch first, Epoch last)
{
    for (uint32_t run = timeline_find(from, first); run < from->count && from->runs[run].first <= last; run++)
        timeline_set(to, later(first, from->runs[run].first), earlier(last, timeline_run_last(from, run)),
                     &from->runs[run].verdict);
}

/* False if the report is full before the subject is up to date. */
static bool include(Backlog *backlog, ReportDraft *draft, uint32_t index, bool *has_news)
{
    const Engine *engine = backlog->engine;
    Subject *subject = &engine->subjects[index];
    Copy *copy = &backlog->copies[index];
    Epoch first = later(subject->timeline.runs[0].first, earlier(subject->changed, engine->epoch));
    Epoch last = draft_add_slice(draft, engine, subject, first);
    if (last < first)
        return false;
    bool whole = last == engine->epoch;
    copy_range(&copy->told, &subject->timeline, first, whole ? EPOCH_NEVER : last);
    *has_news |= copy->flew_as_news = copy->is_news;
    copy->in_flight = first;
    subject->changed = whole ? EPOCH_NEVER : last + 1;
    copy->due &= !whole;
    copy->is_news &= !whole;
    return whole;
}

typedef enum {
    URGENCY_NONE,
    URGENCY_DUE,
    URGENCY_NEWS,
} Urgency;

/* True if all subjects of that urgency fit. */
static bool include_all(Backlog *backlog, ReportDraft *draft, Urgency urgency, bool *has_news)
{
    const Engine *engine = backlog->engine;
    for (uint32_t n = 0; n < engine->subject_count; n++) {
        uint32_t i = (backlog->cursor + n) % engine->subject_count;
        const Copy *copy = &backlog->copies[i];
        Urgency own = copy->is_news ? URGENCY_NEWS : copy->due ? URGENCY_DUE : URGENCY_NONE;
        if (own != urgency || copy->in_flight != EPOCH_NEVER || !is_shared(backlog, &engine->subjects[i]))
            continue;
        if (!include(backlog, draft, i, has_news)) {
            backlog->cursor = i;
            return false;
        }
    }
    return true;
}

Contents backlog_fill(Backlog *backlog, ReportDraft *draft)
{
    Contents contents = {0};
    draft->report.behind = !include_all(backlog, draft, URGENCY_NEWS, &contents.has_news);
    backlog->due = draft->report.behind || !include_all(backlog, draft, URGENCY_DUE, &contents.has_news);
    /* A node with many subjects would only fill each report with some of them. */
    contents.has_all = !backlog->due && backlog->engine->subject_count <= MAX_SLICES / 4 &&
                       include_all(backlog, draft, URGENCY_NONE, &contents.has_news);
    return contents;
}
