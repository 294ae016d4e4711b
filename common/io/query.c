#include "common/io/query.h"

#include <sodium.h>
#include <stdio.h>

#include "common/base/memory.h"

enum {
    MAX_ANSWER = MAX_PAYLOAD - 8, /* the envelope names a boot */
    PAGE_ITEMS = 64,
    PIECE_SIZE = 400,
    PAGE_PIECES = MAX_ANSWER / PIECE_SIZE + 2, /* with a short last one, and one that does not fit */
};

/* An answer and what it points to. */
typedef struct {
    Wire__Answer answer;
    Traffic traffic;
    uint32_t keys[MAX_KEYS];
    uint64_t settings[MAX_MONITORS];
    Wire__Answer__Peer peers[PAGE_ITEMS], *peer_list[PAGE_ITEMS];
    Wire__Answer__Subject subjects[PAGE_ITEMS], *subject_list[PAGE_ITEMS];
    char pieces[PAGE_PIECES][PIECE_SIZE + 1], *piece_list[PAGE_PIECES];
} Page;

static uint32_t wire_id(const Fleet *fleet, uint32_t party)
{
    return party >= PARTY_FIRST_RESERVED ? party : fleet->nodes[party].id;
}

void description_free(Description *description)
{
    free(description->peers);
    free(description->subjects);
    free(description->picture);
    *description = (Description){0};
}

static void page_begin(Page *page, const Description *description, const Fleet *fleet)
{
    page->traffic = description->traffic;
    for (uint32_t i = 0; i < fleet->key_count; i++)
        page->keys[i] = key_fingerprint(fleet->keys[i]);
    for (uint32_t i = 0; i < fleet->monitor_count; i++)
        page->settings[i] = fleet->monitors[i].settings_hash;
    page->answer = (Wire__Answer){
        PROTOBUF_C_MESSAGE_INIT(&wire__answer__descriptor),
        .clock_ms = description->clock_ms,
        .uptime_ms = description->uptime_ms,
        .keys = page->keys,
        .n_keys = fleet->key_count,
        .settings = page->settings,
        .n_settings = fleet->monitor_count,
        .datagrams = page->traffic.datagrams,
        .n_datagrams = TRAFFIC_KIND_COUNT,
        .bytes = page->traffic.bytes,
        .n_bytes = TRAFFIC_KIND_COUNT,
        .received = page->traffic.received,
        .dropped = page->traffic.dropped,
        .n_dropped = DROP_KIND_COUNT,
        .peers = page->peer_list,
        .subjects = page->subject_list,
        .picture = page->piece_list,
        .rejected = description->rejected,
        .generation = description->generation,
    };
}

static void page_add_peer(Page *page, const Fleet *fleet, const PeerView *view)
{
    size_t at = page->answer.n_peers++;
    page->peer_list[at] = &page->peers[at];
    page->peers[at] = (Wire__Answer__Peer){
        PROTOBUF_C_MESSAGE_INIT(&wire__answer__peer__descriptor),
        .id = wire_id(fleet, view->party),
        .state = view->state,
        .one_way = view->one_way,
        .on_old_key = view->on_old_key,
        .settings_differ = view->settings_differ,
        .clock_offset_ms = view->clock_offset_ms,
    };
}

static void page_add_subject(Page *page, const Fleet *fleet, SubjectView *view)
{
    const FleetMonitor *monitor = &fleet->monitors[fleet->subjects[view->subject].monitor];
    Evidence *evidence = &view->evidence;
    size_t at = page->answer.n_subjects++;
    page->subject_list[at] = &page->subjects[at];
    page->subjects[at] = (Wire__Answer__Subject){
        PROTOBUF_C_MESSAGE_INIT(&wire__answer__subject__descriptor),
        .settings = monitor->settings_hash,
        .position = view->subject - monitor->first_subject,
        .state = view->verdict.state,
        .reason = view->verdict.reason,
        .certainty = view->verdict.certainty,
        .similar = view->verdict.similar,
        .usable = view->verdict.usable,
        .epoch = evidence->epoch,
        .proved_similar = evidence->similar,
        .compared = evidence->compared,
        .values = evidence->values,
        .n_values = evidence->has_values ? monitor->quantity_count : 0,
        .low = evidence->low,
        .n_low = evidence->compared ? monitor->quantity_count : 0,
        .high = evidence->high,
        .n_high = evidence->compared ? monitor->quantity_count : 0,
    };
}

static void page_add_piece(Page *page, const char *picture, size_t piece)
{
    size_t at = page->answer.n_picture++;
    page->piece_list[at] = page->pieces[at];
    snprintf(page->pieces[at], sizeof page->pieces[at], "%.*s", PIECE_SIZE, picture + piece * PIECE_SIZE);
}

size_t description_pack(const Description *description, const Fleet *fleet, uint32_t first,
                        uint8_t payload[MAX_DATAGRAM])
{
    Page page;
    page_begin(&page, description, fleet);
    uint32_t listed = description->peer_count + description->subject_count;
    size_t picture_size = description->picture ? strlen(description->picture) : 0;
    size_t count = listed + (picture_size + PIECE_SIZE - 1) / PIECE_SIZE;
    for (uint32_t item = first; item < count && item - first < PAGE_ITEMS; item++) {
        Wire__Answer fitting = page.answer;
        if (item < description->peer_count)
            page_add_peer(&page, fleet, &description->peers[item]);
        else if (item >= listed)
            page_add_piece(&page, description->picture, item - listed);
        else
            page_add_subject(&page, fleet, &description->subjects[item - description->peer_count]);
        page.answer.next_item = item + 1 < count ? item + 1 : 0;
        if (wire__answer__get_packed_size(&page.answer) > MAX_ANSWER)
            return wire__answer__pack(&fitting, payload);
    }
    return wire__answer__pack(&page.answer, payload);
}

/* For lists of 8-byte numbers. What the wire has beyond the capacity is left out. */
static void copy_numbers(void *to, size_t capacity, const void *from, size_t count)
{
    if (count > 0)
        memcpy(to, from, 8 * (count < capacity ? count : capacity));
}

static void take_peer(Description *description, const Fleet *fleet, const Wire__Answer__Peer *peer)
{
    uint32_t party = peer->id == PARTY_COORDINATOR ? PARTY_COORDINATOR : fleet_node_by_id(fleet, peer->id);
    int64_t offset_ms = peer->clock_offset_ms;
    if (party != FLEET_NONE && peer->state < PEER_STATE_COUNT &&
        time_plausible(offset_ms < 0 ? ~offset_ms : offset_ms))
        *APPEND(description->peers, description->peer_count) =
            (PeerView){party, peer->state, peer->one_way, peer->on_old_key, peer->settings_differ, offset_ms};
}

static void take_subject(Description *description, const Fleet *fleet, const Wire__Answer__Subject *subject)
{
    const FleetMonitor *monitor = fleet->monitors, *end = monitor + fleet->monitor_count;
    while (monitor < end && monitor->settings_hash != subject->settings)
        monitor++;
    if (monitor == end || subject->position >= monitor->subject_count || subject->state >= STATE_COUNT ||
        subject->reason >= REASON_COUNT || subject->certainty > CERTAINTY_CONFIRMED ||
        !time_plausible(subject->epoch))
        return;
    SubjectView *view = APPEND(description->subjects, description->subject_count);
    view->subject = monitor->first_subject + subject->position;
    view->verdict = (Verdict){(uint8_t)subject->state, (uint8_t)subject->reason, (uint8_t)subject->certainty,
                              .similar = (uint16_t)subject->similar, .usable = (uint16_t)subject->usable};
    view->evidence = (Evidence){subject->epoch, subject->n_values > 0, (uint16_t)subject->proved_similar,
                                (uint16_t)subject->compared};
    copy_numbers(view->evidence.values, MAX_QUANTITIES, subject->values, subject->n_values);
    copy_numbers(view->evidence.low, MAX_QUANTITIES, subject->low, subject->n_low);
    copy_numbers(view->evidence.high, MAX_QUANTITIES, subject->high, subject->n_high);
}

static void take_piece(Description *description, Epoch generation, const char *piece)
{
    char *before = description->picture;
    bool torn = description->generation == EPOCH_NEVER || (before && generation != description->generation);
    description->generation = torn ? EPOCH_NEVER : generation;
    description->picture = torn ? NULL : memory_format("%s%s", before ? before : "", piece);
    free(before);
}

void description_take(Description *description, const Fleet *fleet, const Wire__Answer *answer)
{
    description->clock_ms = answer->clock_ms;
    description->uptime_ms = answer->uptime_ms;
    description->rejected = answer->rejected;
    Traffic *traffic = &description->traffic;
    traffic->received = answer->received;
    copy_numbers(traffic->datagrams, TRAFFIC_KIND_COUNT, answer->datagrams, answer->n_datagrams);
    copy_numbers(traffic->bytes, TRAFFIC_KIND_COUNT, answer->bytes, answer->n_bytes);
    copy_numbers(traffic->dropped, DROP_KIND_COUNT, answer->dropped, answer->n_dropped);
    for (size_t i = 0; i < answer->n_peers; i++)
        take_peer(description, fleet, answer->peers[i]);
    for (size_t i = 0; i < answer->n_subjects; i++)
        take_subject(description, fleet, answer->subjects[i]);
    for (size_t i = 0; i < answer->n_picture; i++)
        take_piece(description, answer->generation, answer->picture[i]);
}

static Envelope envelope_of(const QueryFrame *frame, const Fleet *fleet)
{
    return (Envelope){
        .type = MESSAGE_QUERY,
        .key_id = (uint8_t)key_fingerprint(fleet->keys[frame->key]),
        .sender = wire_id(fleet, frame->sender),
        .boot = frame->boot,
        .recipient = wire_id(fleet, frame->recipient),
        .recipient_boot = frame->recipient_boot,
    };
}

size_t query_seal(QueryFrame *frame, const Fleet *fleet, const uint8_t *payload, size_t size,
                  uint8_t datagram[MAX_DATAGRAM])
{
    randombytes_buf(&frame->boot, sizeof frame->boot);
    Envelope envelope = envelope_of(frame, fleet);
    BootKey key = boot_key_derive(fleet->keys[frame->key], envelope.sender, envelope.boot);
    return envelope_seal(&envelope, &key, payload, size, datagram);
}

bool query_open(QueryFrame *frame, const Fleet *fleet, const uint8_t *datagram, size_t size,
                uint8_t payload[MAX_DATAGRAM], size_t *payload_size)
{
    Envelope sent;
    if (!envelope_peek(&sent, datagram, size) || sent.type != MESSAGE_QUERY)
        return false;
    frame->boot = sent.boot;
    for (frame->key = 0; frame->key < fleet->key_count; frame->key++) {
        Envelope expected = envelope_of(frame, fleet);
        if (sent.key_id != expected.key_id || sent.sender != expected.sender)
            continue;
        BootKey key = boot_key_derive(fleet->keys[frame->key], sent.sender, sent.boot);
        if (envelope_open(&expected, &key, datagram, size, payload, payload_size))
            return true;
    }
    return false;
}
