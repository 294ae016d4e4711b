#include "tests/simulation/trial.h"

#include <check.h>
#include <inttypes.h>

#include "common/base/memory.h"

static void sample(void *context, uint32_t node, Epoch epoch, Reading *readings)
{
    Trial *trial = context;
    int64_t row = epoch - trial->world.first;
    bool honest = trial->booted[node] != EPOCH_NEVER;
    world_sample(&trial->world, node, honest ? epoch : 0, readings);
    if (honest && row >= 0)
        trial->boots[row * TRIAL_PARTIES + node] = trial->booted[node];
}

static void changed(void *context, const Change *change)
{
    const Trial *trial = context;
    const Timeline *stored = &testbed_timelines(trial->testbed)[change->subject];
    for (uint32_t run = timeline_find(stored, change->first);
         run < stored->count && stored->runs[run].first <= change->last; run++) {
        const Verdict *was = &stored->runs[run].verdict;
        if (was->certainty == CERTAINTY_CONFIRMED || !verdict_equal(was, &change->was))
            ck_abort_msg("%s: subject %u from row %" PRId64 ": %s", trial->label, change->subject,
                         change->first - trial->world.first,
                         was->certainty ? "a confirmed verdict was revised"
                                        : "the change does not fit the store");
    }
}

static bool path_open(void *context, uint32_t from, uint32_t to)
{
    Trial *trial = context;
    trial->sent[trial_slot(from)][trial_slot(to)]++;
    return !trial->cut[trial_slot(from)][trial_slot(to)];
}

static void notify(void *context, uint32_t listener, const PartyEvent *event)
{
    Trial *trial = context;
    trial->silences += listener == PARTY_COORDINATOR && event->kind == PARTY_SILENT;
    trial->absences += listener != PARTY_COORDINATOR && event->kind == PARTY_SILENT;
}

Trial *trial_new(const char *label, World world, const Faults *faults)
{
    Trial *trial = memory_new(1, sizeof *trial);
    trial->label = label;
    trial->world = world;
    trial->timing = timing_of(world.fleet);
    trial->excused = memory_new((size_t)world.epochs, sizeof(bool));
    trial->boots = memory_new((size_t)world.epochs * TRIAL_PARTIES, sizeof(Epoch));
    for (int64_t i = 0; i < world.epochs * TRIAL_PARTIES; i++)
        trial->boots[i] = EPOCH_NEVER;
    trial->testbed = testbed_new(
        world.fleet, faults, world.first * world.fleet->epoch_ms - world.fleet->epoch_ms / 2,
        world.first + world.epochs - 1, &(TestbedHooks){trial, sample, changed, path_open, notify});
    testbed_start(trial->testbed, PARTY_COORDINATOR, 0);
    return trial;
}

void trial_free(Trial *trial)
{
    testbed_free(trial->testbed);
    world_free(&trial->world);
    free(trial->excused);
    free(trial->boots);
    free(trial);
}

void trial_start_node(Trial *trial, uint32_t node, int64_t skew_ms)
{
    testbed_start(trial->testbed, node, skew_ms);
    bool wrong = llabs(skew_ms) > trial->world.fleet->max_clock_skew_ms;
    trial->booted[node] = wrong ? EPOCH_NEVER : node_next_epoch(testbed_node(trial->testbed, node));
}

void trial_start_all(Trial *trial)
{
    for (uint32_t node = 0; node < trial->world.fleet->node_count; node++)
        trial_start_node(trial, node, 0);
}

void trial_run_to(Trial *trial, int64_t row)
{
    testbed_run(trial->testbed,
                (trial->world.first + row) * trial->timing.epoch_ms + trial->timing.epoch_ms / 2);
}

Epoch trial_now(const Trial *trial)
{
    return network_now(testbed_network(trial->testbed)) / trial->timing.epoch_ms;
}

bool trial_stop_cleanly(Trial *trial, uint32_t node)
{
    Network *network = testbed_network(trial->testbed);
    int64_t limit_ms = network_now(network) + trial->timing.patience_ms / 2;
    testbed_leave(trial->testbed, node);
    while (!node_has_left(testbed_node(trial->testbed, node)) && network_step(network, limit_ms)) {
    }
    bool left = node_has_left(testbed_node(trial->testbed, node));
    testbed_kill(trial->testbed, node);
    return left;
}

void trial_excuse(Trial *trial, Epoch first, Epoch last)
{
    for (int64_t row = later(0, first - trial->world.first);
         row <= earlier(last - trial->world.first, trial->world.epochs - 1); row++)
        trial->excused[row] = true;
}

const Verdict *trial_verdict(const Trial *trial, uint32_t subject, int64_t row)
{
    return timeline_at(&testbed_timelines(trial->testbed)[subject], trial->world.first + row);
}
