#include "daemon/core/node.h"

#include "common/base/memory.h"
#include "daemon/core/reporter.h"
#include "daemon/monitor/judgment.h"

struct Node {
    Endpoint endpoint;
    Engine engine;
    Reporter reporter;
    Gossip *gossip;
    int64_t deadline_ms;
};

static void settle(Node *node)
{
    engine_settle(&node->engine);
    node->deadline_ms = earlier(node->engine.deadline_ms, reporter_flush(&node->reporter));
}

Node *node_new(const Fleet *fleet, uint32_t index, int64_t now_ms, const BootSeed *seed, const Shell *shell)
{
    Node *node = memory_new(1, sizeof *node);
    endpoint_init(&node->endpoint, fleet, index, now_ms / fleet->epoch_ms + 1, seed, shell);
    engine_init(&node->engine, &node->endpoint);
    reporter_init(&node->reporter, &node->engine);
    node->gossip = gossip_new(&node->endpoint, now_ms);
    node->deadline_ms = now_ms;
    return node;
}

void node_free(Node *node)
{
    if (!node)
        return;
    gossip_free(node->gossip);
    reporter_free(&node->reporter);
    engine_free(&node->engine);
    endpoint_free(&node->endpoint);
    free(node);
}

Epoch node_next_epoch(const Node *node)
{
    return node->engine.epoch + 1;
}

int64_t node_sample_time(const Node *node)
{
    return engine_sample_time(&node->engine);
}

void node_sample(Node *node, int64_t now_ms, const Reading *readings)
{
    node->engine.now_ms = now_ms;
    engine_sample(&node->engine, readings);
    gossip_sample(node->gossip, now_ms, node->engine.epoch, readings);
    /* After a sleep, catch up on all epochs before sending anything. */
    if (node_sample_time(node) > now_ms)
        settle(node);
}

void node_receive(Node *node, int64_t now_ms, const uint8_t *datagram, size_t size, const Origin *origin)
{
    Inbound inbound;
    if (!endpoint_receive(&node->endpoint, now_ms, datagram, size, origin, &inbound))
        return;
    if (inbound.type == MESSAGE_GOSSIP || inbound.type == MESSAGE_HELLO)
        gossip_receive(node->gossip, now_ms, &inbound);
    if (inbound.type == MESSAGE_GOSSIP)
        return;
    node->engine.now_ms = now_ms;
    if (inbound.session->party == PARTY_COORDINATOR)
        reporter_receive(&node->reporter, &inbound);
    else
        engine_receive(&node->engine, &inbound);
    settle(node);
}

int64_t node_deadline(const Node *node)
{
    return earlier(node->deadline_ms, gossip_deadline(node->gossip));
}

void node_tick(Node *node, int64_t now_ms)
{
    node->engine.now_ms = now_ms;
    settle(node);
    if (now_ms >= gossip_deadline(node->gossip))
        gossip_tick(node->gossip, now_ms);
}

void node_leave(Node *node, int64_t now_ms)
{
    node->engine.now_ms = now_ms;
    engine_leave(&node->engine);
    reporter_leave(&node->reporter);
    settle(node);
}

bool node_has_left(const Node *node)
{
    return engine_has_left(&node->engine) && reporter_done(&node->reporter);
}

static void prefetch(const void *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += 64)
        __builtin_prefetch((const char *)start + offset);
}

void node_prefetch(const Node *node, uint32_t stage)
{
    if (stage == 0) {
        prefetch(&node->endpoint.timing, sizeof(Timing));
        prefetch(&node->engine, sizeof *node - offsetof(Node, engine));
        return;
    }
    const Sensor *sensor = node->engine.sensors;
    if (node->engine.sensor_count == 0)
        return;
    if (stage == 1) {
        prefetch(sensor, sizeof *sensor);
        return;
    }
    const History *history = &sensor->history;
    __builtin_prefetch(history->values + (size_t)history->rows * sensor->geometry.quantities);
    __builtin_prefetch(history->reasons + history->rows);
    prefetch(sensor->quiet.links, sensor->quiet.size);
}

const Gossip *node_gossip(const Node *node)
{
    return node->gossip;
}

const Traffic *node_traffic(const Node *node)
{
    return &node->endpoint.traffic;
}

Verdict node_verdict(const Node *node, uint32_t subject, Evidence *evidence)
{
    const Subject *own = node->engine.subjects;
    while (own->index != subject)
        own++;
    subject_evidence(&node->engine, own, evidence);
    return *timeline_at(&own->timeline, node->engine.epoch);
}

uint32_t node_contact_count(const Node *node)
{
    return 1 + node->engine.peer_count;
}

static ContactState contact_state(const Session *session, const Peer *peer)
{
    if (!session->boot)
        return CONTACT_NEVER;
    if (session_clock_wrong(session))
        return CONTACT_WRONG_CLOCK;
    if (peer && peer->boot.last != EPOCH_NEVER)
        return CONTACT_STOPPED;
    return session->silent ? CONTACT_SILENT : CONTACT_GOOD;
}

Contact node_contact(const Node *node, uint32_t position)
{
    const Peer *peer = position ? node->engine.peers[position - 1] : NULL;
    const Session *session = peer ? peer->session : node->reporter.session;
    return (Contact){
        .party = session->party,
        .state = contact_state(session, peer),
        .settings_differ = session_settings_differ(session, node->endpoint.fleet),
        .on_old_key = session->sending_key > 0,
        .clock_offset_ms = session->clock_offset_ms,
    };
}
