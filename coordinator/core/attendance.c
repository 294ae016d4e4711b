#include "coordinator/core/attendance.h"

#include "coordinator/core/resolution.h"
#include "proto/report.pb-c.h"

enum {
    ROLL_CALLS = 4,
};

void attendance_set(Coordinator *coordinator, uint32_t node, Reach reach)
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
    if (author->session->mutual)
        endpoint_send(&coordinator->endpoint, &configured, MESSAGE_RECEIPT, TRAFFIC_HEARTBEAT, &receipt.base);
    else
        endpoint_greet(&coordinator->endpoint, author->session, now_ms);
    author->asked_ms = now_ms;
}

/* When to ask for the node's heartbeat. */
static int64_t asking_time(const Coordinator *coordinator, const Author *author)
{
    const Timing *timing = &coordinator->endpoint.timing;
    /* It may be sending heartbeats to our earlier boot, and expects no receipt that would tell it. */
    if (author->reach == REACH_SILENT && !author->session->mutual)
        return author->asked_ms + timing->overdue_ms;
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

void attendance_give_up(Coordinator *coordinator, uint32_t node)
{
    Author *author = &coordinator->authors[node];
    author->gone = author->reach == REACH_STOPPED;
    if (author->gone)
        for_each_subject(coordinator, node, EPOCH_DAWN, resolve_subject);
    else
        attendance_set(coordinator, node, REACH_SILENT);
}

static void seal_if_unheard(Coordinator *coordinator, uint32_t subject, Epoch end)
{
    const Author *author = &coordinator->authors[subject_node(coordinator->fleet, subject)];
    if (losing_time(coordinator, author) == TIME_NEVER ||
        (author->reach == REACH_GOOD &&
         !session_shares_monitor(author->session, coordinator->fleet->subjects[subject].monitor)))
        seal_subject(coordinator, subject, end);
}

void attendance_sweep(Coordinator *coordinator, int64_t now_ms)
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
            attendance_give_up(coordinator, node);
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
