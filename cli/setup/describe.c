#include "cli/setup/describe.h"

#include <stdlib.h>
#include <string.h>

#include "common/config/coordinator_section.h"
#include "common/config/gossip_section.h"
#include "common/config/monitor_rules.h"
#include "common/fleet/timing.h"
#include "common/io/printable.h"

#define NUMBER(number) scalar_format_number(number).text
#define DURATION(ms) scalar_format_duration(ms).text

/* Names were checked when they were read; paths, topics and arguments were not. */
static void print_text(const char *before, const char *text, FILE *out)
{
    if (!text)
        return;
    char *safe = printable_copy(text);
    fprintf(out, "%s%s", before, safe);
    free(safe);
}

static void describe_timing(const Fleet *fleet, FILE *out)
{
    fprintf(out, "  epoch: %s\n", DURATION(fleet->epoch_ms));
    if (fleet->heartbeat_epochs == HEARTBEAT_OFF)
        fputs("  heartbeat: off\n", out);
    else
        fprintf(out, "  heartbeat: %lld epochs (%s)\n", (long long)fleet->heartbeat_epochs,
                DURATION(fleet->heartbeat_epochs * fleet->epoch_ms));
    fprintf(out, "  a dead node is noticed within: %s\n",
            DURATION((timing_of(fleet).lost_ms + SECOND_MS - 1) / SECOND_MS * SECOND_MS));
    fprintf(out, "  history: %lld epochs (%s)\n", (long long)fleet->history_epochs,
            DURATION(fleet->history_epochs * fleet->epoch_ms));
    fprintf(out, "  max_clock_skew: %s\n", DURATION(fleet->max_clock_skew_ms));
}

static void describe_generator(const GeneratorSettings *generator, FILE *out)
{
    static const char *const kinds[] = {"step", "drift", "value", "silence"};
    fprintf(out, "generator, base %s, swing %s, period %s, noise %s, seed %lld", NUMBER(generator->base),
            NUMBER(generator->swing), DURATION(generator->period_ms), NUMBER(generator->noise),
            (long long)generator->seed);
    for (uint32_t i = 0; i < generator->fault_count; i++) {
        const GeneratorFault *fault = &generator->faults[i];
        fprintf(out, "; %s", kinds[fault->kind]);
        if (fault->kind != GENERATOR_SILENCE)
            fprintf(out, " %s", NUMBER(fault->amount));
        fprintf(out, " after %s", DURATION(fault->after_ms));
        if (fault->for_ms)
            fprintf(out, " for %s", DURATION(fault->for_ms));
        if (fault->every_ms)
            fprintf(out, " every %s", DURATION(fault->every_ms));
    }
}

static void describe_mqtt(const SourceSettings *source, FILE *out)
{
    const MqttSettings *mqtt = &source->mqtt;
    fprintf(out, " at %s%s", scalar_format_host_port(&mqtt->broker).text, mqtt->tls ? " with TLS" : "");
    print_text(" as ", mqtt->username, out);
    if (strcmp(mqtt->subscription, source->location) != 0)
        print_text(" through ", mqtt->subscription, out);
}

static void describe_source(const SourceSettings *source, FILE *out)
{
    static const char *const kinds[SOURCE_KIND_COUNT] = {SOURCE_NAMES};
    if (source->kind == SOURCE_GENERATOR) {
        describe_generator(&source->generator, out);
        return;
    }
    fputs(kinds[source->kind], out);
    print_text(source->location[0] ? " " : "", source->location, out);
    for (char **argument = source->arguments; argument && *argument; argument++)
        print_text(" ", *argument, out);
    if (source->kind == SOURCE_MQTT)
        describe_mqtt(source, out);
    const Selector *selector = &source->selector;
    bool table = source->kind == SOURCE_CSV || source->kind == SOURCE_TRACE;
    print_text(table                         ? ", column "
               : selector->takes_bare_number ? ", a bare number or the field "
                                             : ", field ",
               selector->field, out);
    for (uint32_t i = 0; i < selector->match_count; i++) {
        print_text(i ? " and " : " where ", selector->matches[i].field, out);
        print_text(" = ", selector->matches[i].text, out);
    }
}

static void describe_validity(const InputSettings *settings, FILE *out)
{
    fprintf(out, "scale %s, offset %s, max_age %s", NUMBER(settings->scale), NUMBER(settings->offset),
            DURATION(settings->max_age_ms));
    print_text(", unit ", settings->unit, out);
    if (settings->valid_min > -MAX_MAGNITUDE || settings->valid_max < MAX_MAGNITUDE)
        fprintf(out, ", valid %s to %s", NUMBER(settings->valid_min), NUMBER(settings->valid_max));
    for (uint32_t i = 0; i < settings->error_codes.count; i++)
        fprintf(out, "%s %s", i ? "" : ", error_codes", NUMBER(settings->error_codes.items[i]));
    if (settings->ds18b20)
        fputs(", ds18b20", out);
    if (settings->stuck_after_ms)
        fprintf(out, ", stuck_after %s%s", DURATION(settings->stuck_after_ms),
                settings->zero_can_stick ? "" : " unless 0");
}

static void describe_node(const Fleet *fleet, const FleetNode *node, FILE *out)
{
    fprintf(out, "node %s\n  address: %s\n", node->name, scalar_format_host_port(&node->address).text);
    if (node->group.host)
        fprintf(out, "  multicast: %s on %s\n", scalar_format_host_port(&node->group).text,
                node->interface ? node->interface : "the interface of its address");
    for (uint32_t i = 0; i < node->input_count; i++) {
        const FleetInput *input = &fleet->inputs[node->inputs[i]];
        fprintf(out, "  %s, %s\n    ", fleet->sensors[input->sensor].name, input->quantity);
        describe_source(input->settings.source, out);
        fputs("\n    ", out);
        describe_validity(&input->settings, out);
        fputc('\n', out);
    }
}

static void describe_member(const Fleet *fleet, const FleetMonitor *monitor, const FleetMember *member,
                            FILE *out)
{
    fprintf(out, "    %s", fleet->sensors[member->sensor].name);
    if (!monitor->pairs)
        fprintf(out, " needs %u of %u", member->min_support, member->neighbor_count);
    for (uint32_t i = 0; i < member->neighbor_count; i++)
        fprintf(out, "%s%s", i ? ", " : ": ",
                fleet->sensors[monitor->members[member->neighbors[i]].sensor].name);
    fputc('\n', out);
}

static void describe_monitor(const Fleet *fleet, const FleetMonitor *monitor, FILE *out)
{
    fprintf(out, "monitor %s\n  query: %s\n  quantities: ", monitor->name,
            monitor->pairs ? "pairs" : "outliers");
    for (uint32_t q = 0; q < monitor->quantity_count; q++)
        fprintf(out, "%s%s", q ? ", " : "", fleet->inputs[monitor->members[0].inputs[q]].quantity);
    fprintf(out, "\n  similar: %s %s %s", measure_format(monitor->measure).text,
            measure_is_distance(monitor->measure) ? "<=" : ">=", NUMBER(monitor->threshold));
    if (monitor->tolerance > 0)
        fprintf(out, ", or about %g%% where that is more", 100 * monitor->tolerance);
    fprintf(out, "\n  window: %u\n  mode: %s\n  raise_after: %s\n  clear_after: %s\n  neighbors:\n",
            monitor->window, mode_name(monitor->mode), DURATION(monitor->raise_after_ms),
            DURATION(monitor->clear_after_ms));
    for (uint32_t m = 0; m < monitor->member_count; m++)
        describe_member(fleet, monitor, &monitor->members[m], out);
}

void describe_fleet(const Fleet *fleet, char *const key_paths[MAX_KEYS], FILE *out)
{
    fprintf(out, "fleet\n  nodes: %u\n  sensors: %u\n", fleet->node_count, fleet->sensor_count);
    print_text("  key: ", key_paths[0], out);
    print_text("\n  also accepted: ", key_paths[1], out);
    fputc('\n', out);
    describe_timing(fleet, out);
    coordinator_section_print(fleet, out);
    gossip_section_print(fleet, out);
    for (uint32_t i = 0; i < fleet->node_count; i++)
        describe_node(fleet, &fleet->nodes[i], out);
    for (uint32_t i = 0; i < fleet->monitor_count; i++)
        describe_monitor(fleet, &fleet->monitors[i], out);
}
