/* Which nodes are there: their boots, their silences, and their receipts. */
#include "coordinator/core/coordinator.h"

#include "common/base/memory.h"
#include "common/wire/arena.h"
#include "coordinator/core/report.h"
#include "coordinator/core/resolution.h"

enum {
    ROLL_CALLS = 4,
    /* With 30% loss, this many replies in a row are lost once in half a million. */
    ONE_WAY_REPLIES = 11,
};

Coordinator *coordinator_new(const Fleet *fleet, int64_t now_ms, const BootSeed *seed, const Shell *shell,
                             const Observer *observer)
{
    Coordinator *coordinator = memory_new(1, sizeof *coordinator);
    *coordinator = (Coordinator){
        .fleet = fleet,
        .observer = *observer,
        .started_ms = now_ms,
        .sweep_ms = now_ms,
        .records = memory_new(fleet->subject_count, sizeof(Record)),
        .authors = memory_new(fleet->node_count, sizeof(Author)),
        .owed = memory_new(fleet->node_count, sizeof(uint32_t)),
    };
    endpoint_init(&coordinator->endpoint, fleet, PARTY_COORDINATOR, now_ms / fleet->epoch_ms, seed, shell);
    for (uint32_t i = 0; i < fleet->subject_count; i++) {
        Record *record = &coordinator->records[i];
        timeline_start(&record->reported, EPOCH_DAWN, &(Verdict){STATE_UNKNOWN, REASON_NO_RECORD});
        timeline_start(&record->resolved, EPOCH_DAWN, &(Verdict){STATE_UNKNOWN, REASON_NO_RECORD});
        record->doubted = EPOCH_DAWN - 1;
    }
    for (uint32_t i = 0; i < fleet->node_count; i++)
        coordinator->authors[i] = (Author){endpoint_session(&coordinator->endpoint, i), .last = EPOCH_NEVER};
    coordinator->survey = survey_new(&coordinator->endpoint);
    return coordinator;
}

void coordinator_free(Coordinator *coordinator)
{
    if (!coordinator)
        return;
    for (uint32_t i = 0; i < coordinator->fleet->subject_count; i++) {
        timeline_free(&coordinator->records[i].reported);
        timeline_free(&coordinator->records[i].resolved);
        free(coordinator->records[i].evidence);
    }
    survey_free(coordinator->survey);
    endpoint_free(&coordinator->endpoint);
    free(coordinator->records);
    free(coordinator->authors);
    free(coordinator->owed);
    free(coordinator);
}

Epoch coordinator_oldest_needed(const Coordinator *coordinator, Epoch present)
{
    return present - 2 * coordinator->endpoint.timing.kept_epochs;
}

void coordinator_restore(Coordinator *coordinator, uint32_t subject, Epoch first, const Verdict *verdict)
{
    Record *record = &coordinator->records[subject];
    Timeline *timelines[] = {&record->reported, &record->resolved};
    for (size_t i = 0; i < COUNT_OF(timelines); i++) {
        /* A node may report epochs from before a store's first run, unless that run is confirmed. */
        if (!record->restored && verdict->certainty == CERTAINTY_CONFIRMED)
            timeline_trim(timelines[i], first);
        timeline_set(timelines[i], first, EPOCH_NEVER, verdict);
    }
    record->restored = true;
}

static void set_reach(Coordinator *coordinator, uint32_t node, Reach reach)
{
    Author *author = &coordinator->authors[node];
    Reach was = author->reach;
    author->reach = reach;
    author->session->silent = reach != REACH_GOOD;
    if (was == reach)
        return;
    /* Joining and wrong clocks are told by the handshake. */
    if (reach == REACH_SILENT || reach == REACH_STOPPED)
        endpoint_notify(&coordinator->endpoint, author->session,
                        (PartyEvent){reach == REACH_SILENT ? PARTY_SILENT : PARTY_STOPPED});
    else if (reach == REACH_GOOD && was != REACH_AWAITED && author->number > 0)
        endpoint_notify(&coordinator->endpoint, author->session, (PartyEvent){PARTY_BACK});
    for_each_subject(coordinator, node, EPOCH_DAWN, resolve_subject);
}

static void distrust_clock(Coordinator *coordinator, int64_t now_ms, uint32_t node)
{
    if (coordinator->authors[node].reach != REACH_WRONG_CLOCK)
        coordinator->authors[node].misdated = now_ms / coordinator->fleet->epoch_ms;
    set_reach(coordinator, node, REACH_WRONG_CLOCK);
}

static void forget_from(Coordinator *coordinator, uint32_t subject, Epoch first)
{
    timeline_set_open(&coordinator->records[subject].reported, first, EPOCH_NEVER,
                      &(Verdict){STATE_UNKNOWN, REASON_NO_RECORD});
}

/* The node is alive and has a vote, but what it says of this subject cannot be read. */
static void note_other_settings(Coordinator *coordinator, uint32_t subject, Epoch present)
{
    const Author *author = &coordinator->authors[subject_node(coordinator->fleet, subject)];
    if (session_shares_monitor(author->session, coordinator->fleet->subjects[subject].monitor))
        return;
    Timeline *reported = &coordinator->records[subject].reported;
    Epoch first =
        later(timeline_first_open(reported),
              author->session->settings ? author->session->first_epoch : coordinator->endpoint.first_epoch);
    Verdict verdict = {STATE_UNKNOWN, REASON_SETTINGS_DIFFER};
    timeline_set_open(reported, first, EPOCH_NEVER, &verdict);
    verdict.certainty = CERTAINTY_UNLESS_RETURN;
    timeline_set_open(reported, first, present, &verdict);
    resolve_subject(coordinator, subject, first);
}

/* What earlier boots had not vouched for is lost. A wrong clock must not date this. */
static void introduce(Coordinator *coordinator, int64_t now_ms, uint32_t node)
{
    Author *author = &coordinator->authors[node];
    Epoch first = author->session->first_epoch;
    bool has_restarted = author->heard_ms || first >= now_ms / coordinator->fleet->epoch_ms;
    if (author->session->settings) {
        for_each_subject(coordinator, node, first, seal_subject);
        if (has_restarted)
            for_each_subject(coordinator, node, first, forget_from);
    }
    for_each_subject(coordinator, node, now_ms / coordinator->fleet->epoch_ms, note_other_settings);
    author->introduced = true;
    author->gone = false;
    author->last = EPOCH_NEVER;
    author->heard_ms = now_ms;
    set_reach(coordinator, node, REACH_GOOD);
    for_each_subject(coordinator, node, EPOCH_DAWN, resolve_subject);
}

static void receive_hello(Coordinator *coordinator, int64_t now_ms, const Inbound *inbound)
{
    uint32_t node = inbound->session->party;
    Author *author = &coordinator->authors[node];
    if (inbound->new_boot) {
        author->introduced = false;
        author->number = author->stored = author->datagrams_sent = author->bytes_sent = 0;
        author->unanswered = author->lost_receipts = 0;
    }
    if (session_clock_wrong(inbound->session))
        distrust_clock(coordinator, now_ms, node);
    else if (!author->introduced)
        introduce(coordinator, now_ms, node);
}

/* A node that keeps repeating itself although it was answered does not hear us. */
static void note_unanswered(Author *author, uint32_t unanswered)
{
    if (unanswered <= author->unanswered)
        author->lost_receipts = 0;
    else if (!author->owed_receipt)
        author->lost_receipts++;
    author->unanswered = unanswered;
}

static void catch_up_with(Coordinator *coordinator, int64_t now_ms, uint32_t node, const Wire__Report *report)
{
    Author *author = &coordinator->authors[node];
    author->heard_ms = now_ms;
    author->gone = false;
    if (report->leaving)
        author->last = (Epoch)report->epoch;
    if (session_settings_differ(author->session, coordinator->fleet))
        for_each_subject(coordinator, node, now_ms / coordinator->fleet->epoch_ms, note_other_settings);
    set_reach(coordinator, node, report->leaving ? REACH_STOPPED : REACH_GOOD);
}

static void receive_report(Coordinator *coordinator, int64_t now_ms, const Inbound *inbound)
{
    Session *session = inbound->session;
    Author *author = &coordinator->authors[session->party];
    Arena arena;
    const Wire__Report *report =
        arena_unpack(&arena, &wire__report__descriptor, inbound->payload, inbound->size);
    if (!report || !report_well_formed(coordinator, session, report)) {
        endpoint_drop(&coordinator->endpoint, DROP_MALFORMED);
        return;
    }
    endpoint_check_clock(&coordinator->endpoint, session, now_ms, (int64_t)report->clock_ms);
    if (session_clock_wrong(session)) {
        distrust_clock(coordinator, now_ms, session->party);
        return;
    }
    /* Late, or behind? Only the node can tell, from our clock in a hello. */
    if (-session->clock_offset_ms > coordinator->fleet->max_clock_skew_ms && report->number > author->number)
        endpoint_greet(&coordinator->endpoint, session, now_ms);
    if (report->number < author->number || !author->introduced)
        return;
    note_unanswered(author, report->unanswered);
    session->unechoed = 0;
    author->datagrams_sent = report->datagrams_sent;
    author->bytes_sent = report->bytes_sent;
    if (report->number > author->number)
        report_apply(coordinator, session, report);
    /* Silence means "no change" only from a node that has told all that it knows. */
    if (!report->behind)
        catch_up_with(coordinator, now_ms, session->party, report);
    author->number = report->number;
    if (report->no_receipt)
        return;
    if (!author->owed_receipt)
        coordinator->owed[coordinator->owed_count++] = session->party;
    author->owed_receipt = true;
}

void coordinator_receive(Coordinator *coordinator, int64_t now_ms, const uint8_t *datagram, size_t size,
                         const Origin *origin)
{
    Inbound inbound;
    if (!endpoint_receive(&coordinator->endpoint, now_ms, datagram, size, origin, &inbound))
        return;
    if (inbound.type == MESSAGE_HELLO)
        receive_hello(coordinator, now_ms, &inbound);
    else if (inbound.type == MESSAGE_REPORT)
        receive_report(coordinator, now_ms, &inbound);
    else if (inbound.type == MESSAGE_GOSSIP)
        survey_receive(coordinator->survey, now_ms, &inbound);
}

static void send_receipt(Coordinator *coordinator, const Author *author, bool confirm)
{
    Wire__Receipt receipt = WIRE__RECEIPT__INIT;
    receipt.stored = author->stored;
    receipt.confirm = confirm;
    endpoint_send(&coordinator->endpoint, author->session, MESSAGE_RECEIPT,
                  confirm ? TRAFFIC_HEARTBEAT : TRAFFIC_ACKNOWLEDGMENT, &receipt.base);
}

void coordinator_acknowledge(Coordinator *coordinator)
{
    for (uint32_t i = 0; i < coordinator->owed_count; i++) {
        Author *author = &coordinator->authors[coordinator->owed[i]];
        author->owed_receipt = false;
        author->stored = author->number;
        send_receipt(coordinator, author, false);
    }
    coordinator->owed_count = 0;
}

void coordinator_request_confirmation(Coordinator *coordinator, uint32_t subject)
{
    const Author *author = &coordinator->authors[subject_node(coordinator->fleet, subject)];
    if (author->reach == REACH_GOOD)
        send_receipt(coordinator, author, true);
}

/* Running nodes would not notice a new coordinator before their next heartbeat, so greet them. Until they
 * have had a moment to answer, what was restored stands. */
static void call_roll(Coordinator *coordinator, int64_t now_ms)
{
    coordinator->roll_calls++;
    for (uint32_t node = 0; node < coordinator->fleet->node_count; node++) {
        if (coordinator->authors[node].reach != REACH_AWAITED)
            continue;
        endpoint_greet(&coordinator->endpoint, coordinator->authors[node].session, now_ms);
        if (coordinator->roll_calls == 2)
            for_each_subject(coordinator, node, EPOCH_DAWN, resolve_subject);
    }
}

/* This goes to the node's configured address, as a restarted coordinator's greeting would: only a node that
 * can be reached there may send heartbeats without a receipt. */
static void ask_for_heartbeat(Coordinator *coordinator, int64_t now_ms, Author *author)
{
    Wire__Receipt receipt = WIRE__RECEIPT__INIT;
    receipt.stored = author->stored;
    receipt.overdue = true;
    Session configured = *author->session;
    configured.origin.size = 0;
    if (author->reach == REACH_GOOD)
        endpoint_send(&coordinator->endpoint, &configured, MESSAGE_RECEIPT, TRAFFIC_HEARTBEAT, &receipt.base);
    else
        endpoint_greet(&coordinator->endpoint, author->session, now_ms);
    author->asked_ms = now_ms;
}

/* When to ask for the node's heartbeat. */
static int64_t asking_time(const Coordinator *coordinator, const Author *author)
{
    const Timing *timing = &coordinator->endpoint.timing;
    if (author->reach != REACH_GOOD && author->reach != REACH_AWAITED)
        return TIME_NEVER;
    return later(later(author->heard_ms, coordinator->started_ms) + timing->overdue_ms,
                 author->asked_ms + 5 * timing->retry_ms);
}

/* When the node's silence will have lasted too long. */
static int64_t losing_time(const Coordinator *coordinator, const Author *author)
{
    if (author->reach == REACH_SILENT || author->reach == REACH_WRONG_CLOCK || author->gone)
        return TIME_NEVER;
    return later(author->heard_ms, coordinator->started_ms) + coordinator->endpoint.timing.lost_ms;
}

static void give_up_on(Coordinator *coordinator, uint32_t node)
{
    Author *author = &coordinator->authors[node];
    author->gone = author->reach == REACH_STOPPED;
    if (author->gone)
        for_each_subject(coordinator, node, EPOCH_DAWN, resolve_subject);
    else
        set_reach(coordinator, node, REACH_SILENT);
}

static void seal_if_unheard(Coordinator *coordinator, uint32_t subject, Epoch end)
{
    const Author *author = &coordinator->authors[subject_node(coordinator->fleet, subject)];
    if (losing_time(coordinator, author) == TIME_NEVER ||
        (author->reach == REACH_GOOD &&
         !session_shares_monitor(author->session, coordinator->fleet->subjects[subject].monitor)))
        seal_subject(coordinator, subject, end);
}

int64_t coordinator_deadline(const Coordinator *coordinator)
{
    return earlier(coordinator->sweep_ms, survey_deadline(coordinator->survey));
}

static void sweep(Coordinator *coordinator, int64_t now_ms)
{
    const Timing *timing = &coordinator->endpoint.timing;
    coordinator->sweep_ms = now_ms + timing->overdue_ms;
    if (coordinator->roll_calls < ROLL_CALLS) {
        call_roll(coordinator, now_ms);
        coordinator->sweep_ms = now_ms + 5 * timing->retry_ms;
    }
    /* A node keeps its verdicts while the coordinator is away, so only the time since the start counts. */
    Epoch horizon = now_ms / timing->epoch_ms - timing->kept_epochs;
    bool sealing = horizon > coordinator->endpoint.first_epoch &&
                   horizon >= coordinator->sealed + timing->heartbeat_epochs;
    for (uint32_t node = 0; node < coordinator->fleet->node_count; node++) {
        Author *author = &coordinator->authors[node];
        if (now_ms >= losing_time(coordinator, author))
            give_up_on(coordinator, node);
        else if (now_ms >= asking_time(coordinator, author))
            ask_for_heartbeat(coordinator, now_ms, author);
        /* Asking can wait a little, so that one sweep serves many nodes. */
        int64_t asking_ms = later(asking_time(coordinator, author), now_ms + timing->retry_ms);
        coordinator->sweep_ms =
            earlier(coordinator->sweep_ms, earlier(asking_ms, losing_time(coordinator, author)));
        if (sealing)
            for_each_subject(coordinator, node, horizon, seal_if_unheard);
    }
    if (sealing)
        coordinator->sealed = horizon;
}

void coordinator_tick(Coordinator *coordinator, int64_t now_ms)
{
    if (now_ms >= coordinator->sweep_ms)
        sweep(coordinator, now_ms);
    if (now_ms >= survey_deadline(coordinator->survey))
        survey_tick(coordinator->survey, now_ms);
}

void coordinator_hold_history(Coordinator *coordinator)
{
    coordinator->sealed = EPOCH_NEVER;
}

void coordinator_conclude(Coordinator *coordinator, Epoch last)
{
    for (uint32_t node = 0; node < coordinator->fleet->node_count; node++)
        give_up_on(coordinator, node);
    for (uint32_t node = 0; node < coordinator->fleet->node_count; node++)
        for_each_subject(coordinator, node, last + 1, seal_subject);
}

const Timeline *coordinator_timeline(const Coordinator *coordinator, uint32_t subject)
{
    return &coordinator->records[subject].resolved;
}

const Evidence *coordinator_evidence(const Coordinator *coordinator, uint32_t subject)
{
    return coordinator->records[subject].evidence;
}

NodeStatus coordinator_node_status(const Coordinator *coordinator, uint32_t node)
{
    const Author *author = &coordinator->authors[node];
    const Session *session = author->session;
    return (NodeStatus){
        .reach = author->reach,
        .heard_ms = author->heard_ms,
        .clock_offset_ms = session->clock_offset_ms,
        .one_way = author->lost_receipts >= ONE_WAY_REPLIES || session->unechoed >= ONE_WAY_REPLIES,
        .on_old_key = session->sending_key > 0,
        .settings_differ = session_settings_differ(session, coordinator->fleet),
        .origin = session->origin,
        .boot = session->boot,
        .first_epoch = session->first_epoch,
        .datagrams_sent = author->datagrams_sent,
        .bytes_sent = author->bytes_sent,
    };
}

Survey *coordinator_survey(const Coordinator *coordinator)
{
    return coordinator->survey;
}

const Traffic *coordinator_traffic(const Coordinator *coordinator)
{
    return &coordinator->endpoint.traffic;
}
