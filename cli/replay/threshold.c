#include "cli/replay/threshold.h"

#include <math.h>

#include "cli/recording/tidy.h"
#include "common/base/memory.h"
#include "common/config/monitor_rules.h"
#include "daemon/geometry/geometry.h"

#define AGREEING_SHARE 0.98

enum {

    RUNGS_IN_DECADE = 9,
    HEADROOM_RUNGS = 3, /* about a factor of two */
    STEPS_SAMPLED = 1000,
    NOISE_MARGIN = 4,
};

/* Round numbers, a quarter or so apart; rung 0 is 1. */
static double rung_value(int rung)
{
    static const double digits[RUNGS_IN_DECADE] = {10, 15, 20, 25, 30, 40, 50, 60, 80};
    int decade = (int)floor((double)rung / RUNGS_IN_DECADE);
    double value = digits[rung - decade * RUNGS_IN_DECADE];
    return decade > 0 ? value * pow(10, decade - 1) : value / pow(10, 1 - decade);
}

/* A higher rung is more lenient. */
static double threshold_at(const FleetMonitor *monitor, int rung)
{
    return measure_is_distance(monitor->measure) ? rung_value(rung)
                                                 : round(1e9 * (1 - rung_value(rung))) / 1e9;
}

typedef struct {
    uint32_t judged, agreed;
} Score;

static void score_row(const FleetMonitor *monitor, const double *vectors, const bool *usable, Score *scores)
{
    Geometry geometry = geometry_of(monitor);
    for (uint32_t m = 0; m < monitor->member_count; m++) {
        const FleetMember *member = &monitor->members[m];
        uint32_t needed = monitor->pairs ? (member->neighbor_count + 1) / 2 : member->min_support;
        uint32_t voters = 0, similar = 0;
        for (uint32_t i = 0; usable[m] && i < member->neighbor_count && similar < needed; i++) {
            size_t other = member->neighbors[i];
            voters += usable[other];
            similar += usable[other] && geometry_similar(&geometry, &vectors[(size_t)m * geometry.dimensions],
                                                         &vectors[other * geometry.dimensions]);
        }
        scores[m].judged += voters > 0 && voters >= needed;
        scores[m].agreed += voters > 0 && similar >= needed;
    }
}

/* Whether more than half of the sensors agree nearly always, so that faulty ones have no say. */
static bool satisfies_most(const Player *player, const FleetMonitor *monitor)
{
    size_t count = monitor->member_count, dimensions = (size_t)monitor->window * monitor->quantity_count;
    int64_t rows = player_sample_count(player, monitor);
    double *vectors = memory_new(count * dimensions, sizeof *vectors);
    bool *usable = memory_new(count, sizeof *usable);
    Score *scores = memory_new(count, sizeof *scores);
    for (int64_t i = 0; i < rows; i++) {
        int64_t row = player_sample_row(player, i, rows);
        for (uint32_t m = 0; m < count; m++)
            usable[m] = player_vector(player, monitor, m, row, &vectors[m * dimensions]);
        score_row(monitor, vectors, usable, scores);
    }
    size_t judged = 0, content = 0;
    for (size_t m = 0; m < count; m++) {
        judged += scores[m].judged > 0;
        content += scores[m].judged > 0 && scores[m].agreed >= AGREEING_SHARE * scores[m].judged;
    }
    free(vectors);
    free(usable);
    free(scores);
    return 2 * content > judged || judged == 0;
}

/* The smallest step that the typical sensor shows. Readings that are rounded to it can differ by as much. */
static double resolution_of(const Player *player, const FleetMonitor *monitor)
{
    double *steps = memory_new(monitor->member_count, sizeof *steps);
    for (uint32_t m = 0; m < monitor->member_count; m++) {
        const Series *series = player->feeds[monitor->members[m].inputs[0]].series;
        steps[m] = INFINITY;
        for (size_t i = 1; series && i < series->count; i += series->count / STEPS_SAMPLED + 1) {
            double step = fabs(series->samples[i].value - series->samples[i - 1].value);
            steps[m] = step > 0 ? fmin(steps[m], step) : steps[m];
        }
    }
    double step = quantile_of(steps, monitor->member_count, 0.5);
    free(steps);
    return fmin(step * (1 - 1e-9), 0.5);
}

/* How much the gap between two neighbors typically changes from one epoch to the next. */
static double jitter_of(const Player *player, const FleetMonitor *monitor)
{
    double changes[STEPS_SAMPLED] = {0};
    size_t count = 0;
    for (int64_t i = 0, rows = earlier(STEPS_SAMPLED, player->epoch_count); i < rows; i++) {
        const FleetMember *member = &monitor->members[i % monitor->member_count];
        int64_t row = player_sample_row(player, i, rows);
        bool valid = member->neighbor_count > 0 && row > 0;
        double change = 0;
        for (int corner = 0; valid && corner < 4; corner++) {
            const FleetMember *end =
                corner < 2 ? member : &monitor->members[member->neighbors[i % member->neighbor_count]];
            Reading reading = player_peek(player, end->inputs[0], row - corner % 2);
            change += corner % 3 ? -reading.value : reading.value;
            valid = !reading.reason;
        }
        changes[count] = fabs(change);
        count += valid;
    }
    return count ? quantile_of(changes, count, 0.4) : 0;
}

double threshold_suggest(const Player *player, const FleetMonitor *monitor)
{
    bool distance = measure_is_distance(monitor->measure);
    int low = (distance ? -12 : -6) * RUNGS_IN_DECADE, top = distance ? 18 * RUNGS_IN_DECADE : 0, high = top;
    /* Close to the noise, nodes would have to talk in every epoch. */
    double finest =
        distance ? fmax(resolution_of(player, monitor), NOISE_MARGIN * jitter_of(player, monitor)) : 0;
    while (low < top && rung_value(low) < finest)
        low++;
    FleetMonitor trial = *monitor;
    while (low < high) {
        int middle = low + (high - low) / 2;
        trial.threshold = threshold_at(monitor, middle);
        if (satisfies_most(player, &trial))
            high = middle;
        else
            low = middle + 1;
    }
    /* What a similarity lacks of 1 grows with the square of the distance. */
    return threshold_at(monitor, (int)earlier(top, low + (distance ? 1 : 2) * HEADROOM_RUNGS));
}
