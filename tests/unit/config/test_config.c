#include <stdio.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/config/config.h"
#include "tests/unit/suite.h"

#define NODES "nodes: {n: {generator: , sensors: [a, b, c]}}\n"
#define MONITORS "monitors: {m: {threshold: 2}}\n"
#define MONITOR(settings) NODES "monitors: {m: {" settings "}}\n"
#define NODE(settings) MONITORS "nodes: {n: {sensors: [a, b], " settings "}}\n"

static Fleet *parse(const char *text, Error *error)
{
    return config_parse("/tmp/f.yaml", text, strlen(text), (ConfigOptions){.without_keys = true}, error);
}

static Fleet *load(const char *text)
{
    Error error;
    Fleet *fleet = parse(text, &error);
    ck_assert_msg(fleet, "%s", error.message);
    return fleet;
}

/* A ^ marks the place that the message must name. */
static const char *const refusals[][2] = {
    {"^", "'nodes' is missing"},
    {"^[a]", "expected a mapping"},
    {NODES MONITORS "^epohc: 1s", "unknown key 'epohc'; did you mean 'epoch'?"},
    {NODES MONITORS "epoch: 1s\n^epoch: 2s", "duplicate key 'epoch'; the first is on line 3"},
    {NODES MONITORS "epoch: ^60", "a duration with its unit"},
    {NODES MONITORS "epoch: ^[1s]", "found a list"},
    {NODES MONITORS "heartbeat: ^5000", "needs a 'history'"},
    {NODES MONITORS "heartbeat: ^1s", "expected 1m to"},
    {NODES MONITORS "key: ^[a, b, c]", "or two"},
    {NODES MONITORS "multicast: ^192.0.2.1", "expected a group"},
    {NODES MONITORS "---\n^epoch: 1s", "second document"},
    {NODES MONITORS "defaults:\n^\tunit: C", "not tabs"},
    {NODES MONITORS "defaults:\n^\u00a0\u00a0unit: C", "line 4 has a no-break space"},
    {NODES MONITORS "defaults: {unit: ^\xb0"
                    "C}",
     "UTF-8"},
    {NODES MONITORS "defaults: &a [^*a]", "no anchor 'a'"},
    {NODES MONITORS "defaults: {unit: ^!secret x}", "tags"},
    {NODES MONITORS "defaults: {unit: ^\"a\\0b\"}", "zero byte"},
    {NODES MONITORS "defaults: {ds18b20: ^flase}", "true or false"},
    {NODES MONITORS "defaults: {offset: ^12abc}", "expected a number"},
    {NODES MONITORS "defaults:\n  offset: ^0,5", "decimal point"},
    {NODES MONITORS "defaults: {offset: ^.nan}", "expected a number"},
    {NODES MONITORS "defaults: {scale: ^0}", "scale of 0"},
    {NODES MONITORS "defaults: {valid: ^[5, 1]}", "below the second"},
    {NODES MONITORS "groups: {g: [a, ^d]}", "unknown sensor 'd'"},
    {NODES MONITORS "groups: {g: [^\"x*\"]}", "no sensor's name matches"},
    {MONITORS "nodes: {n: {generator: , sensors: [a, b]},\n o: {generator: , sensors: [^a]}}",
     "duplicate sensor 'a'"},
    {MONITORS "nodes: {n: {sensors: [^\"a\\e[2J\"]}}", "'a?[2J' has a control character"},
    {MONITORS "nodes: {n: {sensors: [^a, b]}}", "'a' has no source"},
    {MONITORS "nodes: {^coordinator: }", "cannot be 'coordinator'"},
    {MONITORS "nodes: {n: {stdin: true, sensors: [a, ^b]}}", "would read the same value as 'a'"},
    {MONITORS "defaults: {generator: }\nnodes: {n: {address: \"h:1\"}, o: {address: ^\"h:1\"}}",
     "'n' already has"},
    {MONITORS "defaults: {generator: }\ncoordinator: {address: h}\nnodes: {^n: , o: }",
     "needs the key 'address'"},
    {NODE("stdin: true, ^csv: x"), "already a source"},
    {NODE("file: ^\"{name}\""), "unknown placeholder"},
    {NODE("file: ^{sensor}"), "quote text"},
    {NODE("command: ^\"read {sensor}\""), "write it as a list"},
    {NODE("^mqtt: {broker: h}"), "needs the key 'topic'"},
    {NODE("mqtt: {topic: ^\"a/#/{sensor}\"}"), "is no topic"},
    {NODE("mqtt: {topic: \"a/b/{sensor}\", subscribe: ^a/+}"), "does not cover"},
    {NODE("mqtt: {^password: x}"), "password_file"},
    {NODE("mqtt: {topic: \"{sensor}\", ca_file: x, tls: ^no}"), "TLS is off"},
    {NODE("generator: {faults: [^{step: 1, drift: 1}]}"), "exactly one"},
    {"nodes: {n: {generator: , sensors: [a, b], quantities: [t, h]}}\nmonitors: {^m: {threshold: 2}}",
     "several quantities"},
    {NODES "monitors: {^m: {window: 2}}", "needs the key 'threshold'"},
    {MONITOR("threshold: 2, min_support: ^3"), "impossible: 'a' has 2 neighbors"},
    {MONITOR("threshold: 2, min_support: ^1.5"), "whole number"},
    {MONITOR("threshold: 2, query: pairs, ^min_support: 1"), "no minimum support"},
    {MONITOR("threshold: 2, query: ^pair"), "did you mean 'pairs'?"},
    {MONITOR("threshold: ^-1"), "outside the range of linf"},
    {MONITOR("threshold: ^1.1, measure: cosine"), "from -1 to 1"},
    {MONITOR("threshold: ^-0.34, measure: jaccard"), "above -1/3"},
    {MONITOR("threshold: 2, measure: ^l0.5"), "below 1"},
    {MONITOR("threshold: 2, measure: ^euclid"), "unknown measure"},
    {MONITOR("threshold: 0.9, measure: correlation, window: ^1"), "window of at least 2"},
    {MONITOR("threshold: 2, window: ^121"), "at most 120 fit a datagram"},
    {MONITOR("threshold: 2, tolerance: ^30"), "below 100%"},
    {MONITOR("threshold: 0.9, measure: cosine, tolerance: ^30%"), "goes with a distance"},
    {MONITOR("threshold: 2, quantities: [^valve]"), "did you mean 'value'?"},
    {MONITOR("threshold: 2, neighbors: ^{nearest: 1}"), "'a' has no position"},
    {MONITOR("threshold: 2, neighbors: {groups: [^g]}"), "unknown group"},
    {MONITOR("threshold: 2, neighbors: {lists: {a: [^z]}}"), "unknown sensor 'z'"},
    {MONITOR("threshold: 2, sensors: [a, b], neighbors: {lists: {^a: [c]}}"), "'c' is not among"},
    {NODES "monitors: {^m: {threshold: 2, sensors: a}}", "nothing to compare"},
    {"defaults: {generator: }\nnodes: {n: , o: }\nmonitors: {m: {threshold: 2, mode: ^broadcast}}",
     "one multicast group"},
};

START_TEST(a_refusal_names_the_place_and_the_cause)
{
    const char *marked = refusals[_i][0], *mark = strchr(marked, '^');
    int line = 1, column = 1;
    for (const char *at = marked; at < mark; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    char *text = memory_format("%.*s%s", (int)(mark - marked), marked, mark + 1);
    char *place = memory_format("/tmp/f.yaml:%d:%d: ", line, column);
    Error error = {0};
    ck_assert_msg(!parse(text, &error) && error.kind == ERROR_INPUT &&
                      strstr(error.message, refusals[_i][1]) && strstr(error.message, place) == error.message,
                  "wanted %s%s, got %s", place, refusals[_i][1], error.message);
    free(text);
    free(place);
}
END_TEST

START_TEST(aliases_and_nesting_are_capped)
{
    char text[2048] = "a0: &a0 [x, x]\n";
    for (int i = 1; i < 40; i++)
        sprintf(text + strlen(text), "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    Error error;
    ck_assert(!parse(text, &error) && strstr(error.message, "more than 2000000 values"));
    memset(text, '[', sizeof text - 1);
    ck_assert(!parse(text, &error) && strstr(error.message, "nested more than"));
}
END_TEST

static const char layered[] =
    "epoch: 10m\n"
    "heartbeat: 1h\n"
    "raise_after: 20m\n"
    "defaults:\n"
    "  offset: 1\n"
    "  mqtt: {broker: hub, topic: 'z/{node}/{id}'}\n"
    "  quantities: {heat: {unit: C}, damp: {valid: [0, 100]}}\n"
    "groups:\n"
    "  shelves: {sensors: ['shelf*'], offset: 3}\n"
    "  rest: [door, 'shelf[1]']\n"
    "nodes:\n"
    "  gw:\n"
    "    offset: 2\n"
    "    sensors:\n"
    "      door: {file: door.txt, quantities: {damp: off}}\n"
    "      shelf[1]: &secure {mqtt: {tls: true}}\n"
    "      shelf2: {id: 07, offset: 4, quantities: {heat: {offset: 5}}}\n"
    "      shelf3: *secure\n"
    "monitors:\n"
    "  heat: {threshold: 2, tolerance: 30%, measure: L2.5}\n"
    "  both: {threshold: 2, quantities: [damp, heat], neighbors: all, raise_after: 0}\n";

START_TEST(the_most_specific_layer_wins)
{
    Fleet *fleet = load(layered);
    const double offsets[] = {2, 3, 3, 5, 4, 3, 3};
    ck_assert_uint_eq(fleet->input_count, COUNT_OF(offsets));
    for (uint32_t i = 0; i < fleet->input_count; i++)
        ck_assert_double_eq(fleet->inputs[i].settings.offset, offsets[i]);
    const InputSettings *door = &fleet->inputs[0].settings, *damp = &fleet->inputs[4].settings;
    ck_assert_str_eq(door->source->location, "/tmp/door.txt");
    ck_assert(door->ds18b20 && door->source->selector.takes_bare_number && door->max_age_ms == 1800000);
    ck_assert_str_eq(damp->source->location, "z/gw/07");
    ck_assert_str_eq(damp->source->selector.field, "damp");
    ck_assert(!damp->ds18b20 && !damp->source->selector.takes_bare_number && damp->valid_max == 100);
    ck_assert_int_eq(damp->source->mqtt.broker.port, 1883);
    ck_assert_int_eq(fleet->inputs[6].settings.source->mqtt.broker.port, 8883);
    ck_assert_int_eq(fleet->heartbeat_epochs, 6);
    fleet_free(fleet);
}
END_TEST

START_TEST(monitors_take_the_sensors_that_have_their_quantities)
{
    Fleet *fleet = load(layered);
    const FleetMonitor *heat = &fleet->monitors[0], *both = &fleet->monitors[1];
    ck_assert(heat->tolerance == 0.3 && heat->measure.order == 2.5 && heat->raise_after_ms == 1200000);
    const uint32_t neighbors[] = {1, 3, 2, 2};
    for (uint32_t m = 0; m < COUNT_OF(neighbors); m++)
        ck_assert_uint_eq(heat->members[m].neighbor_count, neighbors[m]);
    ck_assert(both->member_count == 3 && both->raise_after_ms == 0);
    ck_assert(both->members[0].inputs[0] == 2 && both->members[0].inputs[1] == 1);
    fleet_free(fleet);
}
END_TEST

START_TEST(a_file_saved_on_windows_is_the_same_fleet)
{
    char text[2 * sizeof layered] = "\xef\xbb\xbf", *end = text + 3;
    for (const char *at = layered; *at; at++)
        end += *at == '\n' ? sprintf(end, " \r\n") : sprintf(end, "%c", *at);
    Fleet *clean = load(layered), *saved = load(text);
    ck_assert_uint_eq(clean->monitors[1].settings_hash, saved->monitors[1].settings_hash);
    ck_assert_str_eq(saved->inputs[4].settings.source->location, "z/gw/07");
    fleet_free(clean);
    fleet_free(saved);
}
END_TEST

START_TEST(kernel_files_have_their_own_defaults)
{
    Fleet *fleet = load(
        MONITORS "nodes: {n: {unit: C, sensors: {a: {file: /sys/hwmon*/temp1_input},\n"
                 "b: {file: /sys/bus/w1/devices/28-1/temperature}, c: {file: /x/temp2_input, scale: 1}}}}");
    const FleetInput *inputs = fleet->inputs;
    ck_assert(inputs[0].settings.scale == 0.001 && !inputs[0].settings.ds18b20);
    ck_assert(inputs[1].settings.scale == 0.001 && inputs[1].settings.ds18b20);
    ck_assert(inputs[2].settings.scale == 1);
    fleet_free(fleet);
}
END_TEST

START_TEST(a_damaged_file_loads_or_is_refused_with_a_place)
{
    Random random = {1};
    int loaded = 0;
    for (int trial = 0; trial < 3000; trial++) {
        char text[sizeof layered];
        memcpy(text, layered, sizeof text);
        text[random_below(&random, sizeof text - 1)] = " \n:{}[],#*&-0x'"[random_below(&random, 15)];
        Error error = {0};
        Fleet *fleet = parse(text, &error);
        loaded += fleet != NULL;
        if (!fleet && (error.kind != ERROR_INPUT || strncmp(error.message, "/tmp/f.yaml:", 12) != 0))
            ck_abort_msg("%s\n%s", text, error.message);
        fleet_free(fleet);
    }
    ck_assert(loaded > 0 && loaded < 1500);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_refusal_names_the_place_and_the_cause, 0, COUNT_OF(refusals));
    tcase_add_test(tests, aliases_and_nesting_are_capped);
    tcase_add_test(tests, the_most_specific_layer_wins);
    tcase_add_test(tests, monitors_take_the_sensors_that_have_their_quantities);
    tcase_add_test(tests, a_file_saved_on_windows_is_the_same_fleet);
    tcase_add_test(tests, kernel_files_have_their_own_defaults);
    tcase_add_test(tests, a_damaged_file_loads_or_is_refused_with_a_place);
}
