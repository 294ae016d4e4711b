/* What a subject's verdicts say for or against each kind of incident. */
#pragma once

#include "common/verdict/timeline.h"
#include "coordinator/incidents/incident.h"

typedef enum {
    SIGN_NONE, /* lost data: it neither raises nor clears */
    SIGN_BAD,
    SIGN_GOOD,
} Sign;

/* Epochs that all have one sign. */
typedef struct {
    Epoch last;
    Sign sign;
    Reason reason;
    uint32_t rival; /* the one neighbor with a vote, where nobody backs either; else FLEET_NONE */
    bool confirmed; /* the subject's verdict */
    bool settled;   /* and all else that the sign rests on */
} Stretch;

/* One kind of incident of one subject. */
typedef struct {
    const Fleet *fleet;
    const Timeline *timelines; /* of all subjects */
    uint32_t subject;
    IncidentKind kind;
} Signs;

Stretch signs_from(const Signs *signs, Epoch first);

typedef struct {
    Sign sign;
    int64_t epochs;      /* how many with that sign; a longer gap without any sign restarts the count */
    bool confirmed_only; /* provisional ones are a gap */
    bool one_try;        /* give up when the count restarts */
} Hold;

typedef struct {
    Epoch first, met; /* the first and the last epoch counted; `met` is EPOCH_NEVER if there are too few */
    Epoch resume;     /* no revision can make an earlier epoch count */
} Held;

/* The first time that the hold is met from `first` on, if the last verdict goes on. */
Held signs_hold(const Signs *signs, Epoch first, Hold hold);

/* Whether a sensor lacks support only because neighbors have no vote: it has its share of those that do. */
bool support_is_in_proportion(const FleetMember *member, const Evidence *evidence);

/* Whether the evidence shows agreement within a tenth of the threshold. */
bool agreement_is_narrow(const FleetMonitor *monitor, const Evidence *evidence);
