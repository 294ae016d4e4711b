/* The coordinator's part in gossip: it collects how each sensor stands, fetches one node's picture, and makes
 * the findings. Like the coordinator's core, it has no socket, clock, file or global state. */
#pragma once

#include "common/wire/endpoint.h"
#include "coordinator/survey/findings.h"

typedef struct Survey Survey;

/* These are called from within survey_receive and survey_tick. */
typedef struct {
    void *context;
    /* The state in the generation's epoch, which may be long past; STATE_UNKNOWN if it is not known. */
    State (*state_at)(void *context, uint32_t subject, Epoch epoch);
    /* A new generation's result, or a fuller one of the same generation after late reports. May be NULL. */
    void (*concluded)(void *context, const SurveyResult *result);
} SurveyObserver;

/* NULL if gossip is off. Every function takes NULL, and then does nothing. The endpoint must outlive it. */
Survey *survey_new(Endpoint *endpoint);
void survey_free(Survey *survey);

/* Without an observer there are pictures and unusual sensors, but no findings. */
void survey_observe(Survey *survey, const SurveyObserver *observer);

/* Takes MESSAGE_GOSSIP, and ignores other types. */
void survey_receive(Survey *survey, int64_t now_ms, const Inbound *inbound);

/* When survey_tick is due, or TIME_NEVER. */
int64_t survey_deadline(const Survey *survey);
void survey_tick(Survey *survey, int64_t now_ms);

/* Asks the nodes for a generation over fresh readings, and returns the least number that it will have. */
Epoch survey_request(Survey *survey, int64_t now_ms);

/* The latest; NULL before the first. Valid until the next survey_receive or survey_tick. */
const SurveyResult *survey_result(const Survey *survey);
