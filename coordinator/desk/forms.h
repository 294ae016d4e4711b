/* Times, subjects, evidence and incidents as JSON: one form for the log, the store, the API and alerts. */
#pragma once

#include <jansson.h>

#include "common/config/scalar.h"
#include "coordinator/incidents/incident.h"

/* Local time: "03:12" if it is near `now_ms`, else with the date. Seconds are there when epochs are short. */
ScalarText time_describe(const Fleet *fleet, int64_t time_ms, int64_t now_ms);

/* NULL, which json_pack's "o?" turns into null, for 0 and for times without an end or a start. */
json_t *time_json(int64_t time_ms);
json_t *epoch_time_json(const Fleet *fleet, Epoch epoch);

/* These give 0 or "" for a key that is absent or null. */
int64_t field_integer(const json_t *object, const char *key);
double field_number(const json_t *object, const char *key);
const char *field_text(const json_t *object, const char *key);

/* {monitor, sensor, peer, node} */
json_t *subject_json(const Fleet *fleet, uint32_t subject);

json_t *evidence_json(const Fleet *fleet, uint32_t subject, const Evidence *evidence);
/* Without values if they were of other quantities than the monitor has now. */
Evidence evidence_from_json(const Fleet *fleet, uint32_t subject, const json_t *form);

json_t *incident_json(const Fleet *fleet, const Incident *incident, int64_t now_ms);
/* Fills in the rest of an incident that has its subject and kind. False if its rival is no neighbor now. */
bool incident_from_json(const Fleet *fleet, const json_t *form, Incident *incident);
