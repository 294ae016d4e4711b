#include "cli/suggest/fleet_file.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

#include "cli/replay/neighbors.h"
#include "cli/replay/report.h"
#include "common/base/memory.h"
#include "common/config/monitor_rules.h"

/* A JSON string is a YAML string. */
static void put_quoted(FILE *out, const char *text)
{
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    if (is_letter(*text) && !text[strspn(text, plain)] &&
        cell_among(cell_of(text), "null|true|false|yes|no|on|off") < 0) {
        fputs(text, out);
        return;
    }
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    /* YAML takes these two for line breaks. */
    bool breaks = strstr(quoted, "\u2028") || strstr(quoted, "\u2029");
    json_dumpf(string, out, JSON_ENCODE_ANY | (breaks ? JSON_ENSURE_ASCII : 0));
    free(quoted);
    json_decref(string);
}

static void put_report(FILE *out, const Result *result)
{
    char *text = NULL;
    size_t size;
    FILE *report = open_memstream(&text, &size);
    if (!report)
        abort();
    report_reading(report, result->plan);
    fputs("\nWith this file, those readings would have given:\n", report);
    report_incidents(report, result, false);
    report_traffic(report, result);
    fclose(report);
    fputs("# ", out);
    for (const char *at = text; at[1]; at++) {
        bool breaks = strncmp(at, "\u2028", 3) == 0 || strncmp(at, "\u2029", 3) == 0;
        fputc(breaks ? ' ' : *at, out);
        at += breaks ? 2 : 0;
        if (*at == '\n')
            fputs(at[1] == '\n' ? "#" : "# ", out);
    }
    fputs("\n#\n# Try a change on the same readings with: oddout replay FILE... --fleet FLEET.yaml\n"
          "# To run it, choose a source below, make a key beside it with 'oddout keygen' if there is none,\n"
          "# and then: oddout up FLEET.yaml\n\n",
          out);
    free(text);
}

static void put_timing(FILE *out, const Fleet *fleet)
{
    fprintf(out, "epoch: %s  # about how often the sensors report\n",
            scalar_format_duration(fleet->epoch_ms).text);
    if (fleet->heartbeat_epochs == HEARTBEAT_OFF)
        fputs("heartbeat: off\n", out);
    else
        fprintf(out, "heartbeat: %s  # a dead node goes unnoticed for about this long\n",
                scalar_format_duration(fleet->heartbeat_epochs * fleet->epoch_ms).text);
    if (2 * fleet->heartbeat_epochs == fleet->history_epochs)
        fprintf(out, "history: %" PRId64 "\n", fleet->history_epochs);
    fprintf(out, "raise_after: %s  # shorter disagreements raise nothing\n",
            scalar_format_duration(fleet->monitors->raise_after_ms).text);
    fprintf(out, "clear_after: %s\n", scalar_format_duration(fleet->monitors->clear_after_ms).text);
    fputs("gossip: off  # 'on' also notices a whole neighborhood going wrong together\n\n", out);
}

static void put_numbers(FILE *out, const double *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        fprintf(out, "%s%s", i ? ", " : "[", scalar_format_number(numbers[i]).text);
    fputc(']', out);
}

/* The entries of a mapping on one line, which is opened by the first of them. */
typedef struct {
    FILE *out;
    const char *opening;
    bool open;
} Entries;

static FILE *put_key(Entries *entries, const char *key)
{
    fputs(entries->open ? ", " : entries->opening, entries->out);
    put_quoted(entries->out, key);
    fputs(": ", entries->out);
    entries->open = true;
    return entries->out;
}

static void put_end(const Entries *entries)
{
    fputs(entries->open ? "}" : "{}", entries->out);
}

/* Those that differ from `usual`; all of them if that is NULL. */
static void put_input(Entries *entries, const InputSettings *settings, const InputSettings *usual)
{
    if (settings->unit && !(usual && usual->unit && strcmp(usual->unit, settings->unit) == 0))
        put_quoted(put_key(entries, "unit"), settings->unit);
    if (!usual || settings->max_age_ms != usual->max_age_ms)
        fputs(scalar_format_duration(settings->max_age_ms).text, put_key(entries, "max_age"));
    if (!usual || settings->ds18b20 != usual->ds18b20)
        fputs(settings->ds18b20 ? "true" : "false", put_key(entries, "ds18b20"));
    if (usual && settings->offset != 0)
        fputs(scalar_format_number(settings->offset).text, put_key(entries, "offset"));
}

static void put_defaults(FILE *out, const Fleet *fleet, const Request *request)
{
    fprintf(out,
            "defaults:\n"
            "  # Where the live readings come from: here, JSON lines with a field for each sensor.\n"
            "  stdin: true\n"
            "  field: \"{sensor}%s\"\n"
            "  # Or in place of those two lines, for example:\n"
            "  # mqtt: {broker: localhost, topic: \"zigbee2mqtt/{sensor}\"}\n"
            "  # field: temperature\n",
            fleet->monitors->quantity_count > 1 ? "/{quantity}" : "");
    if (request->valid_min > -MAX_MAGNITUDE || request->valid_max < MAX_MAGNITUDE) {
        fputs("  valid: ", out);
        put_numbers(out, (const double[]){request->valid_min, request->valid_max}, 2);
        fputc('\n', out);
    }
    if (request->error_codes.count) {
        fputs("  error_codes: ", out);
        put_numbers(out, request->error_codes.items, request->error_codes.count);
        fputc('\n', out);
    }
    int64_t stuck_after_ms = span_ms(request->stuck_after, fleet->epoch_ms, 0);
    if (stuck_after_ms)
        fprintf(out, "  stuck_after: %s\n", scalar_format_duration(stuck_after_ms).text);
    fputs(
        "  quantities:  # a reading is stale after max_age; with ds18b20, -127 and a sudden 85 are invalid\n",
        out);
    for (uint32_t q = 0; q < fleet->monitors->quantity_count; q++) {
        Entries entries = {out, "{"};
        fputs("    ", out);
        put_quoted(out, fleet->inputs[q].quantity);
        fputs(": ", out);
        put_input(&entries, &fleet->inputs[q].settings, NULL);
        fputs("}\n", out);
    }
}

static void put_quantities(FILE *out, const Fleet *fleet, const FleetMember *member)
{
    Entries quantities = {out, "{"};
    for (uint32_t q = 0; q < fleet->monitors->quantity_count; q++) {
        Entries entries = {put_key(&quantities, fleet->inputs[q].quantity), "{"};
        put_input(&entries, &fleet->inputs[member->inputs[q]].settings, &fleet->inputs[q].settings);
        put_end(&entries);
    }
    put_end(&quantities);
}

static void put_sensor(FILE *out, const Fleet *fleet, const FleetMember *member, const Offset *offsets)
{
    const FleetSensor *sensor = &fleet->sensors[member->sensor];
    fputs("      ", out);
    put_quoted(out, sensor->name);
    fputs(": ", out);
    Entries entries = {out, "{"};
    if (sensor->has_position)
        put_numbers(put_key(&entries, "position"), sensor->position, sensor->position[2] == 0 ? 2 : 3);
    if (fleet->monitors->quantity_count > 1)
        put_quantities(put_key(&entries, "quantities"), fleet, member);
    else
        put_input(&entries, &fleet->inputs[member->inputs[0]].settings, &fleet->inputs[0].settings);
    put_end(&entries);
    for (uint32_t q = 0; q < fleet->monitors->quantity_count; q++) {
        const Offset *offset = &offsets[member->inputs[q]];
        if (offset->steady && fleet->inputs[offset->input].settings.offset == 0)
            fprintf(out, "  # usually %g too %s; not corrected, as that may be a fault", fabs(offset->size),
                    offset->size < 0 ? "low" : "high");
    }
    fputc('\n', out);
}

static void put_lists(FILE *out, const Fleet *fleet)
{
    fputs("    neighbors:\n      lists:  # being neighbors is mutual\n", out);
    for (uint32_t m = 0; m < fleet->monitors->member_count; m++) {
        const FleetMember *member = &fleet->monitors->members[m];
        if (member->neighbor_count == 0)
            continue;
        fputs("        ", out);
        put_quoted(out, fleet->sensors[m].name);
        for (uint32_t i = 0; i < member->neighbor_count; i++) {
            fputs(i ? ", " : ": [", out);
            put_quoted(out, fleet->sensors[member->neighbors[i]].name);
        }
        fputs("]\n", out);
    }
}

static bool all_are_neighbors(const FleetMonitor *monitor)
{
    for (uint32_t m = 0; m < monitor->member_count; m++)
        if (monitor->members[m].neighbor_count + 1 < monitor->member_count)
            return false;
    return true;
}

static void put_neighbors(FILE *out, const Fleet *fleet, const Request *request)
{
    bool by_position = request->positions_path && !request->groups && !request->most_alike &&
                       !(request->nearest && request->radius > 0);
    if (by_position && request->radius > 0)
        fprintf(out, "    neighbors: {radius: %s}\n", scalar_format_number(request->radius).text);
    else if (by_position)
        fprintf(out, "    neighbors: {nearest: %" PRIu32 "}\n",
                request->nearest ? request->nearest : DEFAULT_NEAREST);
    else if (!all_are_neighbors(fleet->monitors))
        put_lists(out, fleet);
    else
        fputs("    neighbors: all\n", out);
}

static void put_monitor(FILE *out, const Plan *plan, const Request *request)
{
    const Fleet *fleet = plan->fleet;
    const FleetMonitor *monitor = fleet->monitors;
    fprintf(out, "\nmonitors:\n  %s:\n    threshold: %s%s\n", monitor->name,
            scalar_format_number(monitor->threshold).text,
            plan->threshold_suggested
                ? "  # about twice what a typical sensor needed to agree 98% of the time"
                : "");
    if (monitor->tolerance > 0)
        fprintf(out, "    tolerance: %s\n", scalar_format_number(monitor->tolerance).text);
    if (monitor->measure.kind != MEASURE_LINF)
        fprintf(out, "    measure: %s\n", measure_format(monitor->measure).text);
    if (monitor->window > 1)
        fprintf(out, "    window: %" PRIu32 "\n", monitor->window);
    for (uint32_t q = 0; monitor->quantity_count > 1 && q < monitor->quantity_count; q++) {
        fputs(q ? ", " : "    quantities: [", out);
        put_quoted(out, fleet->inputs[q].quantity);
        fputs(q + 1 == monitor->quantity_count ? "]\n" : "", out);
    }
    if (monitor->pairs)
        fputs("    query: pairs\n", out);
    if (request->min_support)
        fprintf(out, "    min_support: %" PRIu32 "\n", request->min_support);
    if (monitor->mode != MODE_WITNESS)
        fprintf(out, "    mode: %s\n", mode_name(monitor->mode));
    put_neighbors(out, fleet, request);
}

void fleet_file_write(FILE *out, const Result *result, const Request *request, const Offset *offsets)
{
    const Fleet *fleet = result->plan->fleet;
    put_report(out, result);
    put_timing(out, fleet);
    put_defaults(out, fleet, request);
    fputs("\nnodes:\n  gateway:\n    sensors:  # an offset is added to each reading\n", out);
    for (uint32_t m = 0; m < fleet->monitors->member_count; m++)
        put_sensor(out, fleet, &fleet->monitors->members[m], offsets);
    put_monitor(out, result->plan, request);
}
