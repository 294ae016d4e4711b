/* Verdicts and incidents in an operator's words. The caller frees each text. */
#pragma once

#include "coordinator/incidents/incident.h"

/* "shelf3", or "shelf3 and shelf4" for a pair; with the monitor in brackets if the fleet has several. */
char *subject_describe(const Fleet *fleet, uint32_t subject);

/* "-9.4 C", or "21.5 C, 40.0 %" for several quantities. */
char *values_describe(const Fleet *fleet, uint32_t subject, const double *values);

/* "-9.4 C, neighbors -18.3 to -17.9; 0 of 4 within 2.0 C, 2 needed". Parts that are not known are left out.
 */
char *evidence_describe(const Fleet *fleet, uint32_t subject, const Evidence *evidence);

/* "shelf3 disagrees since 03:12: " and the evidence. `since` is the caller's wording of that time. */
char *incident_describe(const Fleet *fleet, const Incident *incident, const char *since);
