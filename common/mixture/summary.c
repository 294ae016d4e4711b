#include "common/mixture/summary.h"

#include "common/base/memory.h"
#include "common/fleet/gossip_plan.h"

char *picture_summary(const Picture *picture, const Fleet *fleet)
{
    if (picture->clusters.count == 0)
        return memory_copy_text("no readings");
    char *text = NULL;
    for (uint32_t i = 0; i < fleet->monitors[fleet->gossip.monitor].quantity_count; i++) {
        char *before = text;
        text =
            memory_format("%s%s%s %.4g without outliers (5%% to 95%% of all: %.4g to %.4g)", i ? before : "",
                          i ? ", " : "", gossip_dimension_name(fleet, i), picture->mean[i],
                          picture_quantile(picture, i, 0.05), picture_quantile(picture, i, 0.95));
        free(before);
    }
    return text;
}

json_t *picture_summary_json(const Picture *picture, const Fleet *fleet)
{
    json_t *names = json_array();
    for (uint32_t i = 0; i < picture->clusters.dimensions; i++)
        json_array_append_new(names, json_string(gossip_dimension_name(fleet, i)));
    json_t *json = json_pack("{ss sI sI so so}", "monitor", fleet->monitors[fleet->gossip.monitor].name,
                             "generation", (json_int_t)picture->generation, "sampled_ms",
                             (json_int_t)picture->generation * fleet->epoch_ms, "dimensions", names,
                             "quantiles", picture_quantiles_json(picture));
    json_object_update_new(json, picture_json(picture));
    return json;
}
