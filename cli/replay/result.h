/* What comes of running a plan: timelines, traffic and incidents. */
#pragma once

#include "cli/replay/plan.h"
#include "cli/simulation/run.h"
#include "coordinator/incidents/incident.h"

enum {
    IP_HEADER_BYTES = 28, /* of IPv4 and UDP */
};

typedef struct {
    const Plan *plan;
    RunOutcome outcome;
    Epoch last_epoch;
    Incident *incidents;
    size_t incident_count;
    uint64_t changes;               /* of verdict, after each subject's first */
    uint64_t in_state[STATE_COUNT]; /* subject-epochs */
    uint64_t datagrams_to_send_all; /* one for each sensor in each epoch */
    uint64_t ip_bytes;
} Result;

/* On failure there is nothing to free. */
bool result_run(Result *result, Plan *plan, const Request *request, Error *error);
void result_free(Result *result);

/* An incident that is open ends with the recording. */
int64_t result_incident_end_ms(const Result *result, const Incident *incident);

/* The numbers of a disagreement when the sensor was furthest from its neighbors, as far as a search finds. */
Evidence result_worst_evidence(const Result *result, const Incident *incident);

/* Of the subject-epochs, the share that was right when its epoch ended. */
double result_timely_share(const Result *result);
