/* Random fleets under random faults. SEED=n repeats one seed; SEEDS=n runs that many from there. */
#include <inttypes.h>
#include <stdio.h>

#include "common/base/memory.h"
#include "tests/simulation/trial.h"
#include "tests/unit/suite.h"

enum {
    DEFAULT_SEEDS = 400,
    STORMY_EPOCHS = 300,
};

/* Each seed allows some of these. */
enum {
    BAD_NETWORK = 1 << 0,
    BAD_READINGS = 1 << 1,
    CRASHES = 1 << 2,
    CLEAN_STOPS = 1 << 3,
    COORDINATOR_CRASHES = 1 << 4,
    CUTS = 1 << 5,
    SHORT_HISTORY = 1 << 6,
    SKEWED_CLOCKS = 1 << 7,
    WRONG_CLOCKS = 1 << 8,
    CONFIRMATIONS = 1 << 9, /* asked for all the time, so that verdicts freeze while the log still changes */
    KIND_COUNT = 10,
};

typedef struct {
    Trial *trial;
    Random random;
    uint32_t kinds;
    int64_t skews_ms[TRIAL_PARTIES];
    Epoch unsettled; /* the start of the earliest trouble that may not have been repaired yet */
    Epoch calmed;    /* when the last trouble ended */
} Storm;

/* The longest that a vouch takes to reach the coordinator by way of a neighbor, on a working network. */
static int64_t vouch_lag(const Trial *trial)
{
    const Timing *timing = &trial->timing;
    return (3 * timing->lost_ms + 2 * timing->probe_ms) / timing->epoch_ms + 4 * (int64_t)LATE_EPOCHS;
}

/* A crash takes with it what the node had not vouched for, and what it had yet to be asked. */
static void excuse_crash(Storm *storm)
{
    Epoch now = trial_now(storm->trial);
    trial_excuse(storm->trial, earlier(now, storm->unsettled) - vouch_lag(storm->trial), now + LATE_EPOCHS);
}

/* The coordinator stores verdicts, not doubts. If it restarts too, nobody knows them any more. */
static void excuse_doubts(Storm *storm)
{
    Trial *trial = storm->trial;
    for (uint32_t i = 0; storm->kinds & COORDINATOR_CRASHES && i < trial->world.fleet->subject_count; i++)
        trial_excuse(trial, timeline_first_open(&testbed_timelines(trial->testbed)[i]), trial_now(trial));
}

static void disturb_node(Storm *storm, uint32_t node)
{
    Trial *trial = storm->trial;
    Random *random = &storm->random;
    if (!testbed_node(trial->testbed, node)) {
        trial->ended[node] = true;
        bool wrong = storm->kinds & WRONG_CLOCKS && node == 0 && random_chance(random, 0.5);
        int64_t off_ms = (random_chance(random, 0.5) ? 1 : -1) * (30 + (int64_t)random_below(random, 100)) *
                         trial->timing.epoch_ms;
        trial_start_node(trial, node, wrong ? off_ms : storm->skews_ms[node]);
    } else if (storm->kinds & CLEAN_STOPS && random_chance(random, 0.5) &&
               trial->booted[node] != EPOCH_NEVER) {
        bool alone = false; /* a neighbor that has just booted may not have met the node yet */
        for (uint32_t other = 0; other < trial->world.fleet->node_count; other++)
            alone |= trial->booted[other] > trial_now(trial) - vouch_lag(trial) &&
                     storm->kinds & (BAD_NETWORK | SKEWED_CLOCKS);
        if (!trial_stop_cleanly(trial, node) || storm->unsettled != EPOCH_NEVER || alone)
            excuse_crash(storm);
        excuse_doubts(storm);
    } else if (storm->kinds & (CRASHES | WRONG_CLOCKS)) {
        testbed_kill(trial->testbed, node);
        excuse_crash(storm);
        excuse_doubts(storm);
    }
}

static void cut_something(Storm *storm)
{
    Trial *trial = storm->trial;
    Random *random = &storm->random;
    uint32_t nodes = trial->world.fleet->node_count;
    uint32_t a = random_below(random, nodes), b = random_below(random, nodes + 1),
             sides = (uint32_t)random_next(random);
    b = b == nodes ? TRIAL_PARTIES - 1 : b;
    uint32_t shape = random_below(random, 4);
    for (uint32_t from = 0; from < TRIAL_PARTIES; from++) {
        for (uint32_t to = 0; to < TRIAL_PARTIES; to++) {
            bool one_way = from == a && to == b, back = from == b && to == a;
            bool partition = ((sides >> from) ^ (sides >> to)) & 1;
            trial->cut[from][to] |= shape == 0   ? one_way
                                    : shape == 1 ? back
                                    : shape == 2 ? one_way || back
                                                 : partition;
        }
    }
}

static bool is_troubled(const Trial *trial)
{
    return !testbed_coordinator(trial->testbed) || memchr(trial->cut, true, sizeof trial->cut);
}

static void note_trouble(Storm *storm)
{
    Trial *trial = storm->trial;
    Epoch now = trial_now(trial);
    if (is_troubled(trial)) {
        storm->unsettled = earlier(storm->unsettled, now);
        storm->calmed = now;
    } else if (now - storm->calmed > vouch_lag(trial)) {
        storm->unsettled = EPOCH_NEVER;
    }
    if (is_troubled(trial) && now - storm->unsettled >= trial->world.fleet->history_epochs) {
        trial_excuse(trial, storm->unsettled - vouch_lag(trial), now + vouch_lag(trial));
        memset(trial->ended, true, sizeof trial->ended);
    }
}

/* It cannot tell for how long a node that has restarted meanwhile was down. */
static void start_coordinator(Storm *storm)
{
    if (storm->kinds & (CRASHES | CLEAN_STOPS | WRONG_CLOCKS))
        excuse_doubts(storm);
    testbed_start(storm->trial->testbed, PARTY_COORDINATOR, 0);
}

static void disturb(Storm *storm)
{
    Trial *trial = storm->trial;
    Random *random = &storm->random;
    for (uint32_t node = 0; node < trial->world.fleet->node_count; node++)
        if (random_chance(random, testbed_node(trial->testbed, node) ? 0.004 : 0.05))
            disturb_node(storm, node);
    if (!testbed_coordinator(trial->testbed) && random_chance(random, 0.05))
        start_coordinator(storm);
    else if (testbed_coordinator(trial->testbed) && storm->kinds & COORDINATOR_CRASHES &&
             random_chance(random, 0.01))
        testbed_kill(trial->testbed, PARTY_COORDINATOR);
    uint32_t subjects = trial->world.fleet->subject_count;
    if (storm->kinds & CONFIRMATIONS && testbed_coordinator(trial->testbed) && subjects > 0)
        coordinator_request_confirmation(testbed_coordinator(trial->testbed), random_below(random, subjects));
    if (storm->kinds & CUTS && random_chance(random, 0.02))
        cut_something(storm);
    if (random_chance(random, 0.012))
        memset(trial->cut, 0, sizeof trial->cut);
    note_trouble(storm);
}

static void heal(Storm *storm)
{
    Trial *trial = storm->trial;
    memset(trial->cut, 0, sizeof trial->cut);
    network_set_faults(testbed_network(trial->testbed), &(Faults){0});
    if (!testbed_coordinator(trial->testbed))
        start_coordinator(storm);
    for (uint32_t node = 0; node < trial->world.fleet->node_count; node++) {
        if (testbed_node(trial->testbed, node) && trial->booted[node] == EPOCH_NEVER)
            testbed_kill(trial->testbed, node);
        if (!testbed_node(trial->testbed, node)) {
            trial->ended[node] = true;
            trial_start_node(trial, node, storm->skews_ms[node]);
        }
    }
}

static void demand_confirmed(const Trial *trial, Epoch through)
{
    for (uint32_t subject = 0; subject < trial->world.fleet->subject_count; subject++) {
        Epoch open = timeline_first_open(&testbed_timelines(trial->testbed)[subject]);
        if (open <= through)
            ck_abort_msg("%s: subject %u is still not confirmed in row %" PRId64 " at row %" PRId64,
                         trial->label, subject, open - trial->world.first,
                         trial_now(trial) - trial->world.first);
    }
}

static Trial *prepare(Storm *storm, const char *label)
{
    static const int64_t epochs_ms[] = {100, 1000, 10000, 60000}, heartbeats[] = {1, 5, 12, 30};
    Random *random = &storm->random;
    double share = random_chance(random, 0.15) ? 1 : 0.35;
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++)
        storm->kinds |= (uint32_t)random_chance(random, kind == 0 ? fmax(share, 0.7) : share) << kind;
    WorldPlan plan = {
        .epoch_ms = epochs_ms[random_below(random, COUNT_OF(epochs_ms))],
        .epochs = 2 * (int64_t)STORMY_EPOCHS,
        .heartbeat_epochs = heartbeats[random_below(random, COUNT_OF(heartbeats))],
        .history_epochs = storm->kinds & SHORT_HISTORY ? 40 : 4096,
        .bad_readings = storm->kinds & BAD_READINGS,
    };
    if (random_chance(random, 0.1))
        plan.heartbeat_epochs = HEARTBEAT_OFF;
    Faults faults = {.seed = random_next(random)};
    if (storm->kinds & BAD_NETWORK)
        faults = (Faults){0.4 * random_unit(random), 0.2 * random_unit(random), 0.3 * random_unit(random),
                          faults.seed};
    return trial_new(label, world_random(random, &plan), &faults);
}

START_TEST(keeps_its_promises)
{
    char label[32];
    snprintf(label, sizeof label, "SEED=%d", _i);
    Storm storm = {.random = {(uint64_t)_i}, .unsettled = EPOCH_NEVER};
    Trial *trial = storm.trial = prepare(&storm, label);
    const Fleet *fleet = trial->world.fleet;
    for (uint32_t node = 0; storm.kinds & SKEWED_CLOCKS && node < fleet->node_count; node++)
        storm.skews_ms[node] =
            (int64_t)((random_unit(&storm.random) - 0.5) * (double)fleet->max_clock_skew_ms);
    /* A clock that is behind would start in an epoch from before the readings. */
    trial_run_to(trial, storm.kinds & SKEWED_CLOCKS ? 2 : -1);
    for (uint32_t node = 0; node < fleet->node_count; node++)
        trial_start_node(trial, node, storm.skews_ms[node]);

    /* A later coordinator cannot know that a node had yet to start. */
    if (storm.kinds & SKEWED_CLOCKS && storm.kinds & COORDINATOR_CRASHES)
        trial_excuse(trial, trial->world.first, trial->world.first + 4);

    Network *network = testbed_network(trial->testbed);
    while (trial_now(trial) < trial->world.first + STORMY_EPOCHS) {
        testbed_run(trial->testbed,
                    network_now(network) + 1 + random_below(&storm.random, 2 * (uint32_t)fleet->epoch_ms));
        disturb(&storm);
    }
    heal(&storm);
    Epoch healed = trial_now(trial);
    trial_run_to(trial, trial->world.epochs - 1);
    if (healed + vouch_lag(trial) <= trial_now(trial))
        demand_confirmed(trial, healed);
    ck_assert_msg(testbed_finish(trial->testbed), "%s: the last vouches do not confirm everything", label);
    trial_check(trial);
    trial_free(trial);
}
END_TEST

static int number_from_environment(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

void add_tests(TCase *tests)
{
    int first = number_from_environment("SEED", 0);
    tcase_add_loop_test(tests, keeps_its_promises, first,
                        first + number_from_environment("SEEDS", getenv("SEED") ? 1 : DEFAULT_SEEDS));
}
