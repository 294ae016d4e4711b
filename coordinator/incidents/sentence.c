#include "coordinator/incidents/sentence.h"

#include <math.h>
#include <stdio.h>

#include "common/base/memory.h"

enum {
    NAMES_LISTED = 3,
};

/* A sentence about one subject, as it is being written. */
typedef struct {
    const Fleet *fleet;
    const FleetSubject *subject;
    const FleetMonitor *monitor;
    FILE *out;
    char *text;
    size_t size;
} Sentence;

static void sentence_start(Sentence *sentence, const Fleet *fleet, uint32_t subject)
{
    *sentence =
        (Sentence){fleet, &fleet->subjects[subject], &fleet->monitors[fleet->subjects[subject].monitor]};
    sentence->out = open_memstream(&sentence->text, &sentence->size);
    if (!sentence->out)
        abort();
}

static char *sentence_end(Sentence *sentence)
{
    fclose(sentence->out);
    return sentence->text;
}

static bool is_distance(const FleetMonitor *monitor)
{
    return monitor->measure.kind <= MEASURE_LK;
}

/* To a hundredth of the threshold: neighbors' values are predictions, whose last digits mean nothing. */
static void put_number(const Sentence *sentence, double number)
{
    double scale = is_distance(sentence->monitor) ? sentence->monitor->threshold : fabs(number) / 10;
    if (fabs(number) >= 1e12 || (scale < 1e-7 && number != 0)) {
        fprintf(sentence->out, "%g", number);
        return;
    }
    char digits[32];
    int decimals = number == 0 ? 1 : (int)fmax(1, 2 - floor(log10(scale)));
    int length = snprintf(digits, sizeof digits, "%.*f", decimals, number);
    while (digits[length - 1] == '0' && digits[length - 2] != '.')
        length--;
    fprintf(sentence->out, "%.*s", length, digits);
}

static void put_unit(const Sentence *sentence, uint32_t quantity)
{
    uint32_t input = sentence->monitor->members[sentence->subject->member].inputs[quantity];
    const char *unit = sentence->fleet->inputs[input].settings.unit;
    if (unit && *unit)
        fprintf(sentence->out, " %s", unit);
}

static void put_values(const Sentence *sentence, const double *values)
{
    for (uint32_t i = 0; i < sentence->monitor->quantity_count; i++) {
        fputs(i ? ", " : "", sentence->out);
        put_number(sentence, values[i]);
        put_unit(sentence, i);
    }
}

static void put_bounds(const Sentence *sentence, const Evidence *evidence)
{
    for (uint32_t i = 0; i < sentence->monitor->quantity_count; i++) {
        fputs(i ? " and " : "", sentence->out);
        put_number(sentence, evidence->low[i]);
        if (evidence->high[i] > evidence->low[i]) {
            fputs(" to ", sentence->out);
            put_number(sentence, evidence->high[i]);
        }
    }
}

static void put_limit(const Sentence *sentence)
{
    const FleetMonitor *monitor = sentence->monitor;
    if (!is_distance(monitor)) {
        fprintf(sentence->out, "a similarity of %g", monitor->threshold);
        return;
    }
    put_number(sentence, monitor->threshold);
    if (monitor->quantity_count == 1)
        put_unit(sentence, 0);
    if (monitor->tolerance > 0)
        fprintf(sentence->out, " or %g%%", 100 * monitor->tolerance);
    if (monitor->window > 1)
        fprintf(sentence->out, " over %u readings", monitor->window);
}

static void put_comparison(const Sentence *sentence, const Evidence *evidence)
{
    if (evidence->has_values) {
        put_values(sentence, evidence->values);
        if (evidence->compared > 0) {
            fputs(" against ", sentence->out);
            put_bounds(sentence, evidence);
        }
        fputs("; ", sentence->out);
    }
    fputs("the limit is ", sentence->out);
    put_limit(sentence);
}

static void put_support(const Sentence *sentence, const Evidence *evidence)
{
    uint32_t needed = sentence->monitor->members[sentence->subject->member].min_support;
    if (evidence->has_values)
        put_values(sentence, evidence->values);
    if (evidence->has_values && evidence->compared > 0) {
        fputs(evidence->compared > 1 ? ", neighbors " : ", neighbor ", sentence->out);
        put_bounds(sentence, evidence);
        fprintf(sentence->out, "; %u of %u %s ", evidence->similar, evidence->compared,
                is_distance(sentence->monitor) ? "within" : "with");
        put_limit(sentence);
    }
    fprintf(sentence->out, evidence->has_values ? ", %u needed" : "%u similar needed", needed);
}

static void put_evidence(const Sentence *sentence, const Evidence *evidence)
{
    (sentence->monitor->pairs ? put_comparison : put_support)(sentence, evidence);
}

static void put_names(const Sentence *sentence, uint32_t other)
{
    uint32_t monitor = sentence->subject->monitor;
    fputs(fleet_member_sensor(sentence->fleet, monitor, sentence->subject->member)->name, sentence->out);
    if (other != FLEET_NONE)
        fprintf(sentence->out, " and %s", fleet_member_sensor(sentence->fleet, monitor, other)->name);
    if (sentence->fleet->monitor_count > 1)
        fprintf(sentence->out, " (%s)", sentence->monitor->name);
}

static void put_sensors_of_node(const Sentence *sentence, uint32_t node)
{
    const Fleet *fleet = sentence->fleet;
    uint32_t count = 0;
    for (uint32_t sensor = 0; sensor < fleet->sensor_count; sensor++)
        if (fleet->sensors[sensor].node == node && ++count <= NAMES_LISTED)
            fprintf(sentence->out, "%s%s", count > 1 ? ", " : "", fleet->sensors[sensor].name);
    if (count > NAMES_LISTED)
        fprintf(sentence->out, " and %u more", count - NAMES_LISTED);
}

char *subject_describe(const Fleet *fleet, uint32_t subject)
{
    Sentence sentence;
    sentence_start(&sentence, fleet, subject);
    put_names(&sentence, sentence.subject->peer);
    return sentence_end(&sentence);
}

char *values_describe(const Fleet *fleet, uint32_t subject, const double *values)
{
    Sentence sentence;
    sentence_start(&sentence, fleet, subject);
    put_values(&sentence, values);
    return sentence_end(&sentence);
}

char *evidence_describe(const Fleet *fleet, uint32_t subject, const Evidence *evidence)
{
    Sentence sentence;
    sentence_start(&sentence, fleet, subject);
    put_evidence(&sentence, evidence);
    return sentence_end(&sentence);
}

char *incident_describe(const Fleet *fleet, const Incident *incident, const char *since)
{
    Sentence sentence;
    sentence_start(&sentence, fleet, incident->subject);
    bool pair = sentence.monitor->pairs;
    if (incident->kind == INCIDENT_UNREACHABLE) {
        uint32_t node = subject_node(fleet, incident->subject);
        fprintf(sentence.out, "node %s is unreachable since %s: %s; no verdict on ", fleet->nodes[node].name,
                since, reason_name(incident->reason));
        put_sensors_of_node(&sentence, node);
    } else if (incident->kind == INCIDENT_DISPUTE) {
        put_names(&sentence, incident->rival);
        fprintf(sentence.out, " differ since %s: ", since);
        put_comparison(&sentence, &incident->evidence);
        fputs(", and no third sensor can say which is right", sentence.out);
    } else if (incident->kind == INCIDENT_DISAGREES) {
        put_names(&sentence, sentence.subject->peer);
        fprintf(sentence.out, " %s since %s: ", pair ? "are dissimilar" : "disagrees", since);
        put_evidence(&sentence, &incident->evidence);
    } else {
        put_names(&sentence, sentence.subject->peer);
        fprintf(sentence.out, " %s %s since %s: %s", pair ? "are" : "is",
                incident_kind_name(incident->kind, pair), since, reason_name(incident->reason));
    }
    return sentence_end(&sentence);
}
