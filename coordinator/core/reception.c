#include "coordinator/core/reception.h"

#include "common/wire/arena.h"
#include "coordinator/core/attendance.h"
#include "coordinator/core/report.h"
#include "coordinator/core/resolution.h"

static void distrust_clock(Coordinator *coordinator, int64_t now_ms, uint32_t node)
{
    if (coordinator->authors[node].reach != REACH_WRONG_CLOCK)
        coordinator->authors[node].misdated = now_ms / coordinator->fleet->epoch_ms;
    attendance_set(coordinator, node, REACH_WRONG_CLOCK);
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
    attendance_set(coordinator, node, REACH_GOOD);
    for_each_subject(coordinator, node, EPOCH_DAWN, resolve_subject);
}

void reception_hello(Coordinator *coordinator, int64_t now_ms, const Inbound *inbound)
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
    attendance_set(coordinator, node, report->leaving ? REACH_STOPPED : REACH_GOOD);
}

void reception_report(Coordinator *coordinator, int64_t now_ms, const Inbound *inbound)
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
