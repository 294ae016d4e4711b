#include "cli/run/live.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/run/child.h"
#include "cli/run/relay.h"
#include "common/base/memory.h"
#include "common/fleet/timing.h"
#include "common/io/clock.h"
#include "common/io/journal.h"

enum {
    MAX_LIVE_NODES = 400, /* each takes two of the usual 1,024 descriptors */
    WATCH_MS = 20,
    HEAD_START_MS = 250,
    HEAD_START_PER_NODE_MS = 10,
    STRAGGLER_MS = 30000, /* a node that has not left by then is taken for dead */
};

/* Parties are numbered as in the stage. */
typedef struct {
    Stage stage;
    uint32_t node_count;
    Fleet *staged;
    uv_loop_t loop;
    uv_timer_t watch;
    uv_signal_t interrupts[2];
    Relay *relay; /* only if faults are asked for */
    Child *children;
    Journal *journals;
    int64_t give_up_ms;
    bool stopping;
    Error *error; /* of kind ERROR_NONE while all is well */
} Live;

static Epoch last_epoch(const Live *live)
{
    return live->stage.first_epoch + live->stage.job->epoch_count - 1;
}

static bool start_party(Live *live, uint32_t party, int output)
{
    const Stage *stage = &live->stage;
    bool is_node = party < live->node_count;
    char first[24], last[24], *journal = stage_path(stage, party, "journal");
    snprintf(first, sizeof first, "%" PRId64, stage->first_epoch);
    snprintf(last, sizeof last, "%" PRId64, last_epoch(live));
    ScalarText listen = origin_text(&stage->listens[party]);
    ScalarText relay = live->relay ? origin_text(relay_group_address(live->relay)) : (ScalarText){""};
    const char *node[] = {"oddout-node",
                          stage->fleet_path,
                          stage->names[party],
                          "--listen",
                          listen.text,
                          "--journal",
                          journal,
                          "--first-epoch",
                          first,
                          "--last-epoch",
                          last,
                          live->relay ? "--group-relay" : NULL,
                          relay.text,
                          NULL};
    const char *coordinator[] = {"oddout-coordinator",
                                 stage->fleet_path,
                                 "--listen",
                                 listen.text,
                                 "--journal",
                                 journal,
                                 "--last-epoch",
                                 last,
                                 NULL};
    bool started = journal_open(&live->journals[party], journal, live->error) &&
                   child_start(&live->children[party], is_node ? node : coordinator, output, live->error);
    free(journal);
    return started;
}

static bool start_daemons(Live *live)
{
    Stage *stage = &live->stage;
    int64_t start_ms = clock_utc_ms() + HEAD_START_MS + HEAD_START_PER_NODE_MS * (int64_t)live->node_count;
    stage->first_epoch = start_ms / stage->epoch_ms + 1;
    live->staged = stage_write_fleet(stage, live->error);
    if (!live->staged)
        return false;
    live->give_up_ms = last_epoch(live) * stage->epoch_ms + timing_of(live->staged).lost_ms + STRAGGLER_MS;
    int output = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool started = true;
    for (uint32_t party = live->node_count + 1; started && party-- > 0;)
        started = start_party(live, party, output);
    close(output);
    return started;
}

static void report_progress(const Live *live)
{
    const RunJob *job = live->stage.job;
    int64_t row = clock_utc_ms() / live->stage.epoch_ms - live->stage.first_epoch;
    if (job->progress && row >= 0 && row < job->epoch_count)
        job->progress(job->context, row);
}

/* A node that is killed is part of the replay. One that could not start is not. */
static uint32_t count_busy_nodes(Live *live)
{
    uint32_t busy = 0;
    for (uint32_t i = 0; i < live->node_count; i++) {
        Child *node = &live->children[i];
        const JournalHead *head = live->journals[i].head;
        if (child_reap(node) && child_failed(node) && traffic_datagrams(&head->traffic) == 0)
            error_set(live->error, ERROR_SYSTEM, "the node %s could not start", live->stage.names[i]);
        busy += node->pid && (live->stopping || !head->finished);
    }
    return busy;
}

/* Nodes are stopped while the loop still runs, because their last datagrams may need the relay. */
static void on_watch(uv_timer_t *timer)
{
    Live *live = timer->data;
    report_progress(live);
    bool done = count_busy_nodes(live) == 0, overdue = clock_utc_ms() > live->give_up_ms;
    if (child_reap(&live->children[live->node_count]))
        error_set(live->error, ERROR_SYSTEM, "the coordinator ended before the replay did");
    if (live->error->kind != ERROR_NONE || (live->stopping && done)) {
        uv_stop(&live->loop);
    } else if (done || overdue) {
        for (uint32_t i = 0; i < live->node_count; i++)
            child_signal(&live->children[i], overdue ? SIGKILL : SIGTERM);
        live->stopping = true;
    }
}

static void on_interrupt(uv_signal_t *handle, int number)
{
    (void)number;
    error_set(((Live *)handle->data)->error, ERROR_SYSTEM, "the replay was interrupted");
}

static void play(Live *live)
{
    const Faults *faults = &live->stage.job->faults;
    uv_timer_init(&live->loop, &live->watch);
    live->watch.data = live;
    for (int i = 0; i < 2; i++) {
        uv_signal_init(&live->loop, &live->interrupts[i]);
        live->interrupts[i].data = live;
        uv_signal_start(&live->interrupts[i], on_interrupt, i ? SIGTERM : SIGINT);
    }
    if (faults->loss > 0 || faults->duplicate > 0 || faults->late > 0)
        live->relay = relay_new(&live->loop, &live->stage);
    if ((!live->relay || relay_open(live->relay, live->error)) && start_daemons(live)) {
        uv_timer_start(&live->watch, on_watch, WATCH_MS, WATCH_MS);
        uv_run(&live->loop, UV_RUN_DEFAULT);
    }
    for (uint32_t i = 0; live->error->kind != ERROR_NONE && i <= live->node_count; i++)
        child_signal(&live->children[i], SIGKILL);
    children_stop(live->children, live->node_count + 1);

    relay_close(live->relay);
    uv_close((uv_handle_t *)&live->watch, NULL);
    for (int i = 0; i < 2; i++)
        uv_close((uv_handle_t *)&live->interrupts[i], NULL);
    uv_run(&live->loop, UV_RUN_DEFAULT);
    uv_loop_close(&live->loop);
    relay_free(live->relay);
}

static uint32_t job_member(const Live *live, uint32_t monitor, uint32_t staged_member)
{
    unsigned long sensor = strtoul(fleet_member_sensor(live->staged, monitor, staged_member)->name, NULL, 10);
    uint32_t member = 0;
    while (live->stage.job->fleet->monitors[monitor].members[member].sensor != sensor)
        member++;
    return member;
}

/* The loader may have put the members in another order. */
static uint32_t job_subject(const Live *live, uint32_t staged_subject)
{
    const Fleet *fleet = live->stage.job->fleet;
    FleetSubject staged = live->staged->subjects[staged_subject];
    uint32_t a = job_member(live, staged.monitor, staged.member);
    uint32_t b = staged.peer == FLEET_NONE ? FLEET_NONE : job_member(live, staged.monitor, staged.peer);
    uint32_t subject = fleet->monitors[staged.monitor].members[earlier(a, b)].first_subject;
    while (fleet->subjects[subject].peer != later(a, b))
        subject++;
    return subject;
}

static bool gather(Live *live, RunOutcome *outcome)
{
    const RunJob *job = live->stage.job;
    Journal *journal = &live->journals[live->node_count];
    if (!journal->head->finished)
        return error_set(live->error, ERROR_SYSTEM, "the coordinator could not write its verdicts to %s",
                         live->stage.folder);
    *outcome = (RunOutcome){.timeline_count = job->fleet->subject_count};
    outcome->timelines = memory_new(outcome->timeline_count, sizeof *outcome->timelines);
    for (uint32_t i = 0; i < outcome->timeline_count; i++)
        timeline_start(&outcome->timelines[i], job->first_epoch, &(Verdict){.reason = REASON_NO_RECORD});
    int64_t shift = job->first_epoch - live->stage.first_epoch;
    for (JournalChange change; journal_read(journal, &change);)
        timeline_set(&outcome->timelines[job_subject(live, change.subject)], change.first + shift,
                     change.last == EPOCH_NEVER ? EPOCH_NEVER : change.last + shift, &change.verdict);
    for (uint32_t party = 0; party <= live->node_count; party++)
        traffic_add(&outcome->traffic, &live->journals[party].head->traffic);
    return true;
}

bool run_live(const RunJob *job, RunOutcome *outcome, Error *error)
{
    Live live = {.node_count = job->fleet->node_count, .error = error};
    if (live.node_count > MAX_LIVE_NODES)
        return error_set(error, ERROR_INPUT, "--live starts a process for each node: at most %d, not %u",
                         MAX_LIVE_NODES, live.node_count);
    unsetenv("ODDOUT_KEY_FILE"); /* the daemons must take the stage's key */
    live.children = memory_new(live.node_count + 1, sizeof *live.children);
    live.journals = memory_new(live.node_count + 1, sizeof *live.journals);
    error->kind = ERROR_NONE;
    if (stage_prepare(&live.stage, job, error)) {
        int status = uv_loop_init(&live.loop);
        if (status == 0)
            play(&live);
        else
            error_set(error, ERROR_SYSTEM, "cannot make an event loop: %s", uv_strerror(status));
    }
    bool good = error->kind == ERROR_NONE && gather(&live, outcome);
    for (uint32_t party = 0; party <= live.node_count; party++)
        journal_close(&live.journals[party]);
    if (live.staged)
        fleet_free(live.staged);
    stage_free(&live.stage);
    free(live.journals);
    free(live.children);
    return good;
}
