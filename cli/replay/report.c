#include "cli/replay/report.h"

#include <inttypes.h>
#include <math.h>

#include "cli/replay/offsets.h"
#include "common/base/memory.h"
#include "common/config/monitor_rules.h"
#include "common/fleet/timing.h"

ScalarText grouped_text(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    ScalarText text = {{0}};
    char *out = text.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return text;
}

static void put_zone(FILE *out, const Recording *recording)
{
    int minutes = (int)(recording->zone_ms / MINUTE_MS);
    if (recording->has_zone)
        fputs(" UTC", out);
    if (recording->has_zone && minutes)
        fprintf(out, "%c%02d:%02d", minutes < 0 ? '-' : '+', abs(minutes) / 60, abs(minutes) % 60);
}

void report_reading(FILE *out, const Plan *plan)
{
    const Recording *recording = plan->recording;
    const Fleet *fleet = plan->fleet;
    fprintf(out, "Read %s row%s", grouped_text(recording->row_count).text, plural(recording->row_count));
    if (recording->file_count > 1)
        fprintf(out, " in %" PRIu32 " files", recording->file_count);
    fprintf(out, ", from %s to %s", recording_time_text(recording, recording->first).text,
            recording_time_text(recording, recording->last).text);
    put_zone(out, recording);
    char *names = NULL;
    for (uint32_t i = 0; i < fleet->sensor_count; i++)
        listing_add(&names, fleet->sensors[i].name);
    fprintf(out, "\n  %s sensor%s: %s\n", grouped_text(fleet->sensor_count).text, plural(fleet->sensor_count),
            names);
    free(names);
    for (uint32_t i = 0; i < recording->note_count; i++)
        fprintf(out, "  %s\n", recording->notes[i]);
    for (SkipKind kind = 0; kind < SKIP_KIND_COUNT; kind++) {
        const Skipped *skipped = &recording->skipped[kind];
        if (skipped->count)
            fprintf(out, "  skipped %s %s%s %s (%s%s)\n", grouped_text(skipped->count).text,
                    kind < SKIP_MISSING ? "row" : "value", plural(skipped->count), skip_kind_text(kind),
                    skipped->count > 1 ? "first " : "", skipped->first);
    }
}

static void put_range(FILE *out, int64_t low, int64_t high)
{
    fprintf(out, "%" PRId64, low);
    if (high > low)
        fprintf(out, " to %" PRId64, high);
}

static void put_support(FILE *out, const FleetMonitor *monitor)
{
    int64_t fewest = INT64_MAX, most = 0, least_needed = INT64_MAX, most_needed = 0;
    for (const FleetMember *member = monitor->members; member < monitor->members + monitor->member_count;
         member++) {
        fewest = earlier(fewest, member->neighbor_count);
        most = later(most, member->neighbor_count);
        least_needed = earlier(least_needed, member->min_support);
        most_needed = later(most_needed, member->min_support);
    }
    fputs("a sensor agrees if ", out);
    put_range(out, least_needed, most_needed);
    fputs(" of its ", out);
    put_range(out, fewest, most);
    fprintf(out, " neighbor%s %s", plural((uint64_t)most), most_needed == 1 ? "is" : "are");
}

static void put_monitor(FILE *out, const Plan *plan, const FleetMonitor *monitor)
{
    fputs("  ", out);
    if (plan->fleet->monitor_count > 1)
        fprintf(out, "%s: ", monitor->name);
    if (monitor->member_count == 1) {
        fputs("a lone sensor has nothing to be compared with; give the others' files too\n", out);
        return;
    }
    if (monitor->pairs)
        fputs("two neighbors are similar if they are", out);
    else
        put_support(out, monitor);
    fprintf(out, " %s %s", measure_is_distance(monitor->measure) ? "within" : "as similar as",
            scalar_format_number(monitor->threshold).text);
    if (monitor->tolerance > 0)
        fprintf(out, " or %g%%", 100 * monitor->tolerance);
    if (monitor->window * monitor->quantity_count > 1 || !measure_is_distance(monitor->measure))
        fprintf(out, " by %s", measure_format(monitor->measure).text);
    if (monitor->window > 1)
        fprintf(out, " over %" PRIu32 " readings", monitor->window);
    fprintf(out, "%s\n", plan->threshold_suggested ? " (suggested; --threshold sets it)" : "");
}

void report_settings(FILE *out, const Plan *plan)
{
    const Fleet *fleet = plan->fleet;
    const Player *player = &plan->player;
    fprintf(out, "Compared %s epoch%s", grouped_text((uint64_t)player->epoch_count).text,
            plural((uint64_t)player->epoch_count));
    if (plan->recording->clock != CLOCK_EPOCHS)
        fprintf(out, " of %s", scalar_format_duration(fleet->epoch_ms).text);
    fputc('\n', out);
    for (uint32_t i = 0; i < fleet->monitor_count; i++)
        put_monitor(out, plan, &fleet->monitors[i]);
    int64_t shortest = INT64_MAX, longest = 0;
    for (uint32_t i = 0; i < fleet->input_count; i++)
        if (player->feeds[i].series) {
            shortest = earlier(shortest, fleet->inputs[i].settings.max_age_ms);
            longest = later(longest, fleet->inputs[i].settings.max_age_ms);
        }
    fprintf(out, "  an incident takes %s to raise; a reading is held for %s",
            player_span_text(player, fleet->monitors->raise_after_ms).text,
            player_span_text(player, shortest).text);
    if (longest > shortest)
        fprintf(out, " to %s", player_span_text(player, longest).text);
    fputc('\n', out);
}

static int compare_offsets(const void *a, const void *b)
{
    const Offset *x = a, *y = b;
    double one = x->steady ? fabs(x->size) : 0, other = y->steady ? fabs(y->size) : 0;
    return one != other ? (one < other) - (one > other) : (x->input > y->input) - (x->input < y->input);
}

void report_offsets(FILE *out, const Plan *plan)
{
    const Fleet *fleet = plan->fleet;
    if (fleet->monitor_count > 1 || fleet->monitors->quantity_count > 1)
        return;
    size_t count;
    Offset *offsets = offsets_measure(&plan->player, fleet->monitors, &count);
    qsort(offsets, count, sizeof *offsets, compare_offsets);
    char *listing = NULL;
    for (const Offset *offset = offsets; offset < offsets + count && offset->steady; offset++) {
        char *item =
            memory_format("%s %+g", fleet->sensors[fleet->inputs[offset->input].sensor].name, offset->size);
        listing_add(&listing, item);
        free(item);
    }
    if (listing)
        fprintf(out, "\nSteadily above or below their neighbors ('oddout suggest' writes offsets)\n  %s\n",
                listing);
    free(listing);
    free(offsets);
}

static void put_kinds(FILE *out, const Traffic *traffic)
{
    const char *joint = "  ";
    for (TrafficKind kind = 0; kind < TRAFFIC_KIND_COUNT; kind++)
        if (traffic->datagrams[kind]) {
            fprintf(out, "%s%s %s", joint, traffic_kind_name(kind),
                    grouped_text(traffic->datagrams[kind]).text);
            joint = ", ";
        }
    fputc('\n', out);
}

void report_traffic(FILE *out, const Result *result)
{
    const RunOutcome *outcome = &result->outcome;
    const Fleet *fleet = result->plan->fleet;
    uint64_t datagrams = traffic_datagrams(&outcome->traffic);
    double percent = 100.0 * (double)datagrams / (double)result->datagrams_to_send_all;
    fprintf(out, "Traffic: %s datagrams, %.*f%% of the %s that sending every reading would take\n",
            grouped_text(datagrams).text, percent < 10, percent,
            grouped_text(result->datagrams_to_send_all).text);
    put_kinds(out, &outcome->traffic);
    fprintf(out, "  %s bytes, or %.1f for each reading with IP headers\n",
            grouped_text(traffic_bytes(&outcome->traffic)).text,
            (double)result->ip_bytes / (double)result->plan->player.epoch_count / fleet->input_count);
    if (2 * datagrams > result->datagrams_to_send_all && fleet->node_count > 1)
        fprintf(out, "  that is for %s nodes with a heartbeat every %s; see --one-node and --heartbeat\n",
                grouped_text(fleet->node_count).text,
                player_span_text(&result->plan->player, timing_of(fleet).heartbeat_epochs * fleet->epoch_ms)
                    .text);
    if (outcome->has_timeliness && outcome->late_verdicts)
        fprintf(out,
                "  %.2f%% of verdicts were right when their epoch ended; the others took %.2g epochs more, "
                "at most %.3g\n",
                floor(1e4 * result_timely_share(result)) / 100, outcome->mean_repair_epochs,
                outcome->longest_repair_epochs);
}
