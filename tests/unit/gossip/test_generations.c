/* Generations in whole fleets, in virtual time: the cores of the nodes and the coordinator together. */
#include <string.h>

#include "cli/gossip/swarm.h"
#include "cli/simulation/testbed.h"
#include "common/base/memory.h"
#include "common/fleet/gossip_plan.h"
#include "common/mixture/codec.h"
#include "coordinator/survey/survey.h"
#include "coordinator/survey/wording.h"
#include "tests/unit/suite.h"

enum {
    EPOCH_MS = 30000,
    FIRST_EPOCH = 60000000,
    ROOM = 4, /* sensors that are neighbors of each other */
    MOST_SENSORS = 400,
};

typedef struct {
    Fleet *fleet;
    Testbed *testbed;
    Reading readings[MOST_SENSORS];
    Epoch epoch;
    uint32_t cut_off; /* a node whose paths to other nodes are closed, or FLEET_NONE */
    uint32_t results, new_findings;
} World;

static World world;

static void sample(void *context, uint32_t node, Epoch epoch, Reading *readings)
{
    (void)context, (void)epoch;
    const FleetNode *host = &world.fleet->nodes[node];
    memcpy(readings, world.readings + host->inputs[0], host->input_count * sizeof *readings);
}

static bool path_open(void *context, uint32_t from, uint32_t to)
{
    (void)context;
    return from == PARTY_COORDINATOR || to == PARTY_COORDINATOR ||
           (from != world.cut_off && to != world.cut_off);
}

static State state_at(void *context, uint32_t subject, Epoch epoch)
{
    (void)context;
    return timeline_at(&testbed_timelines(world.testbed)[subject], epoch)->state;
}

static void concluded(void *context, const SurveyResult *result)
{
    (void)context;
    world.results++;
    for (uint32_t i = 0; i < result->finding_count; i++)
        world.new_findings += result->findings[i].is_new;
}

static Survey *survey(void)
{
    return coordinator_survey(testbed_coordinator(world.testbed));
}

static const SurveyResult *result(void)
{
    ck_assert_ptr_nonnull(survey_result(survey()));
    return survey_result(survey());
}

static const Picture *picture_at(uint32_t node)
{
    const Picture *picture = gossip_picture(node_gossip(testbed_node(world.testbed, node)));
    ck_assert_ptr_nonnull(picture);
    return picture;
}

/* Sensors in rooms, reading 20.0 to 20.6, with a threshold of 2. */
static GossipSettings *describe_fleet(uint32_t nodes, uint32_t sensors_each)
{
    Fleet *fleet = fleet_new();
    world = (World){fleet, .epoch = FIRST_EPOCH, .cut_off = FLEET_NONE};
    fleet->epoch_ms = EPOCH_MS;
    fleet->key_count = 1;
    fleet->gossip.enabled = true;
    fleet_add_monitor(fleet, "air");
    fleet->monitors[0].threshold = 2;
    for (uint32_t i = 0; i < nodes * sensors_each; i++) {
        char *name = memory_format("s%u", i);
        if (i % sensors_each == 0)
            fleet_add_node(fleet, name);
        uint32_t input = fleet_add_input(fleet, fleet_add_sensor(fleet, i / sensors_each, name), "heat");
        free(name);
        monitor_add_member(&fleet->monitors[0], i, &input);
        for (uint32_t other = i - i % ROOM; other < i; other++)
            monitor_connect(&fleet->monitors[0], i, other);
        fleet->sensors[i].position[0] = i;
        world.readings[i].value = 20 + i % 7 / 10.0;
    }
    return &fleet->gossip;
}

static void start_coordinator(void)
{
    testbed_start(world.testbed, PARTY_COORDINATOR, 0);
    survey_observe(survey(), &(SurveyObserver){NULL, state_at, concluded});
}

/* Stops just before an epoch begins. */
static void run(int64_t epochs)
{
    world.epoch += epochs;
    testbed_run(world.testbed, world.epoch * EPOCH_MS - 1);
}

static void start(Faults faults)
{
    Error error;
    ck_assert(fleet_finish(world.fleet, &error));
    world.testbed = testbed_new(world.fleet, &faults, world.epoch * EPOCH_MS - 1, EPOCH_NEVER,
                                &(TestbedHooks){.sample = sample, .path_open = path_open});
    start_coordinator();
    for (uint32_t node = 0; node < world.fleet->node_count; node++)
        testbed_start(world.testbed, node, 0);
    run(4);
}

static void end(void)
{
    testbed_free(world.testbed);
    fleet_free(world.fleet);
}

static void request(void)
{
    Epoch generation = survey_request(survey(), network_now(testbed_network(world.testbed)));
    run(3);
    ck_assert_int_ge(result()->picture->generation, generation);
}

static void heat(uint32_t first, uint32_t count, double degrees)
{
    for (uint32_t i = first; i < first + count; i++)
        world.readings[i].value += degrees;
}

static double mean_of(uint32_t first, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = first; i < first + count; i++)
        sum += world.readings[i].value;
    return sum / count;
}

static double held_mass(void)
{
    double mass = 0;
    for (uint32_t node = 0; node < world.fleet->node_count; node++)
        if (testbed_node(world.testbed, node))
            mass += gossip_mass(node_gossip(testbed_node(world.testbed, node)));
    return mass / SAMPLE_MASS;
}

static void assert_finding(uint32_t index, const char *expected)
{
    ck_assert_uint_gt(result()->finding_count, index);
    char *text = finding_describe(result(), &result()->findings[index]);
    ck_assert_str_eq(text, expected);
    free(text);
}

START_TEST(a_picture_comes_at_start_and_then_on_the_timer)
{
    describe_fleet((uint32_t[]){1, 2, 3, 12}[_i], 4)->every_ms = INT64_C(100) * EPOCH_MS;
    start((Faults){0});
    ck_assert_uint_eq(result()->nodes_reported, world.fleet->node_count);
    ck_assert_double_eq_tol(result()->picture->mean[0], mean_of(0, world.fleet->sensor_count), 0.005);
    uint64_t sent = testbed_traffic(world.testbed).datagrams[TRAFFIC_GOSSIP];
    run(90);
    ck_assert_uint_eq(testbed_traffic(world.testbed).datagrams[TRAFFIC_GOSSIP], sent);
    run(210);
    ck_assert_uint_eq(world.results, 4);
    ck_assert_uint_eq(world.new_findings, 0);
    end();
}
END_TEST

START_TEST(mass_survives_loss_duplicates_and_delay)
{
    GossipSettings *settings = describe_fleet(_i % 3 ? 10 : 2, 40);
    settings->with_position = true; /* so that a share has several parts */
    settings->clusters = 80;
    settings->neighbors_only = _i % 3 == 2;
    for (uint32_t i = 40; i < world.fleet->sensor_count; i += 40)
        monitor_connect(&world.fleet->monitors[0], i - 1, i);
    settings->rounds = 12;
    start((Faults){.loss = 0.3, .duplicate = 0.3, .late = 0.1, .seed = (uint64_t)_i});
    run(INT64_C(2) * LATE_EPOCHS);
    ck_assert(held_mass() == world.fleet->sensor_count);
    ck_assert_uint_eq(result()->picture->clusters.count, 80);
    for (uint32_t i = 0; i < world.fleet->sensor_count; i++)
        ck_assert(result()->sensors[i].judged && !result()->sensors[i].unusual);
    end();
}
END_TEST

START_TEST(the_three_findings)
{
    describe_fleet(_i ? 32 : 4, _i ? 1 : 8);
    heat(16, 16, 6); /* half of the rooms are warmer, which is usual */
    start((Faults){.loss = _i == 2 ? 0.2 : 0});
    heat(1, 1, 6);
    heat(5, 1, -30);
    heat(8, ROOM, 25);
    run(4);
    ck_assert_uint_eq(result()->finding_count, 3);
    assert_finding(0, "out of line locally: s1 disagrees with its neighbors but is usual in the fleet");
    ck_assert(result()->findings[1].kind == FINDING_ISOLATED && result()->findings[1].members[0] == 5);
    const Finding *region = &result()->findings[2];
    ck_assert(region->kind == FINDING_REGIONAL && region->member_count == ROOM);
    for (uint32_t i = 0; i < ROOM; i++)
        ck_assert_uint_eq(region->members[i], 8 + i);
    request();
    ck_assert_uint_eq(result()->finding_count, 3);
    ck_assert_uint_eq(world.new_findings, 3);
    end();
}
END_TEST

START_TEST(a_morning_is_no_event_and_leaves_a_reserve_for_one)
{
    describe_fleet(16, 1);
    start((Faults){0});
    for (int epoch = 0; epoch < 600; epoch++) {
        heat(0, 16, 0.02);
        run(1);
    }
    ck_assert_uint_eq(world.results, 2);
    ck_assert_uint_eq(world.new_findings, 0);
    heat(0, ROOM, 10);
    run(3);
    assert_finding(0, "regional event: s0, s1, s2 and s3 agree with their neighbors but are unusual in the "
                      "fleet; heat 42 to 42.3, fleet 32.31");
    heat(0, ROOM, -10);
    run(30);
    ck_assert_uint_eq(result()->finding_count, 0);
    end();
}
END_TEST

START_TEST(a_flapping_sensor_is_held_to_the_rate)
{
    describe_fleet(8, 1)->spacing_ms = INT64_C(100) * EPOCH_MS;
    start((Faults){0});
    for (int swing = 0; swing < 100; swing++) {
        heat(0, 1, swing % 2 ? -50 : 50);
        run(10);
    }
    ck_assert_uint_ge(world.results, 10);
    ck_assert_uint_le(world.results, 1 + 4 + 10);
    end();
}
END_TEST

START_TEST(nodes_learn_without_the_coordinator_and_tell_it_later)
{
    describe_fleet(16, 1);
    start((Faults){0});
    testbed_kill(world.testbed, PARTY_COORDINATOR);
    heat(4, ROOM, 10);
    run(10);
    for (uint32_t node = 0; node < 16; node++)
        ck_assert(picture_is_unusual(picture_at(node), &world.readings[4].value) &&
                  picture_quantile(picture_at(node), 0, 0.95) > 29);
    start_coordinator();
    run(2);
    ck_assert_uint_eq(result()->finding_count, 1);
    ck_assert_int_eq(result()->findings[0].kind, FINDING_REGIONAL);
    end();
}
END_TEST

START_TEST(a_dead_node_takes_no_mass_once_it_is_known)
{
    describe_fleet(12, 1);
    start((Faults){0});
    testbed_kill(world.testbed, 11);
    request();
    ck_assert_double_eq_tol(result()->picture->mean[0], mean_of(0, 11), 0.05);
    request();
    ck_assert(held_mass() == 11);
    ck_assert(result()->nodes_reported == 11 && !result()->sensors[11].judged);

    testbed_start(world.testbed, 11, 0);
    run(4);
    ck_assert(held_mass() == 12 && result()->sensors[11].judged);
    end();
}
END_TEST

/* Its partners in other rooms still hold sessions with its earlier boot. */
START_TEST(a_share_reaches_a_partner_that_has_restarted)
{
    describe_fleet(12, 1);
    start((Faults){0});
    testbed_kill(world.testbed, 3);
    world.readings[3].reason = REASON_NEVER_READ;
    testbed_start(world.testbed, 3, 0);
    run(3);
    request();
    ck_assert(held_mass() == 11);
    ck_assert(result()->nodes_reported == 12 && !result()->sensors[3].judged);
    end();
}
END_TEST

START_TEST(the_picture_is_not_taken_from_a_node_that_is_cut_off)
{
    describe_fleet(8, 1);
    world.cut_off = 0;
    heat(0, 1, 5);
    start((Faults){0});
    ck_assert_double_eq_tol(result()->picture->mean[0], mean_of(1, 7), 0.02);
    end();
}
END_TEST

START_TEST(clocks_need_not_agree)
{
    describe_fleet(8, 1);
    start((Faults){0});
    for (uint32_t node = 0; node < 8; node++) {
        testbed_kill(world.testbed, node);
        testbed_start(world.testbed, node, (int64_t)node * 8000 / 7 - 4000);
    }
    run(6);
    request();
    ck_assert(held_mass() == 8);
    for (uint32_t node = 0; node < 8; node++)
        ck_assert_double_eq_tol(picture_at(node)->mean[0], mean_of(0, 8), 0.02);
    end();
}
END_TEST

START_TEST(an_unsound_share_is_dropped_and_counted)
{
    describe_fleet(2, 1);
    Error error;
    ck_assert(fleet_finish(world.fleet, &error));
    Swarm *swarm = swarm_run(world.fleet, world.readings, &(Faults){0}, 0);
    SwarmNode *node = &swarm->nodes[0];
    Wire__Clusters clusters = {PROTOBUF_C_MESSAGE_INIT(&wire__clusters__descriptor), 1, &(uint64_t){1000}, 1,
                               &(double){_i ? INFINITY : 20}};
    Wire__Share share = {PROTOBUF_C_MESSAGE_INIT(&wire__share__descriptor), .round = 99,
                         .clusters = &clusters};
    Wire__Gossip message = {PROTOBUF_C_MESSAGE_INIT(&wire__gossip__descriptor),
                            (uint64_t)gossip_picture(node->gossip)->generation,
                            .body_case = WIRE__GOSSIP__BODY_SHARE, .share = &share};
    Inbound inbound = {endpoint_session(&node->endpoint, 1), MESSAGE_GOSSIP};
    inbound.size = protobuf_c_message_pack(&message.base, inbound.payload);
    double before = gossip_mass(node->gossip);
    gossip_receive(node->gossip, 0, &inbound);
    ck_assert(gossip_mass(node->gossip) == before + (_i ? 0 : 1000));
    ck_assert_uint_eq(node->endpoint.traffic.dropped[DROP_MALFORMED], (uint64_t)_i);
    swarm_free(swarm);
    fleet_free(world.fleet);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_picture_comes_at_start_and_then_on_the_timer, 0, 4);
    tcase_add_loop_test(tests, mass_survives_loss_duplicates_and_delay, 0, 9);
    tcase_add_loop_test(tests, the_three_findings, 0, 3);
    tcase_add_test(tests, a_morning_is_no_event_and_leaves_a_reserve_for_one);
    tcase_add_test(tests, a_flapping_sensor_is_held_to_the_rate);
    tcase_add_test(tests, nodes_learn_without_the_coordinator_and_tell_it_later);
    tcase_add_test(tests, a_dead_node_takes_no_mass_once_it_is_known);
    tcase_add_test(tests, a_share_reaches_a_partner_that_has_restarted);
    tcase_add_test(tests, the_picture_is_not_taken_from_a_node_that_is_cut_off);
    tcase_add_test(tests, clocks_need_not_agree);
    tcase_add_loop_test(tests, an_unsound_share_is_dropped_and_counted, 0, 2);
}
