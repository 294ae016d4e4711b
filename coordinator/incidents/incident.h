/* One episode that an operator should hear about. */
#pragma once

#include "common/fleet/fleet.h"
#include "common/verdict/verdict.h"

typedef enum {
    INCIDENT_DISAGREES, /* of a pair: dissimilar */
    INCIDENT_DISPUTE,   /* two sensors differ, and no third can say which is right */
    INCIDENT_INVALID,
    INCIDENT_STALE,
    INCIDENT_UNREACHABLE, /* one for a node, however many sensors it has */
    INCIDENT_UNKNOWN,     /* a cause that will not pass by itself, such as a cut link */
    INCIDENT_KIND_COUNT,
} IncidentKind;

typedef enum {
    STANDING_ONGOING,
    STANDING_UNCONFIRMED, /* the latest epochs say nothing either way */
    STANDING_RECOVERING,  /* the latest epochs are good, but not yet for long enough */
    STANDING_CLEARED,
    STANDING_WITHDRAWN, /* a revision showed that it should not have been raised */
    STANDING_RETIRED,   /* its sensor or monitor has left the fleet file */
    STANDING_COUNT,
} Standing;

/* Times are the starts of epochs. */
typedef struct {
    int64_t id; /* from 1, in order of raising */
    uint32_t subject;
    uint32_t rival; /* the other member of a dispute; else FLEET_NONE */
    IncidentKind kind;
    Reason reason;
    Standing standing;
    int64_t since_ms, raised_ms;
    int64_t until_ms, closed_ms; /* the first good epoch, and the end of the hold time; once it is closed */
    Evidence evidence;           /* when it was raised */
} Incident;

static inline bool incident_open(const Incident *incident)
{
    return incident->standing < STANDING_CLEARED;
}

const char *incident_kind_name(IncidentKind kind, bool pair);
const char *standing_name(Standing standing);

/* FLEET_NONE if there is none. */
uint32_t sensor_by_name(const Fleet *fleet, const char *name);
/* The node that writes a subject's timeline. */
uint32_t subject_node(const Fleet *fleet, uint32_t subject);
/* The subject that stands for a node in INCIDENT_UNREACHABLE; FLEET_NONE if it writes none. */
uint32_t node_lead_subject(const Fleet *fleet, uint32_t node);
