#include "cli/replay/plan.h"

#include <sodium.h>

#include "cli/recording/names.h"
#include "cli/recording/vocabulary.h"
#include "cli/replay/cadence.h"
#include "cli/replay/neighbors.h"
#include "cli/replay/threshold.h"
#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/config/monitor_rules.h"

#define MULTICAST_GROUP "239.255.74.2"

enum {
    MULTICAST_PORT = 7402,
    UNTIMED_HEARTBEAT_EPOCHS = 60,
};

static char *input_key(const char *sensor, const char *quantity)
{
    return memory_format("%s\n%s", sensor, quantity);
}

/* The series of each input, by the names of sensor and quantity; a lone quantity may have any name. */
static const Series **match_series(const Fleet *fleet, const Recording *recording, bool one_quantity)
{
    Dictionary keys = {0}, inputs = {0};
    const Series **by_key = memory_new(recording->series_count, sizeof *by_key);
    const Series **matched = memory_new(fleet->input_count, sizeof *matched);
    for (const Series *series = recording->series; series < recording_end(recording); series++) {
        char *key = input_key(series->sensor, one_quantity ? "" : series->quantity);
        by_key[dictionary_add(&keys, cell_of(key))] = series;
        free(key);
    }
    uint32_t *numbers = memory_new(fleet->input_count, sizeof *numbers);
    for (uint32_t i = 0; i < fleet->input_count; i++) {
        const FleetInput *input = &fleet->inputs[i];
        char *key = input_key(fleet->sensors[input->sensor].name, one_quantity ? "" : input->quantity);
        numbers[i] = dictionary_add(&inputs, cell_of(key));
        free(key);
    }
    uint32_t *partners = names_pair_up(&inputs, &keys);
    for (uint32_t i = 0; i < fleet->input_count; i++)
        matched[i] = partners[numbers[i]] == NOT_FOUND ? NULL : by_key[partners[numbers[i]]];
    free(numbers);
    free(partners);
    dictionary_free(&inputs);
    dictionary_free(&keys);
    free(by_key);
    return matched;
}

static bool start_player(Plan *plan, bool one_quantity, Error *error)
{
    const Series **series = match_series(plan->fleet, plan->recording, one_quantity);
    bool started = player_init(&plan->player, plan->recording, plan->fleet, series, error);
    free(series);
    return started;
}

static void add_member(Fleet *fleet, const char *name, const Recording *recording, const Request *request)
{
    if (!request->one_node || fleet->node_count == 0)
        fleet_add_node(fleet, request->one_node ? "gateway" : name);
    uint32_t node = fleet->node_count - 1, sensor = fleet_add_sensor(fleet, node, name);
    if (request->multicast && !request->one_node)
        fleet->nodes[node].group = (HostPort){memory_copy_text(MULTICAST_GROUP), MULTICAST_PORT};
    uint32_t inputs[MAX_QUANTITIES];
    for (uint32_t q = 0; q < recording->quantity_count; q++)
        inputs[q] = fleet_add_input(fleet, sensor, recording->quantities[q]);
    uint32_t member = monitor_add_member(fleet->monitors, sensor, inputs);
    fleet->monitors->members[member].min_support = request->min_support;
}

static void add_monitor(Fleet *fleet, const Recording *recording, const Request *request)
{
    fleet_add_monitor(fleet, "readings");
    FleetMonitor *monitor = fleet->monitors;
    char *name = monitor->name;
    *monitor = request->monitor;
    monitor->name = name;
    monitor->threshold = request->has_threshold ? monitor->threshold : 1;
    monitor->quantity_count = recording->quantity_count;
    monitor->raise_after_ms =
        span_ms(request->raise_after, fleet->epoch_ms, cadence_hold_ms(recording, fleet->epoch_ms));
    monitor->clear_after_ms = span_ms(request->clear_after, fleet->epoch_ms, monitor->raise_after_ms);
    Dictionary names = {0};
    for (uint32_t i = 0; i < recording->series_count; i++)
        if (dictionary_add(&names, cell_of(recording->series[i].sensor)) == fleet->sensor_count)
            add_member(fleet, recording->series[i].sensor, recording, request);
    dictionary_free(&names);
}

static void set_timing(Fleet *fleet, const Recording *recording, const Request *request)
{
    fleet->epoch_ms = request->epoch_ms ? request->epoch_ms : cadence_epoch_ms(recording);
    if (request->heartbeat_off)
        fleet->heartbeat_epochs = HEARTBEAT_OFF;
    else if (request->heartbeat.given)
        fleet->heartbeat_epochs = later(1, span_ms(request->heartbeat, fleet->epoch_ms, 0) / fleet->epoch_ms);
    else if (recording->clock == CLOCK_EPOCHS)
        fleet->heartbeat_epochs = UNTIMED_HEARTBEAT_EPOCHS;
    /* History must outlast the wait for a heartbeat. */
    fleet->history_epochs = later(fleet->history_epochs, 2 * fleet->heartbeat_epochs);
}

/* As in a fleet file. Readings without times are a trace, which is taken as it is. */
static bool may_be_ds18b20(const Recording *recording, const Series *series)
{
    return recording->clock != CLOCK_EPOCHS &&
           (series->unit ? vocabulary_is_celsius(series->unit)
                         : series->kind && strcmp(series->kind, "temperature") == 0);
}

static void set_validity(Plan *plan, const Request *request)
{
    int64_t epoch_ms = plan->fleet->epoch_ms;
    for (uint32_t i = 0; i < plan->fleet->input_count; i++) {
        InputSettings *settings = &plan->fleet->inputs[i].settings;
        const Series *series = plan->player.feeds[i].series;
        if (!series)
            continue;
        settings->unit = memory_copy_text(series->unit);
        settings->ds18b20 = request->ds18b20 || may_be_ds18b20(plan->recording, series);
        settings->valid_min = request->valid_min;
        settings->valid_max = request->valid_max;
        for (uint32_t c = 0; c < request->error_codes.count; c++)
            *APPEND(settings->error_codes.items, settings->error_codes.count) = request->error_codes.items[c];
        settings->stuck_after_ms = span_ms(request->stuck_after, epoch_ms, 0);
        settings->max_age_ms =
            span_ms(request->max_age, epoch_ms, cadence_max_age_ms(plan->recording, series, epoch_ms));
    }
}

static bool plan_from_flags(Plan *plan, const Request *request, Error *error)
{
    plan->recording = recording_read(request->paths, &request->read, error);
    if (!plan->recording)
        return false;
    Fleet *fleet = plan->fleet = fleet_new();
    fleet->gossip.enabled = request->gossip;
    set_timing(fleet, plan->recording, request);
    add_monitor(fleet, plan->recording, request);
    FleetMonitor *monitor = fleet->monitors;
    if (monitor_check_settings(monitor, error) || !start_player(plan, false, error))
        return false;
    set_validity(plan, request);
    /* A lone sensor is let through, so that one file can be checked before the others are fetched. */
    if (!neighbors_connect(plan, request, error) ||
        ((fleet->sensor_count > 1 || monitor->pairs) && monitor_check_members(fleet, monitor, error)) ||
        !fleet_finish(fleet, error))
        return false;
    /* This leaves the hash of the settings behind, but equally on all nodes. */
    plan->threshold_suggested = !request->has_threshold;
    if (plan->threshold_suggested)
        monitor->threshold = threshold_suggest(&plan->player, monitor);
    return true;
}

/* With commas between them. */
static char *quantities_of(const Fleet *fleet, uint32_t *count)
{
    Dictionary seen = {0};
    char *list = NULL;
    for (uint32_t i = 0; i < fleet->input_count; i++) {
        uint32_t known = seen.count;
        if (dictionary_add(&seen, cell_of(fleet->inputs[i].quantity)) < known)
            continue;
        char *longer = memory_format("%s%s%s", list ? list : "", list ? "," : "", fleet->inputs[i].quantity);
        free(list);
        list = longer;
    }
    *count = seen.count;
    dictionary_free(&seen);
    return list;
}

static bool check_matches(Plan *plan, const char *fleet_path, Error *error)
{
    Recording *recording = plan->recording;
    bool *used = memory_new(recording->series_count, sizeof *used), any = false;
    char *unfed = NULL, *unused = NULL;
    for (uint32_t i = 0; i < plan->fleet->input_count; i++) {
        const Series *series = plan->player.feeds[i].series;
        if (series)
            any = used[series - recording->series] = true;
        else
            listing_add(&unfed, plan->fleet->sensors[plan->fleet->inputs[i].sensor].name);
    }
    for (uint32_t i = 0; i < recording->series_count; i++)
        if (!used[i])
            listing_add(&unused, recording->series[i].sensor);
    if (!any)
        error_set(error, ERROR_INPUT, "%s: none of its sensors (%s) is among those read (%s)", fleet_path,
                  unfed, unused);
    if (unfed)
        recording_note(recording, "in the fleet, but without readings: %s", unfed);
    if (unused)
        recording_note(recording, "not in the fleet: %s", unused);
    free(used);
    free(unfed);
    free(unused);
    return any;
}

static bool plan_from_fleet(Plan *plan, const Request *request, Error *error)
{
    ConfigOptions offline = {.without_keys = true, .offline = true, .sources_of = ""};
    plan->fleet = config_load(request->fleet_path, offline, error);
    if (!plan->fleet)
        return false;
    plan->fleet->gossip.enabled &= request->gossip;
    uint32_t count;
    char *quantities = quantities_of(plan->fleet, &count);
    ReadOptions options = request->read;
    options.quantity_is_hint = !options.quantities && count == 1;
    options.quantities = options.quantities ? options.quantities : quantities;
    plan->recording = recording_read(request->paths, &options, error);
    free(quantities);
    return plan->recording && start_player(plan, count == 1 && plan->recording->quantity_count == 1, error) &&
           check_matches(plan, request->fleet_path, error);
}

bool plan_make(Plan *plan, const Request *request, Error *error)
{
    *plan = (Plan){0};
    if (!(request->fleet_path ? plan_from_fleet : plan_from_flags)(plan, request, error))
        return false;
    plan->fleet->key_count = 1;
    randombytes_buf(plan->fleet->keys[0], KEY_SIZE);
    return true;
}

void plan_free(Plan *plan)
{
    player_free(&plan->player);
    fleet_free(plan->fleet);
    recording_free(plan->recording);
}
