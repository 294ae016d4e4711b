#include "cli/simulation/cluster.h"

#include "common/base/memory.h"
#include "common/fleet/timing.h"

enum {
    FINISH_ROUNDS = 200, /* of a request's whole patience each */
};

typedef struct {
    Node *node;
    int64_t skew_ms;
} Host;

struct Cluster {
    const Fleet *fleet;
    ClusterHooks hooks;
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
    Cluster *cluster = context;
    if (cluster->hooks.changed)
        cluster->hooks.changed(cluster->hooks.context, change);
    timeline_set(&cluster->timelines[change->subject], change->first, change->last, &change->is);
}

static void rest_coordinator(Cluster *cluster)
{
    coordinator_acknowledge(cluster->coordinator);
    network_set_alarm(cluster->network, PARTY_COORDINATOR, coordinator_deadline(cluster->coordinator));
}

/* Samples what is due, and returns the time by the node's clock. */
static int64_t catch_up(Cluster *cluster, uint32_t index)
{
    Node *node = cluster->hosts[index].node;
    int64_t now_ms = network_now(cluster->network) + cluster->hosts[index].skew_ms;
    while (node_sample_time(node) <= now_ms) {
        if (node_next_epoch(node) > cluster->last_epoch) {
            node_leave(node, now_ms);
        } else {
            cluster->hooks.sample(cluster->hooks.context, index, node_next_epoch(node), cluster->readings);
            node_sample(node, now_ms, cluster->readings);
        }
    }
    return now_ms;
}

static void rest_node(Cluster *cluster, uint32_t index)
{
    const Host *host = &cluster->hosts[index];
    int64_t next_ms = earlier(node_sample_time(host->node), node_deadline(host->node));
    network_set_alarm(cluster->network, index, next_ms == TIME_NEVER ? next_ms : next_ms - host->skew_ms);
}

static void deliver(void *context, uint32_t party, const uint8_t *datagram, size_t size, const Origin *origin)
{
    Cluster *cluster = context;
    if (party == PARTY_COORDINATOR && cluster->coordinator) {
        coordinator_receive(cluster->coordinator, network_now(cluster->network), datagram, size, origin);
        rest_coordinator(cluster);
    } else if (party != PARTY_COORDINATOR && cluster->hosts[party].node) {
        node_receive(cluster->hosts[party].node, catch_up(cluster, party), datagram, size, origin);
        rest_node(cluster, party);
    }
}

static void wake(void *context, uint32_t party)
{
    Cluster *cluster = context;
    if (party == PARTY_COORDINATOR) {
        coordinator_tick(cluster->coordinator, network_now(cluster->network));
        rest_coordinator(cluster);
        return;
    }
    int64_t now_ms = catch_up(cluster, party);
    if (node_deadline(cluster->hosts[party].node) <= now_ms)
        node_tick(cluster->hosts[party].node, now_ms);
    rest_node(cluster, party);
}

static bool path_open(void *context, uint32_t from, uint32_t to)
{
    const Cluster *cluster = context;
    return cluster->hooks.path_open(cluster->hooks.context, from, to);
}

static void notify(void *context, uint32_t listener, const PartyEvent *event)
{
    const Cluster *cluster = context;
    cluster->hooks.notify(cluster->hooks.context, listener, event);
}

Cluster *cluster_new(const Fleet *fleet, const Faults *faults, int64_t now_ms, Epoch last_epoch,
                     const ClusterHooks *hooks)
{
    Cluster *cluster = memory_new(1, sizeof *cluster);
    NetworkHandlers handlers = {cluster, deliver, wake, hooks->path_open ? path_open : NULL,
                                hooks->notify ? notify : NULL};
    *cluster = (Cluster){
        .fleet = fleet,
        .hooks = *hooks,
        .last_epoch = last_epoch,
        .network = network_new(fleet, faults, now_ms, &handlers),
        .hosts = memory_new(fleet->node_count, sizeof(Host)),
        .timelines = memory_new(fleet->subject_count, sizeof(Timeline)),
        .readings = memory_new(fleet->input_count, sizeof(Reading)),
    };
    for (uint32_t i = 0; i < fleet->subject_count; i++)
        timeline_start(&cluster->timelines[i], EPOCH_DAWN, &(Verdict){STATE_UNKNOWN, REASON_NO_RECORD});
    return cluster;
}

void cluster_free(Cluster *cluster)
{
    for (uint32_t i = 0; i < cluster->fleet->node_count; i++)
        node_free(cluster->hosts[i].node);
    for (uint32_t i = 0; i < cluster->fleet->subject_count; i++)
        timeline_free(&cluster->timelines[i]);
    coordinator_free(cluster->coordinator);
    network_free(cluster->network);
    free(cluster->hosts);
    free(cluster->timelines);
    free(cluster->readings);
    free(cluster);
}

static void restore(Cluster *cluster)
{
    Epoch oldest = coordinator_oldest_needed(cluster->coordinator,
                                             network_now(cluster->network) / cluster->fleet->epoch_ms);
    for (uint32_t i = 0; i < cluster->fleet->subject_count; i++) {
        const Timeline *stored = &cluster->timelines[i];
        Epoch first = earlier(oldest, timeline_first_open(stored) - 1);
        for (uint32_t run = timeline_find(stored, first); run < stored->count; run++)
            coordinator_restore(cluster->coordinator, i, stored->runs[run].first, &stored->runs[run].verdict);
    }
}

void cluster_start(Cluster *cluster, uint32_t party, int64_t skew_ms)
{
    Shell shell = network_shell(cluster->network, party);
    BootSeed seed = network_boot_seed(cluster->network);
    int64_t now_ms = network_now(cluster->network);
    if (party == PARTY_COORDINATOR) {
        cluster->coordinator =
            coordinator_new(cluster->fleet, now_ms, &seed, &shell, &(Observer){cluster, store_change});
        restore(cluster);
        rest_coordinator(cluster);
    } else {
        cluster->hosts[party] =
            (Host){node_new(cluster->fleet, party, now_ms + skew_ms, &seed, &shell), skew_ms};
        rest_node(cluster, party);
    }
}

void cluster_kill(Cluster *cluster, uint32_t party)
{
    network_set_alarm(cluster->network, party, TIME_NEVER);
    if (party == PARTY_COORDINATOR) {
        traffic_add(&cluster->past_traffic, coordinator_traffic(cluster->coordinator));
        coordinator_free(cluster->coordinator);
        cluster->coordinator = NULL;
    } else {
        traffic_add(&cluster->past_traffic, node_traffic(cluster->hosts[party].node));
        node_free(cluster->hosts[party].node);
        cluster->hosts[party].node = NULL;
    }
}

void cluster_leave(Cluster *cluster, uint32_t node)
{
    node_leave(cluster->hosts[node].node, catch_up(cluster, node));
    rest_node(cluster, node);
}

void cluster_run(Cluster *cluster, int64_t until_ms)
{
    while (network_step(cluster->network, until_ms)) {
    }
}

static bool all_confirmed(const Cluster *cluster)
{
    for (uint32_t i = 0; i < cluster->fleet->subject_count; i++)
        if (timeline_first_open(coordinator_timeline(cluster->coordinator, i)) <= cluster->last_epoch)
            return false;
    return true;
}

bool cluster_finish(Cluster *cluster)
{
    Timing timing = timing_of(cluster->fleet);
    cluster_run(cluster, (cluster->last_epoch + 1) * timing.epoch_ms);
    /* No node samples any more, so none forgets, and the coordinator must not give up on them either. */
    coordinator_hold_history(cluster->coordinator);
    int64_t limit_ms =
        network_now(cluster->network) + FINISH_ROUNDS * later(timing.patience_ms, timing.probe_ms);
    while (!all_confirmed(cluster) && network_now(cluster->network) < limit_ms)
        cluster_run(cluster, network_now(cluster->network) + timing.retry_ms);
    bool confirmed = all_confirmed(cluster);
    if (!confirmed)
        coordinator_conclude(cluster->coordinator, cluster->last_epoch);
    return confirmed;
}

Network *cluster_network(const Cluster *cluster)
{
    return cluster->network;
}

Node *cluster_node(const Cluster *cluster, uint32_t node)
{
    return cluster->hosts[node].node;
}

Coordinator *cluster_coordinator(const Cluster *cluster)
{
    return cluster->coordinator;
}

Timeline *cluster_timelines(const Cluster *cluster)
{
    return cluster->timelines;
}

Traffic cluster_traffic(const Cluster *cluster)
{
    Traffic traffic = cluster->past_traffic;
    for (uint32_t i = 0; i < cluster->fleet->node_count; i++)
        if (cluster->hosts[i].node)
            traffic_add(&traffic, node_traffic(cluster->hosts[i].node));
    if (cluster->coordinator)
        traffic_add(&traffic, coordinator_traffic(cluster->coordinator));
    return traffic;
}
