#include "daemon/shell/station.h"

#include "common/base/memory.h"
#include "common/mixture/summary.h"
#include "daemon/core/node.h"
#include "daemon/sources/sources.h"

typedef struct {
    Service *service;
    Sources *sources;
    Reading *readings;
    Node *node;
    int64_t wakes_ms; /* a replay's node is made early, and sleeps until then */
    bool has_started, leaving;
} Station;

static void *station_open(Service *service, Error *error)
{
    Sources *sources = sources_open(&service->loop, service->fleet, service->party, service->log, error);
    if (!sources)
        return NULL;
    Station *station = memory_new(1, sizeof *station);
    *station = (Station){service, sources};
    station->readings = memory_new(service->fleet->nodes[service->party].input_count, sizeof(Reading));
    return station;
}

static void station_close(void *context)
{
    Station *station = context;
    sources_close(station->sources);
    free(station->readings);
    free(station);
}

static void station_start(void *context, int64_t now_ms, const BootSeed *seed, const Shell *shell)
{
    Station *station = context;
    const Service *service = station->service;
    Epoch first = service->options.first_epoch;
    bool on_cue = first != EPOCH_DAWN && !station->has_started;
    station->wakes_ms = on_cue ? (first - 1) * service->fleet->epoch_ms : now_ms;
    station->node = node_new(service->fleet, service->party, station->wakes_ms, seed, shell);
    station->has_started = true;
    station->leaving = false;
}

static void station_stop(void *context)
{
    node_free(((Station *)context)->node);
}

static bool station_leave(void *context, int64_t now_ms)
{
    Station *station = context;
    if (now_ms < station->wakes_ms)
        return true;
    if (!station->leaving)
        node_leave(station->node, now_ms);
    station->leaving = true;
    return node_has_left(station->node);
}

/* Nobody has kept the epochs from before so long a sleep. */
static void restart_if_overslept(Station *station, int64_t now_ms)
{
    Service *service = station->service;
    int64_t missed = now_ms / service->fleet->epoch_ms - node_next_epoch(station->node);
    if (station->leaving || missed <= service->fleet->history_epochs)
        return;
    log_event(service->log, LEVEL_WARNING, "overslept", json_pack("{sI}", "epochs", (json_int_t)missed),
              "slept through %lld epochs, more than the history; starting afresh", (long long)missed);
    service_restart_core(service);
}

static void sample_due_epochs(Station *station, int64_t now_ms)
{
    restart_if_overslept(station, now_ms);
    while (node_sample_time(station->node) <= now_ms) {
        Epoch epoch = node_next_epoch(station->node);
        sources_sample(station->sources, epoch, station->readings);
        node_sample(station->node, now_ms, station->readings);
        /* The process stays, since neighbors may still need its answers. */
        if (epoch >= station->service->options.last_epoch || sources_ended(station->sources)) {
            log_event(station->service->log, LEVEL_INFO, "ended", NULL, "has taken its last reading");
            station_leave(station, now_ms);
        }
    }
}

static void station_receive(void *context, int64_t now_ms, const uint8_t *datagram, size_t size,
                            const Origin *origin)
{
    Station *station = context;
    if (now_ms < station->wakes_ms)
        return;
    sample_due_epochs(station, now_ms);
    node_receive(station->node, now_ms, datagram, size, origin);
}

static int64_t station_advance(void *context, int64_t now_ms)
{
    Station *station = context;
    if (now_ms < station->wakes_ms)
        return station->wakes_ms;
    sample_due_epochs(station, now_ms);
    if (node_deadline(station->node) <= now_ms)
        node_tick(station->node, now_ms);
    JournalHead *journal = station->service->journal.head;
    if (journal)
        journal->finished = station->leaving && node_has_left(station->node);
    return earlier(node_sample_time(station->node), node_deadline(station->node));
}

static const Traffic *station_traffic(void *context)
{
    return node_traffic(((Station *)context)->node);
}

static PeerView peer_view(Contact contact)
{
    static const PeerState states[] = {
        [CONTACT_NEVER] = PEER_AWAITED,           [CONTACT_GOOD] = PEER_GOOD,
        [CONTACT_SILENT] = PEER_SILENT,           [CONTACT_STOPPED] = PEER_STOPPED,
        [CONTACT_WRONG_CLOCK] = PEER_WRONG_CLOCK,
    };
    return (PeerView){contact.party, states[contact.state], .on_old_key = contact.on_old_key,
                      .settings_differ = contact.settings_differ, .clock_offset_ms = contact.clock_offset_ms};
}

static void describe_picture(const Station *station, Description *description)
{
    const Gossip *gossip = node_gossip(station->node);
    const Picture *picture = gossip ? gossip_picture(gossip) : NULL;
    if (!picture)
        return;
    json_t *summary = picture_summary_json(picture, station->service->fleet);
    description->picture = json_dumps(summary, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    description->generation = picture->generation;
    json_decref(summary);
}

static void station_describe(void *context, Description *description)
{
    const Station *station = context;
    description->rejected = sources_rejected(station->sources);
    describe_picture(station, description);
    for (uint32_t i = 0; i < node_contact_count(station->node); i++)
        *APPEND(description->peers, description->peer_count) = peer_view(node_contact(station->node, i));

    const Fleet *fleet = station->service->fleet;
    const FleetNode *own = &fleet->nodes[station->service->party];
    for (const FleetMembership *of = own->memberships; of < own->memberships + own->membership_count; of++) {
        const FleetMonitor *monitor = &fleet->monitors[of->monitor];
        for (uint32_t i = 0; i < monitor_subjects_of(monitor, of->member); i++) {
            SubjectView *view = APPEND(description->subjects, description->subject_count);
            view->subject = monitor->members[of->member].first_subject + i;
            view->verdict = node_verdict(station->node, view->subject, &view->evidence);
        }
    }
}

const ServiceHooks station_hooks = {
    .program = {"oddout-node",
                "Runs the node NAME of the fleet, and logs to standard output.\n"
                "SIGHUP reloads the fleet file. SIGTERM and SIGINT stop it cleanly.",
                .is_node = true},
    .open = station_open,
    .close = station_close,
    .start = station_start,
    .stop = station_stop,
    .receive = station_receive,
    .advance = station_advance,
    .leave = station_leave,
    .traffic = station_traffic,
    .describe = station_describe,
};
