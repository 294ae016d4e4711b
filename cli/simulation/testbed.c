#include "cli/simulation/testbed.h"

#include "common/base/memory.h"
#include "common/fleet/timing.h"

enum {
    CACHED_NODES = 200,
    FINISH_ROUNDS = 20000, /* of a request's whole patience each */
};

typedef struct {
    Node *node;
    int64_t skew_ms;
} Host;

struct Testbed {
    const Fleet *fleet;
    TestbedHooks hooks;
    Epoch last_epoch;
    Network *network;
    Host *hosts;
    Coordinator *coordinator;
    Timeline *timelines;
    Reading *readings;
    Traffic past_traffic; /* of the boots that have ended */
};

static void store_change(void *context, const Change *change)
{
    Testbed *testbed = context;
    if (testbed->hooks.changed)
        testbed->hooks.changed(testbed->hooks.context, change);
    timeline_set(&testbed->timelines[change->subject], change->first, change->last, &change->is);
}

static void rest_coordinator(Testbed *testbed)
{
    coordinator_acknowledge(testbed->coordinator);
    network_set_alarm(testbed->network, PARTY_COORDINATOR, coordinator_deadline(testbed->coordinator));
}

/* Samples what is due, and returns the time by the node's clock. */
static int64_t catch_up(Testbed *testbed, uint32_t index)
{
    Node *node = testbed->hosts[index].node;
    int64_t now_ms = network_now(testbed->network) + testbed->hosts[index].skew_ms;
    while (node_sample_time(node) <= now_ms) {
        if (node_next_epoch(node) > testbed->last_epoch) {
            node_leave(node, now_ms);
        } else {
            testbed->hooks.sample(testbed->hooks.context, index, node_next_epoch(node), testbed->readings);
            node_sample(node, now_ms, testbed->readings);
        }
    }
    return now_ms;
}

static void rest_node(Testbed *testbed, uint32_t index)
{
    const Host *host = &testbed->hosts[index];
    int64_t next_ms = earlier(node_sample_time(host->node), node_deadline(host->node));
    network_set_alarm(testbed->network, index, next_ms == TIME_NEVER ? next_ms : next_ms - host->skew_ms);
}

static void deliver(void *context, uint32_t party, const uint8_t *datagram, size_t size, const Origin *origin)
{
    Testbed *testbed = context;
    if (party == PARTY_COORDINATOR && testbed->coordinator) {
        coordinator_receive(testbed->coordinator, network_now(testbed->network), datagram, size, origin);
        rest_coordinator(testbed);
    } else if (party != PARTY_COORDINATOR && testbed->hosts[party].node) {
        node_receive(testbed->hosts[party].node, catch_up(testbed, party), datagram, size, origin);
        rest_node(testbed, party);
    }
}

static void wake(void *context, uint32_t party)
{
    Testbed *testbed = context;
    if (party == PARTY_COORDINATOR) {
        coordinator_tick(testbed->coordinator, network_now(testbed->network));
        rest_coordinator(testbed);
        return;
    }
    int64_t now_ms = catch_up(testbed, party);
    if (node_deadline(testbed->hosts[party].node) <= now_ms)
        node_tick(testbed->hosts[party].node, now_ms);
    rest_node(testbed, party);
}

static bool path_open(void *context, uint32_t from, uint32_t to)
{
    const Testbed *testbed = context;
    return testbed->hooks.path_open(testbed->hooks.context, from, to);
}

static void notify(void *context, uint32_t listener, const PartyEvent *event)
{
    const Testbed *testbed = context;
    testbed->hooks.notify(testbed->hooks.context, listener, event);
}

Testbed *testbed_new(const Fleet *fleet, const Faults *faults, int64_t now_ms, Epoch last_epoch,
                     const TestbedHooks *hooks)
{
    Testbed *testbed = memory_new(1, sizeof *testbed);
    NetworkHandlers handlers = {testbed, deliver, wake, hooks->path_open ? path_open : NULL,
                                hooks->notify ? notify : NULL};
    *testbed = (Testbed){
        .fleet = fleet,
        .hooks = *hooks,
        .last_epoch = last_epoch,
        .network = network_new(fleet, faults, now_ms, &handlers),
        .hosts = memory_new(fleet->node_count, sizeof(Host)),
        .timelines = memory_new(fleet->subject_count, sizeof(Timeline)),
        .readings = memory_new(fleet->input_count, sizeof(Reading)),
    };
    for (uint32_t i = 0; i < fleet->subject_count; i++)
        timeline_start(&testbed->timelines[i], EPOCH_DAWN, &(Verdict){STATE_UNKNOWN, REASON_NO_RECORD});
    return testbed;
}

void testbed_free(Testbed *testbed)
{
    for (uint32_t i = 0; i < testbed->fleet->node_count; i++)
        node_free(testbed->hosts[i].node);
    for (uint32_t i = 0; i < testbed->fleet->subject_count; i++)
        timeline_free(&testbed->timelines[i]);
    coordinator_free(testbed->coordinator);
    network_free(testbed->network);
    free(testbed->hosts);
    free(testbed->timelines);
    free(testbed->readings);
    free(testbed);
}

static void restore(Testbed *testbed)
{
    Epoch oldest = coordinator_oldest_needed(testbed->coordinator,
                                             network_now(testbed->network) / testbed->fleet->epoch_ms);
    for (uint32_t i = 0; i < testbed->fleet->subject_count; i++) {
        const Timeline *stored = &testbed->timelines[i];
        Epoch first = earlier(oldest, timeline_first_open(stored) - 1);
        for (uint32_t run = timeline_find(stored, first); run < stored->count; run++)
            coordinator_restore(testbed->coordinator, i, stored->runs[run].first, &stored->runs[run].verdict);
    }
}

void testbed_start(Testbed *testbed, uint32_t party, int64_t skew_ms)
{
    Shell shell = network_shell(testbed->network, party);
    BootSeed seed = network_boot_seed(testbed->network);
    int64_t now_ms = network_now(testbed->network);
    if (party == PARTY_COORDINATOR) {
        testbed->coordinator =
            coordinator_new(testbed->fleet, now_ms, &seed, &shell, &(Observer){testbed, store_change});
        restore(testbed);
        rest_coordinator(testbed);
    } else {
        testbed->hosts[party] =
            (Host){node_new(testbed->fleet, party, now_ms + skew_ms, &seed, &shell), skew_ms};
        rest_node(testbed, party);
    }
}

void testbed_set_fleet(Testbed *testbed, const Fleet *fleet)
{
    testbed->fleet = fleet;
}

void testbed_kill(Testbed *testbed, uint32_t party)
{
    network_set_alarm(testbed->network, party, TIME_NEVER);
    if (party == PARTY_COORDINATOR) {
        traffic_add(&testbed->past_traffic, coordinator_traffic(testbed->coordinator));
        coordinator_free(testbed->coordinator);
        testbed->coordinator = NULL;
    } else {
        traffic_add(&testbed->past_traffic, node_traffic(testbed->hosts[party].node));
        node_free(testbed->hosts[party].node);
        testbed->hosts[party].node = NULL;
    }
}

void testbed_leave(Testbed *testbed, uint32_t node)
{
    node_leave(testbed->hosts[node].node, catch_up(testbed, node));
    rest_node(testbed, node);
}

/* Thousands of nodes do not fit the processor's cache, and would spend half their time waiting for memory. */
static void prefetch_upcoming(const Testbed *testbed)
{
    for (uint32_t stage = 0; stage < NODE_PREFETCH_STAGES; stage++) {
        uint32_t party = network_upcoming(testbed->network, 2 * (NODE_PREFETCH_STAGES - stage));
        if (party < testbed->fleet->node_count && testbed->hosts[party].node)
            node_prefetch(testbed->hosts[party].node, stage);
    }
}

void testbed_run(Testbed *testbed, int64_t until_ms)
{
    while (network_step(testbed->network, until_ms))
        if (testbed->fleet->node_count > CACHED_NODES)
            prefetch_upcoming(testbed);
}

static bool all_confirmed(const Testbed *testbed)
{
    for (uint32_t i = 0; i < testbed->fleet->subject_count; i++)
        if (timeline_first_open(coordinator_timeline(testbed->coordinator, i)) <= testbed->last_epoch)
            return false;
    return true;
}

bool testbed_finish(Testbed *testbed)
{
    Timing timing = timing_of(testbed->fleet);
    testbed_run(testbed, (testbed->last_epoch + 1) * timing.epoch_ms);
    /* No node samples any more, so none forgets, and the coordinator must not give up on them either. */
    coordinator_hold_history(testbed->coordinator);
    int64_t limit_ms =
        network_now(testbed->network) + FINISH_ROUNDS * later(timing.patience_ms, timing.probe_ms);
    while (!all_confirmed(testbed) && network_now(testbed->network) < limit_ms)
        testbed_run(testbed, network_now(testbed->network) + timing.retry_ms);
    bool confirmed = all_confirmed(testbed);
    if (!confirmed)
        coordinator_conclude(testbed->coordinator, testbed->last_epoch);
    return confirmed;
}

Network *testbed_network(const Testbed *testbed)
{
    return testbed->network;
}

Node *testbed_node(const Testbed *testbed, uint32_t node)
{
    return testbed->hosts[node].node;
}

Coordinator *testbed_coordinator(const Testbed *testbed)
{
    return testbed->coordinator;
}

Timeline *testbed_timelines(const Testbed *testbed)
{
    return testbed->timelines;
}

Traffic testbed_traffic(const Testbed *testbed)
{
    Traffic traffic = testbed->past_traffic;
    for (uint32_t i = 0; i < testbed->fleet->node_count; i++)
        if (testbed->hosts[i].node)
            traffic_add(&traffic, node_traffic(testbed->hosts[i].node));
    if (testbed->coordinator)
        traffic_add(&traffic, coordinator_traffic(testbed->coordinator));
    return traffic;
}
