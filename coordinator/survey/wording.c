#include "coordinator/survey/wording.h"

#include <math.h>
#include <stdio.h>

#include "common/base/memory.h"
#include "common/fleet/gossip_plan.h"
#include "common/mixture/summary.h"

enum {
    NAMES_IN_A_LINE = 20,
};

const char *finding_kind_name(FindingKind kind)
{
    static const char *const names[] = {"out_of_line", "isolated", "regional_event"};
    return names[kind];
}

static const FleetMonitor *monitor_of(const SurveyResult *result)
{
    return &result->fleet->monitors[result->fleet->gossip.monitor];
}

/* Frees `text`, and gives it with `more`, which is freed too. */
static char *join(char *text, char *more)
{
    char *joined = memory_format("%s%s", text, more);
    free(text);
    free(more);
    return joined;
}

static char *list_members(const SurveyResult *result, const Finding *finding)
{
    char *text = memory_copy_text(gossip_sensor(result->fleet, finding->members[0])->name);
    for (uint32_t i = 1; i < finding->member_count; i++) {
        if (i == NAMES_IN_A_LINE)
            return join(text, memory_format(" and %u more", finding->member_count - i));
        text = join(text, memory_format("%s%s", i + 1 < finding->member_count ? ", " : " and ",
                                        gossip_sensor(result->fleet, finding->members[i])->name));
    }
    return text;
}

static char *describe_quantity(const SurveyResult *result, const Finding *finding, uint32_t dimension)
{
    double low = INFINITY, high = -INFINITY;
    for (uint32_t i = 0; i < finding->member_count; i++) {
        low = fmin(low, result->sensors[finding->members[i]].sample[dimension]);
        high = fmax(high, result->sensors[finding->members[i]].sample[dimension]);
    }
    char *text = memory_format("; %s %.4g", gossip_dimension_name(result->fleet, dimension), low);
    if (high > low)
        text = join(text, memory_format(" to %.4g", high));
    return join(text, memory_format(", fleet %.4g", result->picture->mean[dimension]));
}

char *finding_describe(const SurveyResult *result, const Finding *finding)
{
    static const char *const phrases[][2] = {
        {"out of line locally", "disagrees with its neighbors but is usual in the fleet"},
        {"isolated", "disagrees with its neighbors and is unusual in the fleet (a fault, or an event there)"},
        {"regional event", "agree with their neighbors but are unusual in the fleet"},
    };
    char *members = list_members(result, finding);
    char *text = memory_format("%s: %s %s", phrases[finding->kind][0], members, phrases[finding->kind][1]);
    free(members);
    for (uint32_t i = 0; finding->kind != FINDING_LOCAL && i < monitor_of(result)->quantity_count; i++)
        text = join(text, describe_quantity(result, finding, i));
    return text;
}

json_t *finding_json(const SurveyResult *result, const Finding *finding)
{
    json_t *members = json_array();
    for (uint32_t i = 0; i < finding->member_count; i++)
        json_array_append_new(members, json_string(gossip_sensor(result->fleet, finding->members[i])->name));
    char *text = finding_describe(result, finding);
    json_t *json = json_pack("{ss ss sI so ss}", "kind", finding_kind_name(finding->kind), "monitor",
                             monitor_of(result)->name, "generation", (json_int_t)result->picture->generation,
                             "members", members, "text", text);
    free(text);
    return json;
}

static void count_sensors(const SurveyResult *result, uint32_t *judged, uint32_t *unusual)
{
    *judged = *unusual = 0;
    for (uint32_t m = 0; m < monitor_of(result)->member_count; m++) {
        *judged += result->sensors[m].judged;
        *unusual += result->sensors[m].unusual;
    }
}

char *survey_describe(const SurveyResult *result)
{
    uint32_t judged, unusual;
    count_sensors(result, &judged, &unusual);
    char *text = join(memory_copy_text("fleet picture: "), picture_summary(result->picture, result->fleet));
    text = join(text, memory_format("; %u of %u sensors unusual", unusual, judged));
    if (judged < monitor_of(result)->member_count)
        text = join(text, memory_format(", %u not judged", monitor_of(result)->member_count - judged));
    return text;
}

json_t *survey_json(const SurveyResult *result)
{
    json_t *unusual = json_array(), *findings = json_array();
    for (uint32_t m = 0; m < monitor_of(result)->member_count; m++)
        if (result->sensors[m].unusual)
            json_array_append_new(
                unusual,
                json_pack("{ss so}", "name", gossip_sensor(result->fleet, m)->name, "sample",
                          sample_json(result->sensors[m].sample, result->picture->clusters.dimensions)));
    for (uint32_t i = 0; i < result->finding_count; i++)
        json_array_append_new(findings, finding_json(result, &result->findings[i]));
    uint32_t judged_count, unusual_count;
    count_sensors(result, &judged_count, &unusual_count);
    json_t *json = picture_summary_json(result->picture, result->fleet);
    json_object_update_new(json, json_pack("{si si si so so}", "nodes", result->node_count, "nodes_reported",
                                           result->nodes_reported, "sensors_judged", judged_count, "unusual",
                                           unusual, "findings", findings));
    return json;
}
