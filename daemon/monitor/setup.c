/* From the fleet to one node's sensors, links and peers. */
#include "common/base/memory.h"
#include "daemon/monitor/engine.h"
#include "daemon/monitor/peer.h"
#include "daemon/monitor/quiet.h"

static Peer *peer_for(Engine *engine, uint32_t node)
{
    Endpoint *endpoint = engine->endpoint;
    Session *session = endpoint_session(endpoint, node);
    if (session->owner)
        return session->owner;
    Peer *peer = session->owner = memory_new(1, sizeof *peer);
    peer->session = session;
    peer->channel =
        fleet_share_group(endpoint->fleet, endpoint->party, node) ? &engine->group.channel : &peer->unicast;
    peer->watched = EPOCH_DAWN;
    peer->hoped = EPOCH_NEVER;
    peer_restart(engine, peer);
    return *APPEND(engine->peers, engine->peer_count) = peer;
}

/* Sensors are set up one after the other, so a sensor's voice is the last of any list that has it. */
static Voice *voice_for(Sensor *sensor, Peer *peer)
{
    Channel *channel = peer->channel;
    if (channel->voice_count == 0 || channel->voices[channel->voice_count - 1]->sensor != sensor) {
        Voice *added = *APPEND(channel->voices, channel->voice_count) = memory_new(1, sizeof *added);
        added->sensor = sensor;
        added->channel = channel;
        track_init(&added->track, &sensor->geometry);
    }
    Voice *voice = channel->voices[channel->voice_count - 1];
    if (peer->voice_count == 0 || peer->voices[peer->voice_count - 1] != voice)
        *APPEND(peer->voices, peer->voice_count) = voice;
    return voice;
}

static Remote *remote_for(Sensor *sensor, Peer *peer, uint32_t ordinal)
{
    Remote *remote = peer_find_remote(peer, sensor->monitor, ordinal);
    if (!remote) {
        remote = *APPEND(peer->remotes, peer->remote_count) = memory_new(1, sizeof *remote);
        remote->monitor = sensor->monitor;
        remote->ordinal = ordinal;
        track_init(&remote->track, &sensor->geometry);
    }
    *APPEND(remote->hearers, remote->hearer_count) = sensor;
    return remote;
}

/* A member's position among its node's members of the monitor. */
static uint32_t ordinal_of(const FleetNode *node, uint32_t monitor, uint32_t member)
{
    uint32_t ordinal = 0;
    for (const FleetMembership *of = node->memberships; of->monitor != monitor || of->member != member; of++)
        ordinal += of->monitor == monitor;
    return ordinal;
}

static void link_up(Engine *engine, Sensor *sensor, uint32_t own_member)
{
    const Fleet *fleet = engine->endpoint->fleet;
    sensor->link_count = sensor->member->neighbor_count;
    sensor->links = memory_new(sensor->link_count, sizeof(Link));
    for (uint32_t i = 0; i < sensor->link_count; i++) {
        uint32_t other = sensor->member->neighbors[i];
        uint32_t node = fleet_member_sensor(fleet, sensor->monitor, other)->node;
        uint32_t ordinal = ordinal_of(&fleet->nodes[node], sensor->monitor, other);
        Link *link = &sensor->links[i];
        if (node == engine->endpoint->party) {
            link->local = sensor - sensor->ordinal + ordinal;
            continue;
        }
        link->peer = peer_for(engine, node);
        link->voice = voice_for(sensor, link->peer);
        link->remote = remote_for(sensor, link->peer, ordinal);
        link->back = member_neighbor_position(&fleet->monitors[sensor->monitor].members[other], own_member);
    }
}

static void sensor_init(Engine *engine, Sensor *sensor, FleetMembership of)
{
    const Fleet *fleet = engine->endpoint->fleet;
    const FleetMonitor *monitor = &fleet->monitors[of.monitor];
    *sensor = (Sensor){
        .monitor = of.monitor,
        .ordinal = ordinal_of(&fleet->nodes[engine->endpoint->party], of.monitor, of.member),
        .member = &monitor->members[of.member],
        .geometry = geometry_of(monitor),
        .policy = policy_of(monitor),
        .subjects = engine->subjects + engine->subject_count,
        .subject_count = monitor_subjects_of(monitor, of.member),
        .pairs = monitor->pairs,
        .dirty = EPOCH_NEVER,
    };
    for (uint32_t q = 0; q < monitor->quantity_count; q++)
        sensor->inputs[q] = fleet->inputs[sensor->member->inputs[q]].position;
    link_up(engine, sensor, of.member);
    quiet_init(sensor);
    history_init(&sensor->history, monitor, engine->floor, engine->timing->kept_epochs);
    for (uint32_t i = 0; i < sensor->subject_count; i++) {
        Subject *subject = &engine->subjects[engine->subject_count++];
        /* A sensor writes its pairs with later members, which end its sorted list of neighbors. */
        uint32_t link = sensor->pairs ? sensor->link_count - sensor->subject_count + i : FLEET_NONE;
        *subject = (Subject){sensor->member->first_subject + i, sensor, link, .changed = engine->floor};
        timeline_start(&subject->timeline, engine->floor, &(Verdict){STATE_UNKNOWN, REASON_NO_RECORD});
    }
}

void engine_init(Engine *engine, Endpoint *endpoint)
{
    const Fleet *fleet = endpoint->fleet;
    const FleetNode *node = &fleet->nodes[endpoint->party];
    Epoch before = endpoint->first_epoch - 1;
    *engine = (Engine){
        .endpoint = endpoint,
        .timing = &endpoint->timing,
        .turn_ms = node->slot * endpoint->timing.slot_ms,
        .epoch = before,
        .floor = endpoint->first_epoch,
        .settled = before,
        .hurry = EPOCH_DAWN,
        .tidied = before,
        .group = {.vouched = before, .lossy_until = EPOCH_DAWN},
    };
    uint32_t subjects = 0;
    for (uint32_t i = 0; i < node->membership_count; i++)
        subjects +=
            monitor_subjects_of(&fleet->monitors[node->memberships[i].monitor], node->memberships[i].member);
    engine->subjects = memory_new(subjects, sizeof(Subject));
    engine->sensors = memory_new(node->membership_count, sizeof(Sensor));
    for (; engine->sensor_count < node->membership_count; engine->sensor_count++)
        sensor_init(engine, &engine->sensors[engine->sensor_count], node->memberships[engine->sensor_count]);
}

static void channel_free(Channel *channel)
{
    for (uint32_t i = 0; i < channel->voice_count; i++) {
        track_free(&channel->voices[i]->track);
        free(channel->voices[i]);
    }
    free(channel->voices);
}

static void peer_free(Peer *peer)
{
    for (uint32_t i = 0; i < peer->remote_count; i++) {
        track_free(&peer->remotes[i]->track);
        free(peer->remotes[i]->hearers);
        free(peer->remotes[i]);
    }
    channel_free(&peer->unicast);
    free(peer->remotes);
    free(peer->voices);
    free(peer);
}

void engine_free(Engine *engine)
{
    for (uint32_t i = 0; i < engine->peer_count; i++)
        peer_free(engine->peers[i]);
    for (uint32_t i = 0; i < engine->sensor_count; i++) {
        history_free(&engine->sensors[i].history);
        free(engine->sensors[i].links);
        free(engine->sensors[i].quiet.links);
    }
    for (uint32_t i = 0; i < engine->subject_count; i++)
        timeline_free(&engine->subjects[i].timeline);
    channel_free(&engine->group.channel);
    free(engine->peers);
    free(engine->sensors);
    free(engine->subjects);
}
