#include "coordinator/store/history.h"

#include "coordinator/incidents/incident.h"

json_t *history_find(Database *database, const Fleet *fleet, const HistoryFilter *filter, Error *error)
{
    /* A node's own incident has no sensor, and concerns all that it hosts. */
    uint32_t sensor = filter->name ? sensor_by_name(fleet, filter->name) : FLEET_NONE;
    const char *host = sensor == FLEET_NONE ? NULL : fleet->nodes[fleet->sensors[sensor].node].name;
    json_t *values = json_pack("[s?s?IIIIb]", filter->name, host, filter->first_ms, filter->last_ms,
                               filter->before_id, filter->limit, filter->closed_only);
    if (!values)
        return json_array(); /* the name is not UTF-8, so nothing has it */
    json_t *incidents = database_documents(
        database,
        "SELECT body FROM incidents WHERE id < ?5 AND since_ms <= ?4 AND ifnull(until_ms, ?3) >= ?3"
        " AND (NOT ?7 OR until_ms NOT NULL)"
        " AND (?1 IS NULL OR ?1 IN (sensor, peer) OR iif(?2 IS NULL, node = ?1, sensor IS NULL AND node = "
        "?2))"
        " ORDER BY id DESC LIMIT ?6",
        values);
    return database_checked(database, incidents, error);
}
