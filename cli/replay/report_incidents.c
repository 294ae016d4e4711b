/* The list of incidents, kept short: when there are many, one entry for each sensor and kind. */
#include "cli/replay/report.h"

#include "common/base/memory.h"
#include "common/config/monitor_rules.h"
#include "common/io/printable.h"
#include "coordinator/incidents/sentence.h"

enum {
    LISTED_ONE_BY_ONE = 10,
    TROUBLES_LISTED = 6,
    SILENCES_LISTED = 3,
    SUBJECTS_POLLED = 100,
    FEW_SENSORS = 5,
};

/* All incidents of one subject and kind. */
typedef struct {
    const Incident *longest;
    uint64_t count, below, above;
    int64_t total_ms;
    bool open;
} Trouble;

static int64_t length_ms(const Result *result, const Incident *incident)
{
    return result_incident_end_ms(result, incident) - incident->since_ms;
}

/* All of a few sensors, or half of many. */
static bool most_are_silent(const Result *result, Epoch epoch)
{
    uint32_t count = result->outcome.timeline_count, silent = 0, step = count / SUBJECTS_POLLED + 1,
             polled = 0;
    for (uint32_t subject = 0; subject < count; subject += step, polled++) {
        const Verdict *verdict = timeline_at(&result->outcome.timelines[subject], epoch);
        silent += verdict->state == STATE_STALE || verdict->reason == REASON_END_WITHOUT_VOTE;
    }
    return silent == polled || (silent >= FEW_SENSORS && 2 * silent >= polled);
}

/* When sensors fall silent together and return, it is the recording that has a gap. */
static bool is_gap(const Result *result, const Incident *incident)
{
    const Fleet *fleet = result->plan->fleet;
    bool gap = incident->kind == INCIDENT_STALE && fleet->sensor_count > 2 && !incident_open(incident);
    for (int64_t quarter = 1; gap && quarter < 4; quarter++)
        gap = most_are_silent(result, (incident->since_ms + length_ms(result, incident) * quarter / 4) /
                                          fleet->epoch_ms);
    return gap;
}

static void put_incident(FILE *out, const Result *result, const Incident *incident)
{
    const Player *player = &result->plan->player;
    const FleetMonitor *monitor =
        &player->fleet->monitors[player->fleet->subjects[incident->subject].monitor];
    Incident shown = *incident;
    if (incident->kind == INCIDENT_DISAGREES && monitor->quantity_count == 1 &&
        measure_is_distance(monitor->measure))
        shown.evidence = result_worst_evidence(result, incident);
    char *since = memory_format("%s (%s%s)%s", player_time_text(player, incident->since_ms).text,
                                player_span_text(player, length_ms(result, incident)).text,
                                incident_open(incident) ? ", to the end" : "",
                                shown.evidence.epoch != incident->evidence.epoch ? ", at worst" : "");
    char *sentence = incident_describe(player->fleet, &shown, since);
    char *printable = printable_copy(sentence);
    fprintf(out, "  %s\n", printable);
    free(printable);
    free(sentence);
    free(since);
}

static void trouble_add(Trouble *trouble, const Result *result, const Incident *incident)
{
    const Evidence *evidence = &incident->evidence;
    if (!trouble->longest || length_ms(result, incident) > length_ms(result, trouble->longest))
        trouble->longest = incident;
    if (incident->kind == INCIDENT_DISAGREES && evidence->compared) {
        bool below = 2 * evidence->values[0] < evidence->low[0] + evidence->high[0];
        trouble->below += below;
        trouble->above += !below;
    }
    trouble->count++;
    trouble->total_ms += length_ms(result, incident);
    trouble->open |= incident_open(incident);
}

/* What has not ended comes first, then what lasted longest. */
static int compare_troubles(const void *a, const void *b)
{
    const Trouble *x = a, *y = b;
    if (x->open != y->open)
        return y->open - x->open;
    if (x->total_ms != y->total_ms)
        return x->total_ms < y->total_ms ? 1 : -1;
    return (x->longest > y->longest) - (x->longest < y->longest);
}

static void put_trouble(FILE *out, const Result *result, const Trouble *trouble)
{
    put_incident(out, result, trouble->longest);
    if (trouble->count == 1)
        return;
    const FleetSubject *subject = &result->plan->fleet->subjects[trouble->longest->subject];
    const FleetMonitor *monitor = &result->plan->fleet->monitors[subject->monitor];
    fprintf(out, "      the longest of %s, %s in all", grouped_text(trouble->count).text,
            player_span_text(&result->plan->player, trouble->total_ms).text);
    if (!monitor->pairs && monitor->quantity_count == 1 &&
        trouble->below + trouble->above == trouble->count &&
        (4 * trouble->below >= 3 * trouble->count || 4 * trouble->above >= 3 * trouble->count))
        fprintf(out, ", %s %s its neighbors", trouble->below && trouble->above ? "mostly" : "always",
                trouble->below > trouble->above ? "below" : "above");
    fprintf(out, "%s\n", trouble->open && !incident_open(trouble->longest) ? "; the last has not ended" : "");
}

static void put_troubles(FILE *out, const Result *result, const Trouble *troubles, size_t count,
                         bool silences)
{
    uint64_t listed = 0, more = 0;
    char *names = NULL;
    for (const Trouble *trouble = troubles; trouble < troubles + count && trouble->count; trouble++) {
        if ((trouble->longest->kind == INCIDENT_STALE) != silences)
            continue;
        if (listed++ < (silences ? SILENCES_LISTED : TROUBLES_LISTED)) {
            put_trouble(out, result, trouble);
            continue;
        }
        char *name = subject_describe(result->plan->fleet, trouble->longest->subject);
        listing_add(&names, name);
        free(name);
        more += trouble->count;
    }
    if (more)
        fprintf(out, "  and %s more%s: %s\n", grouped_text(more).text, silences ? " of stale readings" : "",
                names);
    free(names);
}

static void put_by_sensor(FILE *out, const Result *result, const Incident **incidents, size_t count)
{
    size_t places = (size_t)result->plan->fleet->subject_count * INCIDENT_KIND_COUNT;
    Trouble *troubles = memory_new(places, sizeof *troubles);
    for (size_t i = 0; i < count; i++)
        trouble_add(&troubles[(size_t)incidents[i]->subject * INCIDENT_KIND_COUNT + incidents[i]->kind],
                    result, incidents[i]);
    qsort(troubles, places, sizeof *troubles, compare_troubles);
    put_troubles(out, result, troubles, places, false);
    put_troubles(out, result, troubles, places, true);
    free(troubles);
}

/* Each gap is counted once, by the first sensor that it made stale. */
static void gap_add(Trouble *gaps, int64_t *end_ms, const Result *result, const Incident *incident)
{
    if (incident->since_ms < *end_ms)
        return;
    *end_ms = result_incident_end_ms(result, incident);
    trouble_add(gaps, result, incident);
}

static void put_remarks(FILE *out, const Result *result, const Trouble *gaps)
{
    const Player *player = &result->plan->player;
    if (gaps->count)
        fprintf(out, "  the recording has %s gap%s for most sensors, %s in all; the longest from %s\n",
                grouped_text(gaps->count).text, plural(gaps->count),
                player_span_text(player, gaps->total_ms).text,
                player_time_text(player, gaps->longest->since_ms).text);
    uint64_t judged = result->in_state[STATE_AGREES] + result->in_state[STATE_DISAGREES];
    double share = (double)judged / (double)player->epoch_count / player->fleet->subject_count;
    if (share < 0.5)
        fprintf(out,
                "  there was a comparison only %.0f%% of the time: too few neighbors had readings at once\n",
                100 * share);
}

void report_incidents(FILE *out, const Result *result, bool all)
{
    const Incident **incidents = memory_new(result->incident_count, sizeof *incidents);
    size_t count = 0;
    Trouble gaps = {0};
    int64_t gap_end_ms = 0;
    for (const Incident *incident = result->incidents; incident < result->incidents + result->incident_count;
         incident++) {
        if (!all && is_gap(result, incident))
            gap_add(&gaps, &gap_end_ms, result, incident);
        else
            incidents[count++] = incident;
    }
    bool one_by_one = all || count <= LISTED_ONE_BY_ONE;
    fprintf(out, "%s incident%s%s\n", count ? grouped_text(count).text : "No", plural(count),
            one_by_one ? "" : ", by sensor (--all lists each)");
    for (size_t i = 0; one_by_one && i < count; i++)
        put_incident(out, result, incidents[i]);
    if (!one_by_one)
        put_by_sensor(out, result, incidents, count);
    put_remarks(out, result, &gaps);
    free(incidents);
}
