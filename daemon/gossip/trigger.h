/* When a node starts a generation of its own accord. Every node joins every generation, so each can keep
 * the whole fleet's account of the rate. */
#pragma once

#include "daemon/gossip/outcome.h"

typedef enum {
    CAUSE_NONE,
    CAUSE_ROUTINE, /* the timer, a request, or a sensor's first reading */
    CAUSE_CHANGE,  /* a reading became unusual, or usual again */
} Cause;

typedef struct {
    bool introduced;         /* it has had a sample in a generation */
    uint32_t changed_epochs; /* in a row, in which it has not stood as in the last generation */
    bool sudden;
} Watch;

typedef struct {
    const GossipPlan *plan;
    const Samples *samples;
    Watch *watches;
    double *levels; /* a row of slow averages since the last picture */
    Epoch last;     /* generation, or the first epoch */
    Epoch requested;
    Epoch last_change;
    Epoch paid_until; /* each generation for a change puts this off by the spacing */
    int64_t
        newcomer_delay; /* in epochs; doubles, so that sensors that wake one by one cost few generations */
} Trigger;

void trigger_init(Trigger *trigger, const GossipPlan *plan, const Samples *samples);
void trigger_free(Trigger *trigger);

/* Once an epoch: holds the latest samples against the last picture. */
void trigger_watch(Trigger *trigger, const Outcome *outcome);

/* Why a generation should start over the latest epoch, if at all. */
Cause trigger_cause(const Trigger *trigger);

/* A generation has begun, here or elsewhere, with this row of samples. */
void trigger_begun(Trigger *trigger, Epoch generation, Cause cause, const double *row);

/* A generation has finished, so what changed against the picture before no longer counts. */
void trigger_judged(Trigger *trigger);
