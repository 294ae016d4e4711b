/* One boot of a node. It has no socket, clock, file or global state: the daemon and the simulator both
 * drive it with the calls below, and then wait for a datagram, node_sample_time or node_deadline.
 *
 * Times are UTC and must not step. After a step of the clock or a change of the fleet, make a new Node. */
#pragma once

#include "common/fleet/fleet.h"
#include "common/verdict/verdict.h"
#include "common/wire/party.h"
#include "common/wire/traffic.h"
#include "daemon/gossip/gossip.h"

typedef struct Node Node;

/* The fleet must outlive the node. Its first epoch is the one after that of `now_ms`. */
Node *node_new(const Fleet *fleet, uint32_t index, int64_t now_ms, const BootSeed *seed, const Shell *shell);
void node_free(Node *node);

/* The epoch to sample next, and the time of this node's turn in it; TIME_NEVER once the node is leaving. */
Epoch node_next_epoch(const Node *node);
int64_t node_sample_time(const Node *node);

/* One reading for each of the node's inputs. Sample every epoch that is due before any other call; an
 * epoch that was slept through has stale readings. */
void node_sample(Node *node, int64_t now_ms, const Reading *readings);

void node_receive(Node *node, int64_t now_ms, const uint8_t *datagram, size_t size, const Origin *origin);

/* When node_tick is due, or TIME_NEVER. In a quiet epoch, sampling is all that there is to do. */
int64_t node_deadline(const Node *node);
void node_tick(Node *node, int64_t now_ms);

/* Begins a clean stop: no more samples, and vouches are exchanged. Keep driving the node until
 * node_has_left, or until you run out of time. */
void node_leave(Node *node, int64_t now_ms);
/* Nobody within reach needs this node any more, and the coordinator has stored its verdicts. */
bool node_has_left(const Node *node);

enum {
    NODE_PREFETCH_STAGES = 3,
};

/* A hint that the node is about to run. Each stage follows the pointers that the one before has fetched. */
void node_prefetch(const Node *node, uint32_t stage);

/* NULL if the fleet does not gossip. */
const Gossip *node_gossip(const Node *node);

const Traffic *node_traffic(const Node *node);

/* The node's own latest view of a subject that it writes. */
Verdict node_verdict(const Node *node, uint32_t subject, Evidence *evidence);

typedef enum {
    CONTACT_NEVER, /* no handshake yet */
    CONTACT_GOOD,  /* as far as is known: nothing is sent over links that nobody watches */
    CONTACT_SILENT,
    CONTACT_STOPPED,
    CONTACT_WRONG_CLOCK,
} ContactState;

typedef struct {
    uint32_t party;
    ContactState state;
    bool settings_differ, on_old_key;
    int64_t clock_offset_ms;
} Contact;

/* The coordinator first, then each node that this one has links with. */
uint32_t node_contact_count(const Node *node);
Contact node_contact(const Node *node, uint32_t position);
