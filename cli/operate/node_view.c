#include "cli/operate/node_view.h"

#include "common/io/inquiry.h"
#include "common/io/party_text.h"
#include "coordinator/desk/forms.h"
#include "coordinator/desk/status.h"
#include "coordinator/incidents/sentence.h"

static json_t *verdict_json(const Fleet *fleet, const SubjectView *view)
{
    char *numbers =
        view->evidence.has_values ? evidence_describe(fleet, view->subject, &view->evidence) : NULL;
    json_t *form = subject_json(fleet, view->subject);
    json_object_update_new(
        form, json_pack("{sO ss ss ss? so}", "name", json_object_get(form, "sensor"), "state",
                        state_name(view->verdict.state, fleet->subjects[view->subject].peer != FLEET_NONE),
                        "reason", reason_name(view->verdict.reason), "text", numbers, "evidence",
                        evidence_json(fleet, view->subject, &view->evidence)));
    free(numbers);
    return form;
}

static json_t *view_json(const Fleet *fleet, const Inquiry *inquiry)
{
    const Description *description = &inquiry->description;
    json_t *sensors = json_array(), *pairs = json_array(), *peers = json_array();
    for (const SubjectView *view = description->subjects;
         view < description->subjects + description->subject_count; view++)
        json_array_append_new(fleet->subjects[view->subject].peer == FLEET_NONE ? sensors : pairs,
                              verdict_json(fleet, view));
    for (uint32_t i = 0; i < description->peer_count; i++)
        json_array_append_new(peers, peer_json(fleet, &description->peers[i]));
    return json_pack("{ss sI sI so so so so}", "node", party_name(fleet, inquiry->party), "clock_offset_ms",
                     inquiry->clock_offset_ms, "uptime_ms", description->uptime_ms, "sensors", sensors,
                     "pairs", pairs, "peers", peers, "traffic", traffic_to_json(&description->traffic));
}

json_t *node_view_ask(const Fleet *fleet, const char *name, Error *error)
{
    Inquiry inquiry = {.party = fleet_node_by_name(fleet, name)};
    if (inquiry.party == FLEET_NONE) {
        error_set(error, ERROR_INPUT, "the fleet has no node '%s'; the first is '%s'", name,
                  fleet->nodes[0].name);
        return NULL;
    }
    inquire(fleet, &inquiry, 1);
    json_t *view = inquiry.result == INQUIRY_ANSWERED ? view_json(fleet, &inquiry) : NULL;
    if (!view)
        error_set(error, ERROR_SYSTEM, "node %s: %s", name, inquiry_advice(inquiry.result));
    description_free(&inquiry.description);
    return view;
}
