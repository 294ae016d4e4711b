/* The life of a generation: begun here or heard of, stepped through its rounds, and distilled. */
#include "daemon/gossip/gossip.h"

#include <string.h>

#include "common/base/memory.h"
#include "daemon/gossip/exchange.h"
#include "daemon/gossip/trigger.h"

struct Gossip {
    Endpoint *endpoint;
    GossipPlan plan;
    Samples samples;
    Trigger trigger;
    Exchange exchange;
    Outcome outcome;
    /* The running generation. */
    double *row;
    uint32_t next_round;
    int64_t next_round_ms; /* TIME_NEVER if none is running */
};

Gossip *gossip_new(Endpoint *endpoint, int64_t now_ms)
{
    const Fleet *fleet = endpoint->fleet;
    if (!fleet->gossip.enabled || !gossip_takes_part(fleet, endpoint->party))
        return NULL;
    Gossip *gossip = memory_new(1, sizeof *gossip);
    gossip->endpoint = endpoint;
    gossip->plan = gossip_plan_of(fleet);
    gossip->next_round_ms = TIME_NEVER;
    samples_init(&gossip->samples, fleet, &gossip->plan, endpoint->party, now_ms / fleet->epoch_ms + 1);
    trigger_init(&gossip->trigger, &gossip->plan, &gossip->samples);
    exchange_init(&gossip->exchange, endpoint, &gossip->plan);
    outcome_init(&gossip->outcome, endpoint, &gossip->samples);
    return gossip;
}

void gossip_free(Gossip *gossip)
{
    if (!gossip)
        return;
    outcome_free(&gossip->outcome);
    exchange_free(&gossip->exchange);
    trigger_free(&gossip->trigger);
    samples_free(&gossip->samples);
    free(gossip->row);
    free(gossip);
}

static bool is_running(const Gossip *gossip)
{
    return gossip->next_round_ms != TIME_NEVER;
}

/* A newer generation takes the place of one that is still running. */
static void begin(Gossip *gossip, int64_t first_round_ms, Epoch generation, Cause cause)
{
    const Samples *samples = &gossip->samples;
    const double *row = samples_row(samples, generation);
    size_t size = samples_row_length(samples) * sizeof *row;
    free(gossip->row);
    gossip->row = row ? memcpy(memory_new(1, size), row, size) : NULL;
    gossip->next_round = 0;
    gossip->next_round_ms = first_round_ms;
    trigger_begun(&gossip->trigger, generation, cause, row);
    exchange_begin(&gossip->exchange, generation, cause == CAUSE_CHANGE);
    for (uint32_t i = 0; i < samples->count; i++)
        if (samples_in_row(samples, row, i))
            exchange_add_sample(&gossip->exchange, samples_in_row(samples, row, i));
}

static void begin_if_due(Gossip *gossip, int64_t now_ms)
{
    Epoch epoch = gossip->samples.latest;
    const Timing *timing = &gossip->endpoint->timing;
    /* Catching up on epochs that were slept through is no time to start, nor is the time before the first. */
    if (is_running(gossip) || epoch <= gossip->exchange.generation || epoch < gossip->samples.first ||
        now_ms > (epoch + 1) * timing->epoch_ms + gossip->plan.round_ms)
        return;
    Cause cause = trigger_cause(&gossip->trigger);
    /* The first share waits until every node has had its turn to sample. */
    if (cause != CAUSE_NONE)
        begin(gossip, later(now_ms, epoch * timing->epoch_ms + timing->settle_ms), epoch, cause);
}

void gossip_sample(Gossip *gossip, int64_t now_ms, Epoch epoch, const Reading *node_inputs)
{
    if (!gossip)
        return;
    samples_add(&gossip->samples, epoch, node_inputs);
    trigger_watch(&gossip->trigger, &gossip->outcome);
    begin_if_due(gossip, now_ms);
}

void gossip_request(Gossip *gossip, int64_t now_ms, Epoch epoch)
{
    if (!gossip || epoch <= gossip->exchange.generation)
        return;
    gossip->trigger.requested = earlier(gossip->trigger.requested, epoch);
    begin_if_due(gossip, now_ms);
}

static void step(Gossip *gossip, int64_t now_ms, uint32_t round)
{
    gossip->next_round = round + 1;
    gossip->next_round_ms = now_ms + gossip->plan.round_ms;
    exchange_step(&gossip->exchange, now_ms, round);
}

static void finish(Gossip *gossip, int64_t now_ms)
{
    Exchange *exchange = &gossip->exchange;
    const Mixture *synopsis = exchange_synopsis(exchange);
    Picture *picture = picture_distill(synopsis, &gossip->plan.rules, exchange->generation);
    outcome_replace(&gossip->outcome, now_ms, picture, synopsis, gossip->row, exchange->shares_received);
    gossip->row = NULL;
    gossip->next_round_ms = TIME_NEVER;
    trigger_judged(&gossip->trigger);
}

/* A node keeps pace with the fastest that it hears from, so rounds need no common clock. Its own half leaves
 * before the share is added, as if both had been sent at the same moment. */
static void keep_pace(Gossip *gossip, int64_t now_ms, Epoch generation, const Wire__Share *share)
{
    if (generation > gossip->exchange.generation)
        begin(gossip, now_ms, generation, share->triggered ? CAUSE_CHANGE : CAUSE_ROUTINE);
    if (generation == gossip->exchange.generation && is_running(gossip) && share->round >= gossip->next_round)
        step(gossip, now_ms, share->round);
}

static void take_share(Gossip *gossip, int64_t now_ms, Session *session, Epoch generation,
                       const Wire__Share *share)
{
    Mixture clusters = {gossip->plan.dimensions};
    if (share->round >= MAX_GOSSIP_ROUNDS || share->part >= MAX_PARTS ||
        !codec_decode(share->clusters, gossip->plan.rules.sample_count, &clusters)) {
        endpoint_drop(gossip->endpoint, DROP_MALFORMED);
    } else if (generation <= gossip->samples.latest) { /* an early one will be repeated */
        keep_pace(gossip, now_ms, generation, share);
        exchange_take_share(&gossip->exchange, session, generation, share, &clusters);
    }
    mixture_free(&clusters);
}

static void take_from_node(Gossip *gossip, int64_t now_ms, Session *session, const Wire__Gossip *message)
{
    Epoch generation = (Epoch)message->generation;
    if (message->body_case == WIRE__GOSSIP__BODY_SHARE)
        take_share(gossip, now_ms, session, generation, message->share);
    else if (message->body_case == WIRE__GOSSIP__BODY_SHARE_RECEIPT)
        exchange_take_receipt(&gossip->exchange, session, generation, message->share_receipt);
    else
        endpoint_drop(gossip->endpoint, DROP_MALFORMED);
}

static void take_from_coordinator(Gossip *gossip, int64_t now_ms, const Wire__Gossip *message)
{
    Epoch generation = (Epoch)message->generation;
    if (message->body_case == WIRE__GOSSIP__BODY_OUTCOME_RECEIPT)
        outcome_take_receipt(&gossip->outcome, now_ms, generation, message->outcome_receipt);
    else if (message->body_case == WIRE__GOSSIP__BODY_PICTURE_REQUEST)
        outcome_send_picture(&gossip->outcome, generation, message->picture_request);
    else if (message->body_case == WIRE__GOSSIP__BODY_START)
        gossip_request(gossip, now_ms, generation);
    else
        endpoint_drop(gossip->endpoint, DROP_MALFORMED);
}

void gossip_receive(Gossip *gossip, int64_t now_ms, const Inbound *inbound)
{
    if (!gossip || !session_usable(inbound->session))
        return;
    bool from_coordinator = inbound->session->party == PARTY_COORDINATOR;
    if (inbound->type == MESSAGE_HELLO) {
        if (from_coordinator)
            outcome_take_hello(&gossip->outcome, now_ms, inbound->new_boot);
        else
            exchange_take_hello(&gossip->exchange, now_ms, inbound);
        return;
    }
    Arena arena;
    const Wire__Gossip *message = codec_receive(gossip->endpoint, inbound, &arena);
    if (message && from_coordinator)
        take_from_coordinator(gossip, now_ms, message);
    else if (message)
        take_from_node(gossip, now_ms, inbound->session, message);
}

int64_t gossip_deadline(const Gossip *gossip)
{
    if (!gossip)
        return TIME_NEVER;
    return earlier(earlier(gossip->next_round_ms, gossip->outcome.due_ms),
                   exchange_deadline(&gossip->exchange));
}

void gossip_tick(Gossip *gossip, int64_t now_ms)
{
    if (!gossip)
        return;
    exchange_tick(&gossip->exchange, now_ms);
    if (gossip->outcome.due_ms <= now_ms)
        outcome_tick(&gossip->outcome, now_ms);
    if (gossip->next_round_ms > now_ms)
        return;
    if (gossip->next_round < gossip->plan.rounds)
        step(gossip, now_ms, gossip->next_round);
    else
        finish(gossip, now_ms);
}

const Picture *gossip_picture(const Gossip *gossip)
{
    return gossip ? gossip->outcome.picture : NULL;
}

double gossip_mass(const Gossip *gossip)
{
    return gossip ? mixture_mass(&gossip->exchange.synopsis) : 0;
}
