/* How soon the coordinator had, for each subject and epoch, the state that it ended with. */
#pragma once

#include "cli/simulation/run.h"
#include "coordinator/core/coordinator.h"

/* Epochs whose state changed after they had ended. */
typedef struct {
    uint32_t subject;
    Epoch first, last;
    size_t order;
    int64_t at_ms;
    uint8_t was;
} Revision;

typedef struct {
    Revision *revisions;
    size_t count;
} Timeliness;

void timeliness_note(Timeliness *timeliness, const RunJob *job, const Change *change, int64_t now_ms);

/* Fills in the outcome's figures from its timelines, and frees the notes. */
void timeliness_conclude(Timeliness *timeliness, const RunJob *job, RunOutcome *outcome);
