#include "daemon/core/reporter.h"

#include "common/base/memory.h"
#include "common/wire/arena.h"
#include "daemon/core/slice.h"

enum {
    /* A report that has been repeated this often gives way to a newer one: our datagrams may be arriving
     * even though the receipts are not. */
    STALE_TRIES = 6,
};

void reporter_init(Reporter *reporter, Engine *engine)
{
    Endpoint *endpoint = engine->endpoint;
    *reporter = (Reporter){
        .engine = engine,
        .session = endpoint_session(endpoint, PARTY_COORDINATOR),
        .copies = memory_new(engine->subject_count, sizeof(Copy)),
        .look_ms = TIME_NEVER,
        .heartbeat = endpoint->first_epoch,
        .awaited = EPOCH_NEVER,
    };
    for (uint32_t i = 0; i < engine->subject_count; i++) {
        const Run *start = engine->subjects[i].timeline.runs;
        timeline_start(&reporter->copies[i].told, start->first, &start->verdict);
        reporter->copies[i].in_flight = EPOCH_NEVER;
    }
}

void reporter_free(Reporter *reporter)
{
    for (uint32_t i = 0; i < reporter->engine->subject_count; i++)
        timeline_free(&reporter->copies[i].told);
    free(reporter->copies);
    free(reporter->flight);
}

static bool is_shared(const Reporter *reporter, const Subject *subject)
{
    return session_shares_monitor(reporter->session, subject->sensor->monitor);
}

static void report_everything(Reporter *reporter)
{
    for (uint32_t i = 0; i < reporter->engine->subject_count; i++)
        reporter->copies[i].due = true;
    reporter->due = reporter->outdated = true;
    reporter->routine = false;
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

static void find_news(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    for (uint32_t i = 0; engine->restated && i < engine->subject_count; i++) {
        Copy *copy = &reporter->copies[i];
        if (differs(&engine->subjects[i].timeline, &copy->told, engine->subjects[i].changed)) {
            copy->is_news = copy->due = reporter->due = reporter->outdated = true;
            reporter->routine = false;
        }
    }
    engine->restated = false;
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

/* Forgets what is confirmed and stored. While the coordinator is away, twice the history in changes of
 * verdict is kept; beyond that the oldest go, and the coordinator shows a gap. */
static void trim(Reporter *reporter, uint32_t index)
{
    const Engine *engine = reporter->engine;
    Subject *subject = &engine->subjects[index];
    Copy *copy = &reporter->copies[index];
    Timeline *timeline = &subject->timeline;
    Epoch first = earlier(first_needed(engine, subject), earlier(copy->in_flight, engine->epoch));
    int64_t excess = timeline->count - 2 * engine->timing->kept_epochs;
    if (excess > 0)
        first = later(first, earlier(timeline->runs[excess].first, engine->floor));
    timeline_trim(timeline, first);
    timeline_trim(&copy->told, first);
}

typedef enum {
    LANDING_STORED,
    LANDING_UNKNOWN, /* the next report covers the same ranges again */
    LANDING_FAILED,  /* and is due at once */
} Landing;

/* Ends the report in flight. */
static void land(Reporter *reporter, Landing landing)
{
    for (uint32_t i = 0; i < reporter->engine->subject_count; i++) {
        Copy *copy = &reporter->copies[i];
        Subject *subject = &reporter->engine->subjects[i];
        if (copy->in_flight == EPOCH_NEVER)
            continue;
        if (landing != LANDING_STORED)
            subject->changed = earlier(subject->changed, copy->in_flight);
        if (landing == LANDING_FAILED) {
            copy->due = true;
            copy->is_news |= copy->flew_as_news;
        }
        copy->in_flight = EPOCH_NEVER;
        trim(reporter, i);
    }
    reporter->due |= landing == LANDING_FAILED;
    free(reporter->flight);
    reporter->flight = NULL;
}

static void set_silent(Reporter *reporter, bool silent)
{
    if (reporter->session->silent != silent)
        endpoint_notify(reporter->engine->endpoint, reporter->session,
                        (PartyEvent){silent ? PARTY_SILENT : PARTY_BACK});
    reporter->session->silent = silent;
}

static void receive_receipt(Reporter *reporter, const Inbound *inbound)
{
    Engine *engine = reporter->engine;
    Arena arena;
    const Wire__Receipt *receipt =
        arena_unpack(&arena, &wire__receipt__descriptor, inbound->payload, inbound->size);
    if (!receipt || receipt->stored > reporter->number) {
        endpoint_drop(engine->endpoint, DROP_MALFORMED);
        return;
    }
    /* Even a receipt for a report that has given way shows that the next one will come too. */
    if (reporter->flight && receipt->stored > reporter->receipted) {
        reporter->receipted = receipt->stored;
        reporter->tries = 1;
        reporter->retry_ms = engine->now_ms + timing_retry_ms(engine->timing, STALE_TRIES);
        set_silent(reporter, false);
    }
    if (reporter->flight && receipt->stored == reporter->number)
        land(reporter, LANDING_STORED);
    if (receipt->overdue && !reporter->flight) {
        credit_asked(&reporter->credit);
        report_everything(reporter);
    }
    if (receipt->confirm) {
        engine_hurry(engine, engine->epoch);
        reporter->awaited = engine->epoch;
    }
}

void reporter_receive(Reporter *reporter, const Inbound *inbound)
{
    Engine *engine = reporter->engine;
    if (inbound->type == MESSAGE_RECEIPT)
        receive_receipt(reporter, inbound);
    reporter->echoed |= inbound->echoed && reporter->session->silent;
    if (!inbound->new_boot)
        return;
    /* It has only what it had stored, and keeps no doubts there. */
    land(reporter, LANDING_FAILED);
    reporter->tries = 0;
    for (uint32_t i = 0; i < engine->subject_count; i++)
        engine->subjects[i].changed = engine->subjects[i].timeline.runs[0].first;
    report_everything(reporter);
}

void reporter_leave(Reporter *reporter)
{
    reporter->awaited = reporter->engine->epoch;
    report_everything(reporter);
}

static void copy_range(Timeline *to, const Timeline *from, Epoch first, Epoch last)
{
    for (uint32_t run = timeline_find(from, first); run < from->count && from->runs[run].first <= last; run++)
        timeline_set(to, later(first, from->runs[run].first), earlier(last, timeline_run_last(from, run)),
                     &from->runs[run].verdict);
}

/* False if the report is full before the subject is up to date. */
static bool include(Reporter *reporter, ReportDraft *draft, uint32_t index, bool *has_news)
{
    const Engine *engine = reporter->engine;
    Subject *subject = &engine->subjects[index];
    Copy *copy = &reporter->copies[index];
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
static bool include_all(Reporter *reporter, ReportDraft *draft, Urgency urgency, bool *has_news)
{
    const Engine *engine = reporter->engine;
    for (uint32_t n = 0; n < engine->subject_count; n++) {
        uint32_t i = (reporter->cursor + n) % engine->subject_count;
        const Copy *copy = &reporter->copies[i];
        Urgency own = copy->is_news ? URGENCY_NEWS : copy->due ? URGENCY_DUE : URGENCY_NONE;
        if (own != urgency || copy->in_flight != EPOCH_NEVER || !is_shared(reporter, &engine->subjects[i]))
            continue;
        if (!include(reporter, draft, i, has_news)) {
            reporter->cursor = i;
            return false;
        }
    }
    return true;
}

static void transmit(Reporter *reporter, Wire__Report *report, TrafficKind kind)
{
    Endpoint *endpoint = reporter->engine->endpoint;
    reporter->sent_ms = reporter->engine->now_ms;
    report->clock_ms = (uint64_t)reporter->sent_ms;
    report->unanswered = reporter->tries - 1;
    report->datagrams_sent = traffic_datagrams(&endpoint->traffic);
    report->bytes_sent = traffic_bytes(&endpoint->traffic);
    endpoint_send(endpoint, reporter->session, MESSAGE_REPORT, kind, &report->base);
}

static void send_new(Reporter *reporter)
{
    const Engine *engine = reporter->engine;
    ReportDraft draft;
    draft_begin(&draft);
    bool has_news = false;
    reporter->outdated = false;
    draft.report.behind = !include_all(reporter, &draft, URGENCY_NEWS, &has_news);
    reporter->due = draft.report.behind || !include_all(reporter, &draft, URGENCY_DUE, &has_news);
    /* Where the rest fits too, this report takes the place of a heartbeat. The first interval is shorter,
     * by an amount that differs between nodes, so that they do not all beat at once. */
    int64_t interval = engine->timing->heartbeat_epochs;
    if (reporter->number == 0)
        interval -= engine->endpoint->fleet->nodes[engine->endpoint->party].id % interval;
    if (!reporter->due && engine->subject_count <= MAX_SLICES / 4 &&
        include_all(reporter, &draft, URGENCY_NONE, &has_news))
        reporter->heartbeat = engine->epoch + interval;

    draft.report.number = ++reporter->number;
    draft.report.epoch = (uint64_t)engine->epoch;
    draft.report.leaving = engine->leaving;
    draft.report.no_receipt = credit_spend(&reporter->credit, reporter->routine && !reporter->due);
    reporter->routine = false;
    transmit(reporter, &draft.report,
             has_news              ? TRAFFIC_REPORT
             : reporter->tries > 1 ? TRAFFIC_REPEAT
                                   : TRAFFIC_HEARTBEAT);
    if (draft.report.no_receipt) {
        land(reporter, LANDING_UNKNOWN);
        reporter->tries = 0;
    } else {
        reporter->flight = memory_resize(NULL, wire__report__get_packed_size(&draft.report), 1);
        reporter->flight_size = wire__report__pack(&draft.report, reporter->flight);
    }
}

static void send_report(Reporter *reporter)
{
    if (reporter->flight && reporter->outdated && reporter->tries > STALE_TRIES)
        land(reporter, LANDING_FAILED);
    Arena arena;
    if (reporter->flight)
        transmit(reporter,
                 arena_unpack(&arena, &wire__report__descriptor, reporter->flight, reporter->flight_size),
                 TRAFFIC_REPEAT);
    else
        send_new(reporter);
}

static void try_sending(Reporter *reporter)
{
    const Engine *engine = reporter->engine;
    if (reporter->tries >= PATIENCE_TRIES)
        set_silent(reporter, true);
    reporter->tries += reporter->tries < UINT32_MAX;
    reporter->retry_ms = engine->now_ms + timing_retry_ms(engine->timing, reporter->tries);
    if (!session_usable(reporter->session) || timing_greets_too(reporter->tries))
        endpoint_greet(engine->endpoint, reporter->session, engine->now_ms);
    /* A coordinator that seems dead gets each report once, in case it only cannot answer. */
    if (session_usable(reporter->session) && (!reporter->session->silent || reporter->outdated))
        send_report(reporter);
}

static void look(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    reporter->look_ms = TIME_NEVER;
    find_news(reporter);
    if (engine->epoch < reporter->heartbeat)
        return;
    reporter->heartbeat = engine->epoch + engine->timing->heartbeat_epochs;
    bool routine = !reporter->due && !reporter->flight;
    report_everything(reporter);
    reporter->routine = routine;
    if (routine)
        credit_heartbeat_due(&reporter->credit, engine->timing, reporter->sent_ms);
    for (uint32_t i = 0; i < engine->subject_count; i++)
        trim(reporter, i);
    if (reporter->tries > STALE_TRIES)
        reporter->retry_ms = engine->now_ms;
}

/* Looks at the timelines once the epoch has settled: a verdict may swing while the nodes take their turns,
 * or while an answer is on its way. Returns when to come back. */
static int64_t look_when_settled(Reporter *reporter)
{
    const Engine *engine = reporter->engine;
    const Timing *timing = engine->timing;
    if (reporter->look_ms == TIME_NEVER && !engine->restated && engine->epoch < reporter->heartbeat)
        return TIME_NEVER;
    if (reporter->look_ms == TIME_NEVER)
        reporter->look_ms =
            later(engine->epoch * timing->epoch_ms + timing->settle_ms, engine->now_ms + timing->slot_ms);
    int64_t look_ms = reporter->look_ms + (engine->awaiting ? timing->retry_ms : 0);
    if (engine->now_ms < look_ms)
        return look_ms;
    look(reporter);
    return TIME_NEVER;
}

int64_t reporter_flush(Reporter *reporter)
{
    const Engine *engine = reporter->engine;
    if (engine->settled >= reporter->awaited) {
        reporter->awaited = EPOCH_NEVER;
        report_everything(reporter);
    }
    int64_t look_ms = look_when_settled(reporter);
    if (reporter->routine && engine->now_ms < reporter->credit.hold_ms)
        return earlier(look_ms, reporter->credit.hold_ms);

    bool usable = session_usable(reporter->session);
    bool ready = reporter->due && look_ms == TIME_NEVER && engine->epoch >= engine->endpoint->first_epoch;
    if (usable && !reporter->flight)
        reporter->tries = 0;
    if (reporter->tries == 0 ? ready || !usable : engine->now_ms >= reporter->retry_ms)
        try_sending(reporter);
    else if (reporter->echoed && usable && reporter->flight)
        send_report(reporter);
    reporter->echoed = false;
    return earlier(look_ms, reporter->tries ? reporter->retry_ms : TIME_NEVER);
}

bool reporter_done(const Reporter *reporter)
{
    const Engine *engine = reporter->engine;
    return reporter->session->silent || engine->epoch < engine->endpoint->first_epoch ||
           (!reporter->flight && !reporter->due && reporter->awaited == EPOCH_NEVER);
}
