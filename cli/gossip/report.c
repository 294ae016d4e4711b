#include "cli/gossip/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "common/base/memory.h"
#include "common/fleet/gossip_plan.h"

enum {
    UNUSUAL_LISTED = 10,
    JSON_DIGITS = 15, /* any decimal of this length comes back as it was written */
};

static const Picture *picture_of(const Swarm *swarm, uint32_t node)
{
    return gossip_picture(swarm->nodes[node].gossip);
}

static uint32_t dimensions_of(const Snapshot *snapshot)
{
    return snapshot->fleet->monitors[0].quantity_count;
}

/* By the node's own picture. Also gives its sample. */
static bool is_unusual(const Snapshot *snapshot, const Swarm *swarm, uint32_t node, double *sample)
{
    for (uint32_t i = 0; i < dimensions_of(snapshot); i++) {
        const Reading *reading = &snapshot->readings[snapshot->fleet->nodes[node].inputs[i]];
        if (reading->reason != REASON_NONE)
            return false;
        sample[i] = reading->value;
    }
    return picture_of(swarm, node) && picture_is_unusual(picture_of(swarm, node), sample);
}

static Traffic total_traffic(const Swarm *swarm)
{
    Traffic traffic = {0};
    for (uint32_t i = 0; i < swarm->fleet->node_count; i++)
        traffic_add(&traffic, &swarm->nodes[i].endpoint.traffic);
    return traffic;
}

static void print_numbers(const double *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        printf(" %11.5g", numbers[i]);
}

static void print_names(const Fleet *fleet, const char *prefix)
{
    for (uint32_t i = 0; i < gossip_dimensions(fleet); i++) {
        char *name = memory_format("%s%s", prefix, gossip_dimension_name(fleet, i));
        printf(" %11s", name);
        free(name);
    }
}

static void print_statistics(const Snapshot *snapshot, const Picture *picture)
{
    uint32_t d = dimensions_of(snapshot);
    double numbers[MAX_SAMPLE_DIMENSIONS] = {0};
    printf("  %-21s", "");
    print_names(snapshot->fleet, "");
    printf("\n  %-21s", "mean without outliers");
    print_numbers(picture->mean, d);
    for (uint32_t c = 0; c < picture->clusters.count; c++)
        for (uint32_t i = 0; i < d; i++)
            numbers[i] += mixture_cluster(&picture->clusters, c)->mass *
                          mixture_cluster(&picture->clusters, c)->mean[i];
    printf("\n  %-21s", "mean of all");
    print_numbers(numbers, d);
    for (size_t q = 0; q < COUNT_OF(picture_quantile_shares); q++) {
        for (uint32_t i = 0; i < d; i++)
            numbers[i] = picture_quantile(picture, i, picture_quantile_shares[q]);
        printf("\n  quantile %2.0f%%%9s", 100 * picture_quantile_shares[q], "");
        print_numbers(numbers, d);
    }
    puts("\n");
}

static void print_clusters(const Snapshot *snapshot, const Picture *picture)
{
    uint32_t d = dimensions_of(snapshot);
    printf("  %7s %13s", "cluster", "weight");
    print_names(snapshot->fleet, "");
    print_names(snapshot->fleet, "sd ");
    for (uint32_t c = 0; c < picture->clusters.count; c++) {
        const Cluster *cluster = mixture_cluster(&picture->clusters, c);
        printf("\n  %7u %12.2f%%", c + 1, 100 * cluster->mass);
        print_numbers(cluster->mean, d);
        for (uint32_t i = 0; i < d; i++)
            printf(" %11.3g", mixture_deviation(&picture->clusters, c, i));
        fputs(picture->outlier[c] ? "  outlier" : "", stdout);
    }
    puts("\n");
}

static void print_agreement(const Snapshot *snapshot, const Swarm *swarm, const Picture *shown)
{
    double farthest = 0;
    for (uint32_t node = 0; node < swarm->fleet->node_count; node++) {
        const Picture *picture = picture_of(swarm, node);
        for (uint32_t i = 0; picture && picture->clusters.count && i < dimensions_of(snapshot); i++)
            farthest = fmax(farthest, fabs(picture->mean[i] - shown->mean[i]));
    }
    printf("Every node's mean without outliers is within %.2g of this one.\n", farthest);
}

static void print_unusual(const Snapshot *snapshot, const Swarm *swarm)
{
    uint32_t count = 0;
    for (uint32_t node = 0; node < swarm->fleet->node_count; node++) {
        double sample[MAX_SAMPLE_DIMENSIONS];
        if (!is_unusual(snapshot, swarm, node, sample) || ++count > UNUSUAL_LISTED)
            continue;
        printf("%s  %-21s", count == 1 ? "Unusual, each by its own picture:\n" : "",
               snapshot->fleet->sensors[node].name);
        print_numbers(sample, dimensions_of(snapshot));
        putchar('\n');
    }
    if (count > UNUSUAL_LISTED)
        printf("  and %u more; --json has them all\n", count - UNUSUAL_LISTED);
    if (count == 0)
        puts("No node finds its own reading unusual.");
}

void gossip_print_report(const Snapshot *snapshot, const Swarm *swarm)
{
    const Fleet *fleet = snapshot->fleet;
    uint32_t crashed = 0, shown = FLEET_NONE;
    for (uint32_t node = fleet->node_count; node-- > 0;) {
        crashed += !picture_of(swarm, node);
        shown = picture_of(swarm, node) && picture_of(swarm, node)->clusters.count ? node : shown;
    }
    Traffic traffic = total_traffic(swarm);
    printf("Nodes: %u (%u crashed). Rounds: %u. Datagrams: %" PRIu64 ", with %" PRIu64 " bytes.\n\n",
           fleet->node_count, crashed, gossip_plan_of(fleet).rounds, traffic_datagrams(&traffic),
           traffic_bytes(&traffic));
    if (shown == FLEET_NONE) {
        puts("No node is left with a picture.");
        return;
    }
    printf("The picture at %s:\n", fleet->sensors[shown].name);
    print_statistics(snapshot, picture_of(swarm, shown));
    print_clusters(snapshot, picture_of(swarm, shown));
    print_agreement(snapshot, swarm, picture_of(swarm, shown));
    print_unusual(snapshot, swarm);
}

/* Takes over the value. */
static void print_json(json_t *json, size_t flags)
{
    json_dumpf(json, stdout, flags | JSON_COMPACT | JSON_REAL_PRECISION(JSON_DIGITS));
    json_decref(json);
}

/* Node by node, since the whole can have a million numbers. */
void gossip_print_json(const Snapshot *snapshot, const Swarm *swarm)
{
    const Fleet *fleet = snapshot->fleet;
    json_t *names = json_array();
    for (uint32_t i = 0; i < dimensions_of(snapshot); i++)
        json_array_append_new(names, json_string(gossip_dimension_name(fleet, i)));
    Traffic traffic = total_traffic(swarm);
    putchar('{');
    print_json(json_pack("{so si sI sI}", "dimensions", names, "rounds", gossip_plan_of(fleet).rounds,
                         "datagrams", (json_int_t)traffic_datagrams(&traffic), "bytes",
                         (json_int_t)traffic_bytes(&traffic)),
               JSON_EMBED);
    fputs(",\"nodes\":[", stdout);
    for (uint32_t node = 0, printed = 0; node < fleet->node_count; node++) {
        if (!picture_of(swarm, node))
            continue;
        double sample[MAX_SAMPLE_DIMENSIONS];
        json_t *json = json_pack("{si ss sb}", "row", node, "name", fleet->sensors[node].name, "unusual",
                                 is_unusual(snapshot, swarm, node, sample));
        json_object_update_new(json, picture_json(picture_of(swarm, node)));
        fputs(printed++ ? ",\n" : "\n", stdout);
        print_json(json, 0);
    }
    puts("]}");
}
