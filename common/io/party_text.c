#include "common/io/party_text.h"

#include <math.h>
#include <string.h>

#include "common/io/address.h"

static const char coordinator_name[] = "coordinator";

const char *party_name(const Fleet *fleet, uint32_t party)
{
    return party == PARTY_COORDINATOR ? coordinator_name : fleet->nodes[party].name;
}

const HostPort *party_address(const Fleet *fleet, uint32_t party)
{
    return party == PARTY_COORDINATOR ? &fleet->coordinator.address : &fleet->nodes[party].address;
}

uint32_t party_by_name(const Fleet *fleet, const char *name)
{
    return strcmp(name, coordinator_name) == 0 ? PARTY_COORDINATOR : fleet_node_by_name(fleet, name);
}

ScalarText clock_offset_text(int64_t offset_ms)
{
    static const struct {
        double ms;
        const char *name;
    } units[] = {
        {31557600e3, "years"}, {86400e3, "days"}, {3600e3, "hours"}, {60e3, "minutes"}, {1e3, "seconds"}};
    double size_ms = fabs((double)offset_ms);
    size_t unit = 0;
    while (units[unit].ms > 1e3 && size_ms < 2 * units[unit].ms)
        unit++;
    ScalarText result;
    snprintf(result.text, sizeof result.text, "%.3g %s %s", size_ms / units[unit].ms, units[unit].name,
             offset_ms < 0 ? "behind" : "ahead");
    return result;
}

void log_party_event(Log *log, const Fleet *fleet, const PartyEvent *event)
{
    const char *name = party_name(fleet, event->party);
    ScalarText at = origin_text(event->origin ? event->origin : &(Origin){0});
    json_t *fields = json_pack("{ss ss}", "party", name, "address", at.text);
    switch (event->kind) {
    case PARTY_JOINED:
        log_event(log, LEVEL_INFO, "joined", fields, "%s joined from %s", name, at.text);
        break;
    case PARTY_SILENT:
        log_event(log, LEVEL_WARNING, "silent", fields, "%s is silent", name);
        break;
    case PARTY_BACK:
        log_event(log, LEVEL_INFO, "back", fields, "%s is back", name);
        break;
    case PARTY_STOPPED:
        log_event(log, LEVEL_INFO, "stopped", fields, "%s stopped cleanly", name);
        break;
    case PARTY_WRONG_CLOCK:
        json_object_set_new(fields, "clock_offset_ms", json_integer(event->clock_offset_ms));
        log_event(log, LEVEL_WARNING, "wrong_clock", fields,
                  "the clock of %s is %s, seen from here; one of the two needs setting", name,
                  clock_offset_text(event->clock_offset_ms).text);
        break;
    case PARTY_SETTINGS_DIFFER:
        json_object_set_new(fields, "monitor", json_string(fleet->monitors[event->monitor].name));
        log_event(log, LEVEL_WARNING, "settings_differ", fields,
                  "%s has other settings for the monitor %s; give both hosts the same fleet file", name,
                  fleet->monitors[event->monitor].name);
        break;
    case PARTY_TWIN:
        json_object_set_new(fields, "twin_address", json_string(origin_text(event->twin_origin).text));
        log_event(log, LEVEL_WARNING, "twin", fields, "two processes run as %s: %s is heard, %s is ignored",
                  name, at.text, origin_text(event->twin_origin).text);
        break;
    }
}

json_t *traffic_to_json(const Traffic *traffic)
{
    json_t *sent = json_object(), *dropped = json_object();
    for (TrafficKind kind = 0; kind < TRAFFIC_KIND_COUNT; kind++)
        json_object_set_new(sent, traffic_kind_name(kind),
                            json_pack("{sI sI}", "datagrams", (json_int_t)traffic->datagrams[kind], "bytes",
                                      (json_int_t)traffic->bytes[kind]));
    for (DropKind kind = 0; kind < DROP_KIND_COUNT; kind++)
        json_object_set_new(dropped, drop_kind_name(kind), json_integer((json_int_t)traffic->dropped[kind]));
    return json_pack("{sI sI sI sI so so}", "messages", (json_int_t)traffic_messages(traffic), "datagrams",
                     (json_int_t)traffic_datagrams(traffic), "bytes", (json_int_t)traffic_bytes(traffic),
                     "received", (json_int_t)traffic->received, "sent", sent, "dropped", dropped);
}
