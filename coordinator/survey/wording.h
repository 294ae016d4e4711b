/* Results of gossip as lines for people and as JSON. Lines hold users' names as they are, and are the
 * caller's to free. */
#pragma once

#include "coordinator/survey/findings.h"

/* "out_of_line", "isolated" or "regional_event". */
const char *finding_kind_name(FindingKind kind);

/* "regional event: a, b and c agree with their neighbors but are unusual in the fleet: ..." */
char *finding_describe(const SurveyResult *result, const Finding *finding);

/* {"kind", "monitor", "generation", "members": [names], "text"} */
json_t *finding_json(const SurveyResult *result, const Finding *finding);

/* "fleet picture: temperature 20.1 without outliers, median 20.1, ...; 3 of 20 sensors unusual" */
char *survey_describe(const SurveyResult *result);

/* The keys of picture_summary_json, and "nodes", "nodes_reported", "sensors_judged",
 * "unusual": [{"name", "sample"}] and "findings": [finding_json]. */
json_t *survey_json(const SurveyResult *result);
