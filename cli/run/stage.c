#include "cli/run/stage.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <sodium.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/config/monitor_rules.h"
#include "common/fleet/gossip_plan.h"

enum {
    SHORTEST_EPOCH_MS = 4,
    NODES_PER_MS = 10, /* a larger fleet gets longer epochs, so that a small machine keeps up */
};

static bool fail(Error *error, const char *what)
{
    return error_set(error, ERROR_SYSTEM, "%s: %s", what, strerror(errno));
}

static bool write_file(const Stage *stage, const char *path, uint32_t node,
                       void (*print)(FILE *, const Stage *, uint32_t), Error *error)
{
    FILE *file = fopen(path, "wex");
    if (!file)
        return fail(error, path);
    fchmod(fileno(file), 0600);
    print(file, stage, node);
    bool failed = ferror(file);
    return (fclose(file) == 0 && !failed) || fail(error, path);
}

char *stage_path(const Stage *stage, uint32_t position, const char *extension)
{
    return memory_format("%s/%s.%s", stage->folder, stage->names[position], extension);
}

/* Names help whoever looks at the processes, but only plain ones are safe in files and arguments. */
static bool has_plain_names(const Fleet *fleet)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    for (uint32_t i = 0; i < fleet->node_count; i++) {
        const char *name = fleet->nodes[i].name;
        size_t length = strspn(name, plain);
        if (name[length] || length == 0 || length > 32 || name[0] == '-' || strcmp(name, "coordinator") == 0)
            return false;
    }
    return true;
}

static void choose_names(Stage *stage)
{
    const Fleet *fleet = stage->job->fleet;
    bool plain = has_plain_names(fleet);
    for (uint32_t i = 0; i < fleet->node_count; i++)
        stage->names[i] = plain ? memory_copy_text(fleet->nodes[i].name) : memory_format("node%u", i);
    stage->names[fleet->node_count] = memory_copy_text("coordinator");
}

/* Each party has a loopback address to itself, so its port stays free between here and its start. */
static bool choose_addresses(Stage *stage, Error *error)
{
    uint32_t count = stage->job->fleet->node_count + 1, block = (1 + randombytes_uniform(16000)) << 10;
    uint16_t port = (uint16_t)(10000 + randombytes_uniform(20000));
    for (uint32_t i = 0; i < count; i++) {
        SocketAddress address = {.v4 = {AF_INET, 0, {htonl((127U << 24) + block + 1 + i)}}};
        int probe = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), status;
        do {
            address.v4.sin_port = htons(port);
            status = bind(probe, &address.any, sizeof address.v4);
        } while (status != 0 && errno == EADDRINUSE && ++port != 0);
        if (status != 0)
            fail(error, "cannot listen on loopback");
        close(probe);
        if (status != 0)
            return false;
        stage->addresses[i] = stage->listens[i] = origin_from_socket(&address.any);
    }
    SocketAddress group = {.v4 = {AF_INET, htons(port), {htonl((239U << 24) + block + 1)}}};
    stage->group = origin_from_socket(&group.any);
    return true;
}

static void print_readings(FILE *file, const Stage *stage, uint32_t index)
{
    const RunJob *job = stage->job;
    const FleetNode *node = &job->fleet->nodes[index];
    Reading *readings = memory_new(node->input_count, sizeof *readings);
    fputs("epoch", file);
    for (uint32_t i = 0; i < node->input_count; i++)
        fprintf(file, ",input%u", node->inputs[i]);
    for (int64_t row = 0; row < job->epoch_count; row++) {
        job->sample(job->context, index, row, readings);
        fprintf(file, "\n%" PRId64, row);
        for (const Reading *reading = readings; reading < readings + node->input_count; reading++) {
            if (reading->reason == REASON_NONE)
                fprintf(file, ",%.17g", reading->value);
            else
                fprintf(file, ",%s", reason_name(reading->reason));
        }
    }
    fputc('\n', file);
    free(readings);
}

static void print_key(FILE *file, const Stage *stage, uint32_t unused)
{
    (void)stage, (void)unused;
    /* Not the job's key, which may be a fixed one or that of a real fleet. */
    uint8_t key[KEY_SIZE];
    char hex[2 * KEY_SIZE + 1];
    randombytes_buf(key, sizeof key);
    fprintf(file, "%s\n", sodium_bin2hex(hex, sizeof hex, key, sizeof key));
}

bool stage_prepare(Stage *stage, const RunJob *job, Error *error)
{
    uint32_t count = job->fleet->node_count;
    *stage = (Stage){job, .epoch_ms = later(SHORTEST_EPOCH_MS, count / NODES_PER_MS)};
    stage->names = memory_new(count + 1, sizeof *stage->names);
    stage->listens = memory_new(count + 1, sizeof *stage->listens);
    stage->addresses = memory_new(count + 1, sizeof *stage->addresses);
    choose_names(stage);

    const char *temporary = getenv("TMPDIR");
    char *pattern = memory_format("%s/oddout-live-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    stage->folder = memory_copy_text(mkdtemp(pattern));
    bool good = stage->folder || fail(error, pattern);
    free(pattern);
    if (!good)
        return false;
    stage->fleet_path = memory_format("%s/fleet.yaml", stage->folder);
    for (uint32_t i = 0; good && i <= count; i++) {
        char *path = stage_path(stage, i, i < count ? "csv" : "key");
        good = write_file(stage, path, i, i < count ? print_readings : print_key, error);
        free(path);
    }
    return good && choose_addresses(stage, error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

void stage_free(Stage *stage)
{
    if (stage->folder)
        nftw(stage->folder, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
    for (uint32_t i = 0; i <= stage->job->fleet->node_count; i++)
        free(stage->names[i]);
    free(stage->names);
    free(stage->listens);
    free(stage->addresses);
    free(stage->folder);
    free(stage->fleet_path);
}

/* Quantities go by the first input that has them. */
static uint32_t quantity_number(const Fleet *fleet, uint32_t input)
{
    uint32_t first = 0;
    while (strcmp(fleet->inputs[first].quantity, fleet->inputs[input].quantity) != 0)
        first++;
    return first;
}

static void print_sensor(FILE *file, const Fleet *fleet, const FleetNode *node, uint32_t sensor)
{
    fprintf(file, "      \"%u\":\n        quantities:\n", sensor);
    for (const uint32_t *input = node->inputs; input < node->inputs + node->input_count; input++)
        if (fleet->inputs[*input].sensor == sensor)
            fprintf(file, "          q%u: {field: input%u}\n", quantity_number(fleet, *input), *input);
}

static void print_node(FILE *file, const Stage *stage, uint32_t index)
{
    const Fleet *fleet = stage->job->fleet;
    const FleetNode *node = &fleet->nodes[index];
    fprintf(file, "  \"%s\":\n    address: %s\n", stage->names[index],
            origin_text(&stage->addresses[index]).text);
    if (node->group.host) {
        uint32_t founder = 0;
        while (founder < index && !fleet_share_group(fleet, founder, index))
            founder++;
        Origin group = origin_with_port(&stage->group, (uint16_t)(origin_port(&stage->group) + founder));
        fprintf(file, "    multicast: %s\n", origin_text(&group).text);
    }
    fprintf(file, "    trace: {file: %s.csv, start: %" PRId64 "}\n    sensors:\n", stage->names[index],
            stage->first_epoch * stage->epoch_ms);
    for (uint32_t sensor = 0; sensor < fleet->sensor_count; sensor++)
        if (fleet->sensors[sensor].node == index)
            print_sensor(file, fleet, node, sensor);
}

static void print_members(FILE *file, const FleetMonitor *monitor)
{
    fputs("    sensors: [", file);
    for (uint32_t m = 0; m < monitor->member_count; m++)
        fprintf(file, "\"%u\", ", monitor->members[m].sensor);
    fputs("]\n    neighbors:\n      lists:\n", file);
    for (uint32_t m = 0; m < monitor->member_count; m++) {
        const FleetMember *member = &monitor->members[m];
        if (member->neighbor_count == 0)
            continue;
        fprintf(file, "        \"%u\": [", member->sensor);
        for (uint32_t n = 0; n < member->neighbor_count; n++)
            fprintf(file, "\"%u\", ", monitor->members[member->neighbors[n]].sensor);
        fputs("]\n", file);
    }
}

/* A fleet file gives all members one minimum support, or each a third of its neighbors. */
static bool has_common_support(const FleetMonitor *monitor)
{
    for (uint32_t m = 0; m < monitor->member_count; m++)
        if (monitor->members[m].min_support != later(1, (monitor->members[m].neighbor_count + 2) / 3))
            return true;
    return false;
}

static void print_monitor(FILE *file, const Fleet *fleet, uint32_t index)
{
    const FleetMonitor *monitor = &fleet->monitors[index];
    fprintf(file, "  monitor%u:\n    query: %s\n    mode: %s\n    measure: %s\n", index,
            monitor->pairs ? "pairs" : "outliers", mode_name(monitor->mode),
            measure_format(monitor->measure).text);
    fprintf(file, "    threshold: %.17g\n    window: %u\n", monitor->threshold, monitor->window);
    if (monitor->tolerance > 0)
        fprintf(file, "    tolerance: %.17g\n", monitor->tolerance);
    if (!monitor->pairs && has_common_support(monitor))
        fprintf(file, "    min_support: %u\n", monitor->members[0].min_support);
    fputs("    quantities: [", file);
    for (uint32_t q = 0; q < monitor->quantity_count; q++)
        fprintf(file, "q%u, ", quantity_number(fleet, monitor->members[0].inputs[q]));
    fputs("]\n", file);
    print_members(file, monitor);
}

static void print_gossip(FILE *file, const Stage *stage)
{
    const GossipSettings *settings = &stage->job->fleet->gossip;
    if (!settings->enabled) {
        fputs("gossip: off\n", file);
        return;
    }
    GossipPlan plan = gossip_plan_of(stage->job->fleet);
    fprintf(file,
            "gossip:\n  monitor: monitor%u\n  partners: %s\n  clusters: %u\n  rounds: %u\n  sigmas: %.17g\n",
            settings->monitor, settings->neighbors_only ? "neighbors" : "any", settings->clusters,
            plan.rounds, settings->sigmas);
    fprintf(file, "  resolution: %.17g\n  every: %" PRId64 "ms\n  spacing: %" PRId64 "ms\n",
            settings->resolution, plan.every_epochs * stage->epoch_ms, plan.spacing_epochs * stage->epoch_ms);
}

static void print_fleet(FILE *file, const Stage *stage, uint32_t unused)
{
    (void)unused;
    const Fleet *fleet = stage->job->fleet;
    fprintf(file, "key: coordinator.key\nepoch: %" PRId64 "ms\nhistory: %" PRId64 "\n", stage->epoch_ms,
            fleet->history_epochs);
    if (fleet->heartbeat_epochs == HEARTBEAT_OFF)
        fputs("heartbeat: off\n", file);
    else
        fprintf(file, "heartbeat: %" PRId64 "\n", fleet->heartbeat_epochs);
    fprintf(file, "coordinator: {address: \"%s\", store: off, http: off}\nnodes:\n",
            origin_text(&stage->addresses[fleet->node_count]).text);
    for (uint32_t i = 0; i < fleet->node_count; i++)
        print_node(file, stage, i);
    fputs("monitors:\n", file);
    for (uint32_t i = 0; i < fleet->monitor_count; i++)
        print_monitor(file, fleet, i);
    print_gossip(file, stage);
}

Fleet *stage_write_fleet(const Stage *stage, Error *error)
{
    if (!write_file(stage, stage->fleet_path, 0, print_fleet, error))
        return NULL;
    return config_load(stage->fleet_path, (ConfigOptions){.sources_of = ""}, error);
}
