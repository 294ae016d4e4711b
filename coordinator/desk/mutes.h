/* Sensors and nodes whose alerts are held back until a time. */
#pragma once

#include "coordinator/incidents/incident.h"
#include "coordinator/store/database.h"

typedef struct {
    const Fleet *fleet;
    Database *database;
    int64_t *sensors_ms, *nodes_ms; /* the end of each one's mute; 0 for none */
    json_t *list;                   /* of {name, until_ms}, as stored */
} Mutes;

/* The caller checks the database. */
void mutes_load(Mutes *mutes, const Fleet *fleet, Database *database);
void mutes_free(Mutes *mutes);

/* Stores it at once. A name that a sensor and a node share is the sensor's. A time in the past unmutes. */
bool mutes_set(Mutes *mutes, const char *name, int64_t until_ms, Error *error);

/* Its own mute or its node's, whichever ends later. */
int64_t mutes_sensor_until_ms(const Mutes *mutes, uint32_t sensor);
int64_t mutes_incident_until_ms(const Mutes *mutes, const Incident *incident);

/* Those that have not ended. */
json_t *mutes_json(const Mutes *mutes, int64_t now_ms);
