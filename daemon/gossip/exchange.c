#include "daemon/gossip/exchange.h"

#include "common/base/memory.h"
#include "common/mixture/merge.h"

enum {
    FEW_SAMPLES = 32,
    TRUSTING_TRIES = 3, /* then the peer is in doubt, and is greeted too: it may have restarted */
    /* A share that comes late is not mixed in any more, so repeats only slow down after PATIENCE_TRIES. */
    LAST_TRY = PATIENCE_TRIES + 10,
};

typedef enum {
    TRANSFER_NONE,
    TRANSFER_WAITING, /* for a session; no mass has been given yet */
    TRANSFER_SHARE,
    TRANSFER_PROBE, /* a share without mass, for a peer in doubt */
} TransferKind;

/* There is one at a time to a peer, so a dead one swallows at most one share. */
typedef struct {
    TransferKind kind;
    uint32_t round, tries;
    uint32_t open_parts; /* a bit for each that is not acknowledged */
    int64_t due_ms;
    Mixture share;
} Transfer;

struct Peer {
    uint32_t party;
    Session *session;
    bool in_doubt;
    Transfer transfer;
    uint32_t next_round; /* the round names a transfer, so it must rise */
                         /* Its latest transfer to us. Earlier ones were complete before that began. */
    uint32_t received_round, received_parts;
};

void exchange_init(Exchange *exchange, Endpoint *endpoint, const GossipPlan *plan)
{
    *exchange = (Exchange){endpoint, plan, .generation = EPOCH_DAWN, .synopsis = {plan->dimensions}};
    partners_init(&exchange->partners, endpoint->fleet, plan, endpoint->party, endpoint->boot);
}

static void end_transfer(Peer *peer)
{
    mixture_free(&peer->transfer.share);
    peer->transfer.kind = TRANSFER_NONE;
}

void exchange_begin(Exchange *exchange, Epoch generation, bool triggered)
{
    exchange->generation = generation;
    exchange->triggered = triggered;
    exchange->shares_received = 0;
    mixture_free(&exchange->synopsis);
    for (uint32_t i = 0; i < exchange->peer_count; i++) {
        Peer *peer = &exchange->peers[i];
        end_transfer(peer);
        peer->next_round = peer->received_round = peer->received_parts = 0;
    }
}

void exchange_free(Exchange *exchange)
{
    exchange_begin(exchange, EPOCH_DAWN, false);
    partners_free(&exchange->partners);
    free(exchange->peers);
}

const Mixture *exchange_synopsis(Exchange *exchange)
{
    mixture_merge(&exchange->synopsis, exchange->endpoint->fleet->gossip.clusters,
                  exchange->plan->rules.least_deviation);
    return &exchange->synopsis;
}

/* Merging is put off for as long as there is room: it chooses better the more it sees at once. */
static void make_room(Exchange *exchange, uint32_t count)
{
    if (exchange->synopsis.count + count > MAX_UNMERGED)
        exchange_synopsis(exchange);
}

void exchange_add_sample(Exchange *exchange, const double *sample)
{
    make_room(exchange, 1);
    mixture_add_sample(&exchange->synopsis, sample);
}

static Peer *find_peer(const Exchange *exchange, uint32_t party)
{
    for (uint32_t i = 0; i < exchange->peer_count; i++)
        if (exchange->peers[i].party == party)
            return &exchange->peers[i];
    return NULL;
}

/* Pointers to other peers become invalid. */
static Peer *peer_of(Exchange *exchange, uint32_t party)
{
    Peer *peer = find_peer(exchange, party);
    if (!peer) {
        peer = APPEND(exchange->peers, exchange->peer_count);
        *peer = (Peer){party, endpoint_session(exchange->endpoint, party)};
    }
    return peer;
}

static bool can_talk(const Exchange *exchange, const Session *session)
{
    return session_usable(session) &&
           session_shares_monitor(session, exchange->endpoint->fleet->gossip.monitor);
}

static void send_part(Exchange *exchange, const Peer *peer, uint32_t part)
{
    Wire__Share share = WIRE__SHARE__INIT;
    share.round = peer->transfer.round;
    share.part = part;
    share.triggered = exchange->triggered;
    EncodedPart encoded;
    if (peer->transfer.share.count) {
        codec_encode(&peer->transfer.share, part, &encoded);
        share.clusters = &encoded.message;
    }
    Wire__Gossip message = WIRE__GOSSIP__INIT;
    message.body_case = WIRE__GOSSIP__BODY_SHARE;
    message.share = &share;
    codec_send(exchange->endpoint, peer->session, exchange->generation, &message);
}

static void send_open_parts(Exchange *exchange, Peer *peer)
{
    Transfer *transfer = &peer->transfer;
    if (transfer->kind == TRANSFER_WAITING) {
        uint32_t few = (uint32_t)earlier(FEW_SAMPLES, codec_most_clusters(exchange->plan->dimensions));
        mixture_merge_unless_few(&exchange->synopsis, exchange->endpoint->fleet->gossip.clusters, few,
                                 exchange->plan->rules.least_deviation);
        transfer->kind = TRANSFER_SHARE;
        transfer->share = mixture_halve(&exchange->synopsis);
        transfer->open_parts = (1U << codec_part_count(&transfer->share)) - 1;
    }
    for (uint32_t part = 0; part < MAX_PARTS; part++)
        if ((transfer->open_parts >> part) & 1)
            send_part(exchange, peer, part);
}

static void try_transfer(Exchange *exchange, Peer *peer, int64_t now_ms)
{
    Transfer *transfer = &peer->transfer;
    uint32_t patience = transfer->kind == TRANSFER_PROBE ? TRUSTING_TRIES : LAST_TRY;
    if (transfer->tries++ == patience) {
        end_transfer(peer);
        return;
    }
    transfer->due_ms = now_ms + (transfer->tries < PATIENCE_TRIES ? exchange->endpoint->timing.retry_ms
                                                                  : exchange->plan->round_ms);
    peer->in_doubt |= transfer->tries >= TRUSTING_TRIES;
    if (can_talk(exchange, peer->session))
        send_open_parts(exchange, peer);
    if (!can_talk(exchange, peer->session) || transfer->tries >= TRUSTING_TRIES)
        endpoint_greet(exchange->endpoint, peer->session, now_ms);
}

static void start_transfer(Exchange *exchange, Peer *peer, int64_t now_ms, TransferKind kind, uint32_t round)
{
    peer->transfer = (Transfer){kind, round, .open_parts = 1};
    peer->next_round = round + 1;
    try_transfer(exchange, peer, now_ms);
}

void exchange_step(Exchange *exchange, int64_t now_ms, uint32_t round)
{
    uint32_t choices[PARTNER_CHOICES];
    if (!partners_choose(&exchange->partners, round, choices))
        return;
    for (int i = 0; i < PARTNER_CHOICES; i++) {
        Peer *peer = peer_of(exchange, choices[i]);
        if (peer->transfer.kind != TRANSFER_NONE || round < peer->next_round)
            continue;
        if (!peer->in_doubt && !peer->session->silent) {
            start_transfer(exchange, peer, now_ms, TRANSFER_WAITING, round);
            return;
        }
        start_transfer(exchange, peer, now_ms, TRANSFER_PROBE, round);
    }
}

static bool is_new(Peer *peer, const Wire__Share *share)
{
    if (share->round > peer->received_round) {
        peer->received_round = share->round;
        peer->received_parts = 0;
    }
    if (share->round < peer->received_round || (peer->received_parts >> share->part) & 1)
        return false;
    peer->received_parts |= 1U << share->part;
    return true;
}

void exchange_take_share(Exchange *exchange, Session *session, Epoch generation, const Wire__Share *share,
                         const Mixture *clusters)
{
    if (generation == exchange->generation && is_new(peer_of(exchange, session->party), share)) {
        make_room(exchange, clusters->count);
        mixture_append(&exchange->synopsis, clusters);
        exchange->shares_received += clusters->count && share->part == 0;
    }
    Wire__ShareReceipt receipt = WIRE__SHARE_RECEIPT__INIT;
    receipt.round = share->round;
    receipt.part = share->part;
    Wire__Gossip message = WIRE__GOSSIP__INIT;
    message.body_case = WIRE__GOSSIP__BODY_SHARE_RECEIPT;
    message.share_receipt = &receipt;
    codec_send(exchange->endpoint, session, generation, &message);
}

void exchange_take_receipt(Exchange *exchange, Session *session, Epoch generation,
                           const Wire__ShareReceipt *receipt)
{
    Peer *peer = find_peer(exchange, session->party);
    if (!peer)
        return;
    peer->in_doubt = false;
    if (generation != exchange->generation || receipt->round != peer->transfer.round ||
        receipt->part >= MAX_PARTS)
        return;
    peer->transfer.open_parts &= ~(1U << receipt->part);
    if (!peer->transfer.open_parts)
        end_transfer(peer);
}

void exchange_take_hello(Exchange *exchange, int64_t now_ms, const Inbound *hello)
{
    Peer *peer = find_peer(exchange, hello->session->party);
    if (!peer || !hello->new_boot)
        return;
    peer->in_doubt = false;
    peer->received_round = peer->received_parts = 0;
    /* If the old boot lived into this generation, it may have applied the share and passed some of it on. */
    if (peer->transfer.kind == TRANSFER_SHARE && hello->session->first_epoch > exchange->generation)
        end_transfer(peer);
    if (peer->transfer.kind != TRANSFER_NONE && can_talk(exchange, peer->session)) {
        peer->transfer.tries = 0;
        try_transfer(exchange, peer, now_ms);
    }
}

int64_t exchange_deadline(const Exchange *exchange)
{
    int64_t deadline = TIME_NEVER;
    for (uint32_t i = 0; i < exchange->peer_count; i++)
        if (exchange->peers[i].transfer.kind != TRANSFER_NONE)
            deadline = earlier(deadline, exchange->peers[i].transfer.due_ms);
    return deadline;
}

void exchange_tick(Exchange *exchange, int64_t now_ms)
{
    for (uint32_t i = 0; i < exchange->peer_count; i++) {
        Peer *peer = &exchange->peers[i];
        if (peer->transfer.kind == TRANSFER_NONE || peer->transfer.due_ms > now_ms)
            continue;
        /* No mass has left yet, so the step can still go to someone else. */
        bool passed_over =
            peer->transfer.kind == TRANSFER_WAITING && peer->transfer.tries >= TRUSTING_TRIES - 1;
        if (passed_over)
            peer->transfer.kind = TRANSFER_PROBE;
        try_transfer(exchange, peer, now_ms);
        if (passed_over)
            exchange_step(exchange, now_ms, peer->transfer.round);
    }
}
