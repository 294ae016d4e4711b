/* The stored timelines. Every Timeline here counts in milliseconds, not epochs. */
#pragma once

#include "common/verdict/timeline.h"
#include "coordinator/store/database.h"

/* In a patch: these times stay as they are stored. */
#define VERDICT_UNTOUCHED ((Verdict){.state = STATE_COUNT})

/* Whether the verdict only says that nothing is known. A wrong clock makes such verdicts in bulk. */
bool verdict_is_void(const Verdict *verdict);

/* The runs that touch [first_ms, last_ms], the first of them whole. Before them there is no record. */
Timeline runs_read(Database *database, int64_t row, int64_t first_ms, int64_t last_ms);

/* The start of the earliest provisional run, at most `now_ms`. */
int64_t runs_first_open_ms(Database *database, int64_t row, int64_t now_ms);

/* Two rules keep a wrong clock from erasing history: runs that start after `horizon_ms` are left alone, and a
 * void verdict does not replace a confirmed one that says something. */
void runs_patch(Database *database, int64_t row, const Timeline *patch, int64_t horizon_ms);

/* Forgets the runs that ended before `first_ms`. */
void runs_prune(Database *database, int64_t row, int64_t first_ms);
