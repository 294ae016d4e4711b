#include "coordinator/survey/findings.h"

#include <string.h>

#include "common/base/memory.h"

static bool has_finding(const SurveyResult *result, const Finding *finding)
{
    for (uint32_t i = 0; result && i < result->finding_count; i++) {
        const Finding *other = &result->findings[i];
        if (other->kind == finding->kind && other->member_count == finding->member_count &&
            memcmp(other->members, finding->members, other->member_count * sizeof *other->members) == 0)
            return true;
    }
    return false;
}

static int ascending(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Takes every member that is connected to the first through candidates, and strikes them out. */
static void gather_region(const FleetMonitor *monitor, bool *candidates, Finding *region)
{
    candidates[region->members[0]] = false;
    for (uint32_t at = 0; at < region->member_count; at++) {
        const FleetMember *member = &monitor->members[region->members[at]];
        for (uint32_t i = 0; i < member->neighbor_count; i++)
            if (candidates[member->neighbors[i]]) {
                candidates[member->neighbors[i]] = false;
                *APPEND(region->members, region->member_count) = member->neighbors[i];
            }
    }
    qsort(region->members, region->member_count, sizeof *region->members, ascending);
}

static Finding finding_of(FindingKind kind, uint32_t member)
{
    Finding finding = {kind};
    *APPEND(finding.members, finding.member_count) = member;
    return finding;
}

void findings_make(SurveyResult *result, const State *states, const SurveyResult *before)
{
    const FleetMonitor *monitor = &result->fleet->monitors[result->fleet->gossip.monitor];
    bool *candidates = memory_new(monitor->member_count, sizeof *candidates);
    for (uint32_t m = 0; m < monitor->member_count; m++)
        candidates[m] = result->sensors[m].unusual && states[m] == STATE_AGREES;
    for (uint32_t m = 0; m < monitor->member_count; m++) {
        if (result->sensors[m].judged && states[m] == STATE_DISAGREES)
            *APPEND(result->findings, result->finding_count) =
                finding_of(result->sensors[m].unusual ? FINDING_ISOLATED : FINDING_LOCAL, m);
        if (!candidates[m])
            continue;
        Finding region = finding_of(FINDING_REGIONAL, m);
        gather_region(monitor, candidates, &region);
        if (region.member_count > 1)
            *APPEND(result->findings, result->finding_count) = region;
        else
            free(region.members);
    }
    free(candidates);
    for (uint32_t i = 0; i < result->finding_count; i++)
        result->findings[i].is_new = !has_finding(before, &result->findings[i]);
}

void survey_result_free(SurveyResult *result)
{
    if (!result)
        return;
    for (uint32_t i = 0; i < result->finding_count; i++)
        free(result->findings[i].members);
    free(result->findings);
    free(result->sensors);
    picture_free(result->picture);
    free(result);
}
