/* The coordinator's history. Writes wait in memory until store_commit makes all of them last, or none. */
#pragma once

#include "coordinator/core/coordinator.h"
#include "coordinator/store/database.h"

typedef struct Store Store;

/* The fleet and the database must outlive the store. */
Store *store_new(Database *database, const Fleet *fleet, Error *error);
void store_free(Store *store);

/* Random, and fixed when the file was made, so that alerts of two stores never share an id. */
const char *store_identity(const Store *store);
/* What the tables call the subject; above 0. */
int64_t store_row(const Store *store, uint32_t subject);

/* The subject's timeline in epochs, from `lookback_ms` before its first provisional epoch, or from `needed`
 * if that is earlier. It ends in a provisional run that holds `now_ms`, even if a clock that was ahead has
 * confirmed later times. */
Timeline store_recent_timeline(Store *store, uint32_t subject, int64_t lookback_ms, Epoch needed,
                               int64_t now_ms);
/* The runs that touch a time range, in milliseconds. */
Timeline store_timeline_ms(Store *store, uint32_t subject, int64_t first_ms, int64_t last_ms);
/* The last that was stored; NULL if none was. The caller takes it over. */
json_t *store_evidence(Store *store, uint32_t subject);

void store_change(Store *store, const Change *change);
/* These two take over their JSON. */
void store_set_evidence(Store *store, uint32_t subject, json_t *evidence);
void store_stage(Store *store, const char *sql, json_t *values);

bool store_has_writes(const Store *store);
/* After a failure the writes still wait. */
bool store_commit(Store *store, int64_t now_ms, Error *error);
/* Drops them, as a crash would: no node has had a receipt for them. */
void store_discard(Store *store);

/* Forgets some of what is older than the retention limit; true when that is all of it. Call it each hour, and
 * again while it is false. Only hours in which it was called count, so a wrong clock ages nothing. */
bool store_prune(Store *store, int64_t now_ms);
