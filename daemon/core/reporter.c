#include "daemon/core/reporter.h"

#include "common/base/memory.h"
#include "common/wire/arena.h"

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
        .look_ms = TIME_NEVER,
        .heartbeat = endpoint->first_epoch,
        .awaited = EPOCH_NEVER,
    };
    backlog_init(&reporter->backlog, engine, reporter->session);
}

void reporter_free(Reporter *reporter)
{
    backlog_free(&reporter->backlog);
    free(reporter->flight);
}

static void report_everything(Reporter *reporter)
{
    backlog_make_all_due(&reporter->backlog);
    reporter->outdated = true;
    reporter->routine = false;
}

static void land(Reporter *reporter, Landing landing)
{
    backlog_land(&reporter->backlog, landing);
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
    if (inbound->type == MESSAGE_RECEIPT)
        receive_receipt(reporter, inbound);
    reporter->echoed |= inbound->echoed && reporter->session->silent;
    if (!inbound->new_boot)
        return;
    land(reporter, LANDING_FAILED);
    reporter->tries = 0;
    backlog_rewind(&reporter->backlog);
    report_everything(reporter);
}

void reporter_leave(Reporter *reporter)
{
    reporter->awaited = reporter->engine->epoch;
    report_everything(reporter);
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
    Contents contents = backlog_fill(&reporter->backlog, &draft);
    /* The first interval is shorter, by an amount that differs between nodes, so that they do not all beat
     * at once. */
    int64_t interval = engine->timing->heartbeat_epochs;
    if (reporter->number == 0)
        interval -= engine->endpoint->fleet->nodes[engine->endpoint->party].id % interval;
    if (contents.has_all)
        reporter->heartbeat = engine->epoch + interval;

    draft.report.number = ++reporter->number;
    draft.report.epoch = (uint64_t)engine->epoch;
    draft.report.leaving = engine->leaving;
    draft.report.no_receipt = credit_spend(&reporter->credit, reporter->routine && !reporter->backlog.due);
    reporter->routine = reporter->outdated = false;
    TrafficKind without_news = reporter->tries > 1 ? TRAFFIC_REPEAT : TRAFFIC_HEARTBEAT;
    transmit(reporter, &draft.report, contents.has_news ? TRAFFIC_REPORT : without_news);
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
    reporter->retry_ms = engine->now_ms + timing_retry_ms(engine->timing, reporter->tries) +
                         (reporter->tries == 1 ? reporter->session->round_trip_ms : 0);
    if (session_needs_greeting(reporter->session, reporter->tries))
        endpoint_greet(engine->endpoint, reporter->session, engine->now_ms);
    /* A coordinator that seems dead gets each report once, in case it only cannot answer. */
    if (session_usable(reporter->session) && (!reporter->session->silent || reporter->outdated))
        send_report(reporter);
}

static void look(Reporter *reporter)
{
    Engine *engine = reporter->engine;
    reporter->look_ms = TIME_NEVER;
    if (backlog_find_news(&reporter->backlog)) {
        reporter->outdated = true;
        reporter->routine = false;
    }
    if (engine->epoch < reporter->heartbeat)
        return;
    reporter->heartbeat = engine->epoch + engine->timing->heartbeat_epochs;
    bool routine = !reporter->backlog.due && !reporter->flight;
    report_everything(reporter);
    reporter->routine = routine;
    if (routine)
        credit_heartbeat_due(&reporter->credit, engine->timing, reporter->sent_ms);
    backlog_trim(&reporter->backlog);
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
    /* A neighbor's return unsettles verdicts again, and no heartbeat will follow to confirm them. */
    if (engine->leaving && engine->settled < engine->epoch)
        reporter->awaited = engine->epoch;
    if (engine->settled >= reporter->awaited) {
        reporter->awaited = EPOCH_NEVER;
        report_everything(reporter);
    }
    int64_t look_ms = look_when_settled(reporter);
    if (reporter->routine && engine->now_ms < reporter->credit.hold_ms)
        return earlier(look_ms, reporter->credit.hold_ms);

    bool usable = session_usable(reporter->session);
    bool ready =
        reporter->backlog.due && look_ms == TIME_NEVER && engine->epoch >= engine->endpoint->first_epoch;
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
           (!reporter->flight && !reporter->backlog.due && reporter->awaited == EPOCH_NEVER);
}
