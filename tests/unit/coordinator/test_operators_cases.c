/* Cases that have made operators drop other tools, through the real cores on a simulated network. */
#include "cli/simulation/testbed.h"
#include "coordinator/incidents/incidents.h"
#include "tests/unit/coordinator/room.h"

enum {
    A,
    B,
    C,
    D,
};

#define NO_READING NAN

typedef double (*Script)(uint32_t sensor, int64_t minute);

typedef struct {
    Fleet *fleet;
    Testbed *testbed;
    Script script;
    Incidents *incidents;
    Incident record[64];
    int64_t count, now_ms;
    bool c_drops_out;
} Room;

static void sample(void *context, uint32_t node, Epoch epoch, Reading *readings)
{
    double value = ((Room *)context)->script(node, epoch - START);
    readings[0] = isnan(value) ? (Reading){.reason = REASON_TOO_OLD} : (Reading){value};
}

static void on_change(void *context, const Change *change)
{
    incidents_change(((Room *)context)->incidents, change);
}

static bool path_open(void *context, uint32_t from, uint32_t to)
{
    const Room *room = context;
    return !room->c_drops_out || (from != C && to != C) || room->now_ms % (10 * MINUTE_MS) >= 90 * SECOND_MS;
}

static void give_evidence(void *context, uint32_t subject, Epoch epoch, Evidence *evidence)
{
    (void)epoch;
    const Evidence *latest = coordinator_evidence(testbed_coordinator(((Room *)context)->testbed), subject);
    if (latest)
        *evidence = *latest;
}

static void on_news(void *context, IncidentNews news, const Incident *incident)
{
    Room *room = context;
    room->count += news == NEWS_RAISED;
    ck_assert_int_lt(room->count, COUNT_OF(room->record));
    room->record[incident->id - 1] = *incident;
}

static void on_confirm(void *context, uint32_t subject)
{
    coordinator_request_confirmation(testbed_coordinator(((Room *)context)->testbed), subject);
}

static void start_coordinator(Room *room)
{
    room->incidents = incidents_new(room->fleet, room->count + 1,
                                    &(IncidentHooks){room, give_evidence, on_news, on_confirm});
    for (int64_t i = 0; i < room->count; i++)
        incidents_restore(room->incidents, &room->record[i], room->now_ms / MINUTE_MS);
    for (uint32_t subject = 0; subject < room->fleet->subject_count; subject++) {
        const Timeline *stored = &testbed_timelines(room->testbed)[subject];
        for (const Run *run = stored->runs; run < stored->runs + stored->count; run++)
            incidents_change(room->incidents,
                             &(Change){subject, run->first, EPOCH_NEVER, .is = run->verdict});
    }
    testbed_start(room->testbed, PARTY_COORDINATOR, 0);
}

static void room_start(Room *room, Script script)
{
    *room = (Room){room_of_four(), .script = script, .now_ms = START * MINUTE_MS - 10 * SECOND_MS};
    room->testbed = testbed_new(room->fleet, &(Faults){0}, room->now_ms, EPOCH_NEVER,
                                &(TestbedHooks){room, sample, on_change, path_open});
    start_coordinator(room);
    for (uint32_t node = A; node <= D; node++)
        testbed_start(room->testbed, node, 0);
}

static void run_until(Room *room, int64_t minute)
{
    while (room->now_ms < (START + minute) * MINUTE_MS) {
        testbed_run(room->testbed, room->now_ms += 10 * SECOND_MS);
        incidents_advance(room->incidents, (room->now_ms - SECOND_MS) / MINUTE_MS);
    }
}

static void room_end(Room *room)
{
    testbed_free(room->testbed);
    incidents_free(room->incidents);
    fleet_free(room->fleet);
}

static void assert_incident(const Room *room, int position, IncidentKind kind, uint32_t subject,
                            Standing standing)
{
    ck_assert_int_eq(room->record[position].kind, kind);
    ck_assert_int_eq(room->record[position].subject, subject);
    ck_assert_str_eq(standing_name(room->record[position].standing), standing_name(standing));
}

static double sensors_dwindle(uint32_t sensor, int64_t minute)
{
    if ((sensor == D && minute >= 20) || (sensor == B && minute >= 80))
        return NO_READING;
    return sensor == C && minute >= 50 ? 30 : 20;
}

/* Either the sensors stop, or their whole nodes. */
START_TEST(the_last_good_sensor_is_not_blamed)
{
    bool nodes_die = _i;
    Room room;
    room_start(&room, sensors_dwindle);
    run_until(&room, 19);
    if (nodes_die)
        testbed_kill(room.testbed, D);
    run_until(&room, 79);
    assert_incident(&room, 1, INCIDENT_DISAGREES, C, STANDING_ONGOING);
    if (nodes_die)
        testbed_kill(room.testbed, B);
    run_until(&room, 300);
    ck_assert_int_eq(room.count, 3);
    assert_incident(&room, 0, nodes_die ? INCIDENT_UNREACHABLE : INCIDENT_STALE, D, STANDING_ONGOING);
    assert_incident(&room, 1, INCIDENT_DISAGREES, C, STANDING_UNCONFIRMED);
    assert_incident(&room, 2, nodes_die ? INCIDENT_UNREACHABLE : INCIDENT_STALE, B, STANDING_ONGOING);
    room_end(&room);
}

static double c_is_high(uint32_t sensor, int64_t minute)
{
    return 20 + 0.3 * sin((double)(minute + sensor) / 7) + (sensor == C ? 10 : 0);
}

START_TEST(lost_packets_and_a_restart_do_not_clear)
{
    Room room;
    room_start(&room, c_is_high);
    run_until(&room, _i);
    room.c_drops_out = true;
    run_until(&room, 90 + _i);
    testbed_kill(room.testbed, PARTY_COORDINATOR);
    incidents_free(room.incidents);
    start_coordinator(&room);
    run_until(&room, 245);
    ck_assert_int_eq(room.count, 1);
    assert_incident(&room, 0, INCIDENT_DISAGREES, C, STANDING_ONGOING);
    room_end(&room);
}

static const int64_t half_periods[] = {1, 3, 7, 15, 40};
static int64_t half_period;

static double gap_swings(uint32_t sensor, int64_t minute)
{
    if (sensor != C || minute >= 600)
        return 20;
    return (minute / half_period) % 2 ? 22.1 : 21.9;
}

START_TEST(a_gap_that_swings_about_the_threshold_raises_at_most_once)
{
    half_period = half_periods[_i];
    Room room;
    room_start(&room, gap_swings);
    run_until(&room, 615);
    ck_assert_int_eq(room.count, half_period > 5);
    if (room.count)
        assert_incident(&room, 0, INCIDENT_DISAGREES, C, STANDING_CLEARED);
    room_end(&room);
}

static double all_step_up(uint32_t sensor, int64_t minute)
{
    static const int64_t steps[] = {60, 61, 62, 62};
    return sensor == A && minute == 0 ? 4000 : minute >= steps[sensor] ? 30 : 20;
}

START_TEST(a_glitch_at_the_start_and_a_common_step_raise_nothing)
{
    Room room;
    room_start(&room, all_step_up);
    run_until(&room, 120);
    ck_assert_int_eq(timeline_at(&testbed_timelines(room.testbed)[A], START)->state, STATE_DISAGREES);
    ck_assert_int_eq(timeline_at(&testbed_timelines(room.testbed)[A], START + 60)->state, STATE_DISAGREES);
    ck_assert_int_eq(room.count, 0);
    room_end(&room);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_last_good_sensor_is_not_blamed, 0, 2);
    tcase_add_loop_test(tests, lost_packets_and_a_restart_do_not_clear, 0, 10);
    tcase_add_loop_test(tests, a_gap_that_swings_about_the_threshold_raises_at_most_once, 0,
                        COUNT_OF(half_periods));
    tcase_add_test(tests, a_glitch_at_the_start_and_a_common_step_raise_nothing);
}
