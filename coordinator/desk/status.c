#include "coordinator/desk/status.h"

#include "common/config/monitor_rules.h"
#include "common/fleet/timing.h"
#include "common/io/address.h"
#include "common/io/party_text.h"
#include "coordinator/desk/forms.h"
#include "coordinator/desk/outlook.h"

PeerView node_peer_view(const Coordinator *core, uint32_t node)
{
    static const PeerState states[] = {
        [REACH_AWAITED] = PEER_AWAITED,         [REACH_GOOD] = PEER_GOOD,
        [REACH_SILENT] = PEER_SILENT,           [REACH_STOPPED] = PEER_STOPPED,
        [REACH_WRONG_CLOCK] = PEER_WRONG_CLOCK,
    };
    NodeStatus status = coordinator_node_status(core, node);
    return (PeerView){node,
                      states[status.reach],
                      status.one_way,
                      status.on_old_key,
                      status.settings_differ,
                      status.clock_offset_ms};
}

static json_t *peer_problems(const PeerView *peer)
{
    json_t *problems = json_array();
    if (peer->one_way)
        json_array_append_new(problems,
                              json_string("one-way path: its datagrams arrive, but the replies do not"));
    if (peer->state == PEER_WRONG_CLOCK)
        json_array_append_new(problems,
                              json_sprintf("wrong clock: %s", clock_offset_text(peer->clock_offset_ms).text));
    if (peer->on_old_key)
        json_array_append_new(problems, json_string("on the old key"));
    if (peer->settings_differ)
        json_array_append_new(problems, json_string("different settings: it runs from another fleet file"));
    return problems;
}

json_t *peer_json(const Fleet *fleet, const PeerView *peer)
{
    static const char *const reaches[PEER_STATE_COUNT] = {
        [PEER_AWAITED] = "awaited", [PEER_GOOD] = "reachable",          [PEER_SILENT] = "silent",
        [PEER_STOPPED] = "stopped", [PEER_WRONG_CLOCK] = "wrong clock",
    };
    return json_pack("{ss ss sI sb sb sb so}", "name", party_name(fleet, peer->party), "reach",
                     reaches[peer->state], "clock_offset_ms", peer->clock_offset_ms, "one_way", peer->one_way,
                     "on_old_key", peer->on_old_key, "settings_differ", peer->settings_differ, "problems",
                     peer_problems(peer));
}

static json_t *node_json(const Desk *desk, uint32_t node)
{
    NodeStatus status = coordinator_node_status(desk->core, node);
    PeerView peer = node_peer_view(desk->core, node);
    json_t *form = peer_json(desk->fleet, &peer);
    json_object_set_new_nocheck(form, "address", json_string(origin_text(&status.origin).text));
    json_object_set_new_nocheck(form, "heard_ms",
                                status.heard_ms ? json_integer(status.heard_ms) : json_null());
    json_object_set_new_nocheck(form, "datagrams", json_integer((json_int_t)status.datagrams_sent));
    return form;
}

static json_t *nodes_json(const Desk *desk)
{
    json_t *nodes = json_array();
    for (uint32_t node = 0; node < desk->fleet->node_count; node++)
        json_array_append_new(nodes, node_json(desk, node));
    return nodes;
}

static json_t *sensors_json(const Desk *desk)
{
    json_t *sensors = json_array();
    Outlook outlook = outlook_take(desk);
    for (uint32_t sensor = 0; sensor < desk->fleet->sensor_count; sensor++)
        json_array_append_new(sensors, outlook_sensor_json(&outlook, desk, sensor));
    outlook_free(&outlook);
    return sensors;
}

static json_t *pairs_json(const Desk *desk)
{
    json_t *pairs = json_array();
    for (uint32_t subject = 0; subject < desk->fleet->subject_count; subject++) {
        if (desk->fleet->subjects[subject].peer == FLEET_NONE)
            continue;
        Judgment judgment = subject_judgment(desk, subject);
        json_t *pair = subject_json(desk->fleet, subject);
        json_object_update_new(
            pair, json_pack("{si ss ss so?}", "subject", subject, "state", state_name(judgment.state, true),
                            "reason", judgment.reason, "confirmed_epoch",
                            judgment.confirmed_any ? json_integer(judgment.confirmed) : NULL));
        json_array_append_new(pairs, pair);
    }
    return pairs;
}

json_t *status_json(Desk *desk)
{
    const Fleet *fleet = desk->fleet;
    json_t *status =
        json_pack("{ss sI sI sI sI sI ss?}", "version", ODDOUT_VERSION, "time_ms", desk->now_ms, "started_ms",
                  desk->started_ms, "epoch", desk->now_ms / fleet->epoch_ms, "epoch_ms", fleet->epoch_ms,
                  "longest_unnoticed_ms", timing_of(fleet).lost_ms, "store_error",
                  desk->store_failure.kind == ERROR_NONE ? NULL : desk->store_failure.message);
    json_object_set_new(status, "incidents", casebook_json(&desk->casebook, desk->now_ms));
    json_object_set_new(status, "sensors", sensors_json(desk));
    json_object_set_new(status, "pairs", pairs_json(desk));
    json_object_set_new(status, "nodes", nodes_json(desk));
    json_object_set_new(status, "mutes", mutes_json(&desk->casebook.mutes, desk->now_ms));
    json_object_set(status, "gossip", desk->gallery.latest ? desk->gallery.latest : json_null());
    json_object_set_new(status, "traffic", ledger_json(desk->ledger, desk->core, desk->now_ms));
    json_object_set_new(status, "own_traffic", traffic_to_json(coordinator_traffic(desk->core)));
    return status;
}

static json_t *member_json(const Fleet *fleet, const FleetMember *member)
{
    const FleetSensor *sensor = &fleet->sensors[member->sensor];
    json_t *neighbors = json_array();
    for (uint32_t i = 0; i < member->neighbor_count; i++)
        json_array_append_new(neighbors, json_integer(member->neighbors[i]));
    return json_pack("{ss so so?}", "name", sensor->name, "neighbors", neighbors, "position",
                     sensor->has_position ? json_pack("[ff]", sensor->position[0], sensor->position[1])
                                          : NULL);
}

json_t *layout_json(const Fleet *fleet)
{
    json_t *monitors = json_array();
    for (const FleetMonitor *monitor = fleet->monitors; monitor < fleet->monitors + fleet->monitor_count;
         monitor++) {
        json_t *members = json_array();
        for (uint32_t member = 0; member < monitor->member_count; member++)
            json_array_append_new(members, member_json(fleet, &monitor->members[member]));
        json_array_append_new(monitors,
                              json_pack("{ss sb ss sf si so}", "name", monitor->name, "pairs", monitor->pairs,
                                        "measure", measure_format(monitor->measure).text, "threshold",
                                        monitor->threshold, "window", monitor->window, "members", members));
    }
    return json_pack("{so sb}", "monitors", monitors, "gossip", fleet->gossip.enabled);
}
