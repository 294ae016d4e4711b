/* Whether 01/02/2024 is in January or in February. All files are taken to agree, so one can settle another.
 */
#pragma once

#include "cli/recording/times.h"

/* Starts zeroed. */
typedef struct {
    uint64_t valid[ORDER_COUNT];
    uint64_t alone[ORDER_COUNT]; /* dates that exist with the day first or the month first, but not both */
    int64_t first[ORDER_COUNT], last[ORDER_COUNT];
    bool swap_matters; /* some date differs between day first and month first */
    char *doubtful;    /* the first such one, or else the first date, with its file and line */
} DateSurvey;

/* Settles the order of a table that plainly has the year first, and otherwise surveys all its dates. */
void date_survey_add(DateSurvey *survey, const Table *table, Times *times);

/* Fails if the dates leave it open. Frees the survey. */
bool date_survey_finish(DateSurvey *survey, DateOrder *order, Error *error);
