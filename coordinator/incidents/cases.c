#include "coordinator/incidents/cases.h"

#include "common/base/memory.h"

void cases_tell(Incidents *incidents, IncidentNews news, const Incident *incident)
{
    if (incidents->finished && news == NEWS_RAISED)
        *APPEND(incidents->record, incidents->record_count) = *incident;
    else if (incidents->finished)
        incidents->record[incident->id - 1] = *incident;
    if (incidents->hooks.news)
        incidents->hooks.news(incidents->hooks.context, news, incident);
}

Evidence cases_evidence(const Incidents *incidents, uint32_t subject, Epoch epoch)
{
    Evidence evidence = {.epoch = epoch};
    if (incidents->hooks.evidence)
        incidents->hooks.evidence(incidents->hooks.context, subject, epoch, &evidence);
    return evidence;
}
