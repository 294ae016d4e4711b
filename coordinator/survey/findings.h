/* What one generation of gossip shows, held against the monitor's verdicts for the same epoch. */
#pragma once

#include "common/fleet/fleet.h"
#include "common/mixture/picture.h"
#include "common/verdict/verdict.h"

typedef enum {
    FINDING_LOCAL,    /* disagrees with its neighbors, and is usual in the fleet */
    FINDING_ISOLATED, /* disagrees, and is unusual: a fault, or an event at this one sensor */
    FINDING_REGIONAL, /* neighbors that agree, and are all unusual */
} FindingKind;

/* Members are positions in the monitor `fleet->gossip.monitor`; gossip_sensor() gives their sensors. */
typedef struct {
    FindingKind kind;
    uint32_t *members, member_count; /* ascending; just one unless it is regional */
    bool is_new;                     /* the result before did not have it */
} Finding;

typedef struct {
    bool judged; /* false if it had no reading, or its node has not reported */
    bool unusual;
    double sample[MAX_SAMPLE_DIMENSIONS]; /* if it is unusual */
} SurveyedSensor;

typedef struct {
    const Fleet *fleet;
    Picture *picture;
    SurveyedSensor *sensors; /* for each member */
    uint32_t nodes_reported, node_count;
    Finding *findings;
    uint32_t finding_count;
} SurveyResult;

/* Adds the findings, given each member's state. `before` may be NULL. */
void findings_make(SurveyResult *result, const State *states, const SurveyResult *before);

void survey_result_free(SurveyResult *result);
