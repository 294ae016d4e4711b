/* A world running on a simulated testbed, with the faults that a test inflicts and the promises it checks. */
#pragma once

#include "cli/simulation/testbed.h"
#include "common/fleet/timing.h"
#include "tests/simulation/world.h"

enum {
    TRIAL_PARTIES = 16, /* the coordinator is the last */
};

typedef struct {
    const char *label; /* for messages: how to repeat this trial */
    World world;
    Timing timing;
    Testbed *testbed;
    Epoch *boots;                /* for each epoch and node: the first epoch of the boot that sampled it */
    Epoch booted[TRIAL_PARTIES]; /* of the running boot; EPOCH_NEVER if its clock is wrong */
    bool *excused;               /* epochs in which verdicts may be lost, though never wrong */
    bool ended[TRIAL_PARTIES];   /* the node has crashed or stopped, or been cut off beyond the history */
    bool cut[TRIAL_PARTIES][TRIAL_PARTIES]; /* from, to */
    uint64_t sent[TRIAL_PARTIES][TRIAL_PARTIES];
    uint32_t silences; /* times that the coordinator called a node silent */
    uint32_t absences; /* times that a node gave up on another party */
} Trial;

static inline uint32_t trial_slot(uint32_t party)
{
    return party == PARTY_COORDINATOR ? TRIAL_PARTIES - 1 : party;
}

/* Takes the world over. The coordinator is running; the nodes are not. */
Trial *trial_new(const char *label, World world, const Faults *faults);
void trial_free(Trial *trial);

void trial_start_node(Trial *trial, uint32_t node, int64_t skew_ms);
void trial_start_all(Trial *trial);

/* To the middle of the epoch `first + row`. */
void trial_run_to(Trial *trial, int64_t row);
Epoch trial_now(const Trial *trial);

/* Stops the node as a signal would. False if it had to be killed. */
bool trial_stop_cleanly(Trial *trial, uint32_t node);

void trial_excuse(Trial *trial, Epoch first, Epoch last);

const Verdict *trial_verdict(const Trial *trial, uint32_t subject, int64_t row);

/* Every confirmed verdict is right. Outside excused epochs, it is exactly that of brute force. */
void trial_check(const Trial *trial);
