/* Which of an export's series are compared: those that were asked for, or else those that are alike. */
#pragma once

#include "cli/recording/recording.h"

/* Drops the others, and lists the recording's quantities. */
bool selection_apply(Recording *recording, const ReadOptions *options, Error *error);
