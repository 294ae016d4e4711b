#include "daemon/gossip/trigger.h"

#include <math.h>

#include "common/base/memory.h"

enum {
    STEADY_EPOCHS = 2, /* a single odd reading starts nothing */
    LEVEL_EPOCHS = 30, /* a change within about this many is sudden */
    /* Against an old picture every morning is a change. Slow changes therefore wait out the spacing, and
     * leave this many generations in reserve for sudden ones. */
    RESERVE = 3,
    GAPS_IN_A_SPACING = 64, /* so that one long event does not spend the reserve at once */
};

void trigger_init(Trigger *trigger, const GossipPlan *plan, const Samples *samples)
{
    *trigger = (Trigger){
        .plan = plan,
        .samples = samples,
        .watches = memory_new(samples->count, sizeof *trigger->watches),
        .levels = memory_new(samples_row_length(samples), sizeof *trigger->levels),
        .last = samples->first,
        .requested = EPOCH_NEVER,
        .last_change = EPOCH_DAWN,
        .paid_until = EPOCH_DAWN,
        .newcomer_delay = 1,
    };
    trigger_judged(trigger);
}

void trigger_free(Trigger *trigger)
{
    free(trigger->watches);
    free(trigger->levels);
}

/* The recent move alone would have made a typical sensor unusual. */
static bool is_sudden(const Picture *picture, const double *sample, const double *level)
{
    double moved[MAX_SAMPLE_DIMENSIONS];
    for (uint32_t i = 0; i < picture->clusters.dimensions; i++)
        moved[i] = picture->modes[0].gaussian.mean[i] + (sample[i] - level[i]);
    return gaussian_distance(&picture->modes[0].gaussian, moved) > picture->radius * picture->radius;
}

static void watch_sensor(Trigger *trigger, const Outcome *outcome, uint32_t sensor, const double *sample)
{
    Watch *watch = &trigger->watches[sensor];
    uint32_t dimensions = trigger->samples->dimensions;
    double *level = trigger->levels + (size_t)sensor * dimensions;
    for (uint32_t i = 0; sample && i < dimensions; i++)
        level[i] = isnan(level[i]) ? sample[i] : level[i] + (sample[i] - level[i]) / LEVEL_EPOCHS;

    Standing standing = outcome->picture ? standing_in(outcome->picture, sample) : STANDING_NONE;
    bool changed = standing != STANDING_NONE &&
                   (standing == STANDING_UNUSUAL) != (outcome->standings[sensor] == STANDING_UNUSUAL);
    watch->changed_epochs = changed ? watch->changed_epochs + 1 : 0;
    watch->sudden = sample && changed && (watch->sudden || is_sudden(outcome->picture, sample, level));
}

void trigger_watch(Trigger *trigger, const Outcome *outcome)
{
    const Samples *samples = trigger->samples;
    const double *row = samples_row(samples, samples->latest);
    for (uint32_t i = 0; i < samples->count; i++)
        watch_sensor(trigger, outcome, i, samples_in_row(samples, row, i));
}

static bool may_start_for(const Trigger *trigger, const Watch *watch, Epoch epoch)
{
    int64_t spacing = trigger->plan->spacing_epochs;
    return watch->changed_epochs >= STEADY_EPOCHS &&
           epoch > trigger->last_change + spacing / GAPS_IN_A_SPACING &&
           epoch >= trigger->paid_until - (watch->sudden ? RESERVE * spacing : 0);
}

static bool is_newcomer(const Trigger *trigger, const double *row, uint32_t sensor)
{
    return !trigger->watches[sensor].introduced && samples_in_row(trigger->samples, row, sensor);
}

Cause trigger_cause(const Trigger *trigger)
{
    Epoch epoch = trigger->samples->latest;
    if (epoch >= trigger->requested || epoch >= trigger->last + trigger->plan->every_epochs)
        return CAUSE_ROUTINE;
    const double *row = samples_row(trigger->samples, epoch);
    for (uint32_t i = 0; i < trigger->samples->count; i++) {
        if (epoch >= trigger->last + trigger->newcomer_delay && is_newcomer(trigger, row, i))
            return CAUSE_ROUTINE;
        if (may_start_for(trigger, &trigger->watches[i], epoch))
            return CAUSE_CHANGE;
    }
    return CAUSE_NONE;
}

void trigger_begun(Trigger *trigger, Epoch generation, Cause cause, const double *row)
{
    trigger->last = generation;
    if (generation >= trigger->requested)
        trigger->requested = EPOCH_NEVER;
    if (cause == CAUSE_CHANGE) {
        trigger->last_change = generation;
        trigger->paid_until = later(trigger->paid_until, generation) + trigger->plan->spacing_epochs;
    }
    bool introduces = false;
    for (uint32_t i = 0; i < trigger->samples->count; i++)
        if (is_newcomer(trigger, row, i))
            introduces = trigger->watches[i].introduced = true;
    if (introduces)
        trigger->newcomer_delay = earlier(2 * trigger->newcomer_delay, trigger->plan->spacing_epochs);
}

void trigger_judged(Trigger *trigger)
{
    for (uint32_t i = 0; i < trigger->samples->count; i++)
        trigger->watches[i] = (Watch){trigger->watches[i].introduced};
    for (size_t i = 0; i < samples_row_length(trigger->samples); i++)
        trigger->levels[i] = NAN;
}
