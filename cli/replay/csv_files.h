/* The tables that a replay writes. */
#pragma once

#include <stdio.h>

#include "cli/replay/result.h"

/* Before a long run: fails if `path` cannot be written or is one of the request's inputs. Changes no file. */
bool csv_file_check(const char *path, const Request *request, Error *error);

/* epoch,sensor,peer,state: each subject's first verdict and every change, in order of epoch. */
bool csv_write_verdicts(const char *path, const Result *result, bool with_reasons, Error *error);

/* epoch,NAME,NAME,...: the valid readings. It has a column of times if the recording has dates. */
bool csv_write_readings(const char *path, Plan *plan, Error *error);
