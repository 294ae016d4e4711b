#include "coordinator/core/coordinator.h"

#include "common/base/memory.h"
#include "coordinator/core/attendance.h"
#include "coordinator/core/reception.h"
#include "coordinator/core/resolution.h"
#include "proto/report.pb-c.h"

enum {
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

void coordinator_receive(Coordinator *coordinator, int64_t now_ms, const uint8_t *datagram, size_t size,
                         const Origin *origin)
{
    Inbound inbound;
    if (!endpoint_receive(&coordinator->endpoint, now_ms, datagram, size, origin, &inbound))
        return;
    if (inbound.type == MESSAGE_HELLO)
        reception_hello(coordinator, now_ms, &inbound);
    else if (inbound.type == MESSAGE_REPORT)
        reception_report(coordinator, now_ms, &inbound);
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

int64_t coordinator_deadline(const Coordinator *coordinator)
{
    return earlier(coordinator->sweep_ms, survey_deadline(coordinator->survey));
}

void coordinator_tick(Coordinator *coordinator, int64_t now_ms)
{
    if (now_ms >= coordinator->sweep_ms)
        attendance_sweep(coordinator, now_ms);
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
        attendance_give_up(coordinator, node);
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
