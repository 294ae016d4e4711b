/* A command that is started before each epoch unless it still runs. So it may print once and exit, or go on
 * printing for good. */
#include "daemon/sources/stream.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/clock.h"
#include "daemon/sources/inlet.h"
#include "daemon/sources/lines.h"

enum {
    REAP_MS = 500,   /* for a killed process to go, after the stream has closed */
    GRACE_MS = 1000, /* a command that runs for longer is taken at its word */
    HELD_BYTES = 16384,
};

typedef struct {
    Stream *stream; /* NULL once it has closed */
    uv_process_t process;
    uv_timer_t reaper;
    int open_handles;
    Inlet *output, *errors;
    int64_t heard_ms, heard_elapsed_ms, started_elapsed_ms;
    char complaint[160]; /* the start of what it last wrote to standard error */
    /* What a command prints before it fails is no reading, so at first its output is held back. */
    bool holding;
    size_t held_size;
    char held[HELD_BYTES];
    Lines lines;
} Run;

static void take_line(void *context, const char *line, size_t size)
{
    Run *run = context;
    stream_take_text(run->stream, line, size, &(Arrival){run->heard_ms});
}

static void release_held(Run *run)
{
    if (run->holding)
        lines_feed(&run->lines, run->held, run->held_size, take_line, run);
    run->holding = false;
}

static void take_output(void *context, const char *bytes, size_t size)
{
    Run *run = context;
    if (size == 0)
        return;
    run->heard_ms = clock_utc_ms();
    run->heard_elapsed_ms = clock_elapsed_ms();
    if (run->holding && run->held_size + size <= sizeof run->held) {
        memcpy(run->held + run->held_size, bytes, size);
        run->held_size += size;
        return;
    }
    release_held(run);
    lines_feed(&run->lines, bytes, size, take_line, run);
}

static void take_errors(void *context, const char *bytes, size_t size)
{
    Run *run = context;
    if (size > 1)
        snprintf(run->complaint, sizeof run->complaint, "%.*s", (int)size - (bytes[size - 1] == '\n'), bytes);
}

static void on_closed(uv_handle_t *handle)
{
    Run *run = handle->data;
    if (--run->open_handles == 0)
        free(run);
}

static void leave_stream(Run *run)
{
    if (!run->stream)
        return;
    inlet_close(run->output);
    inlet_close(run->errors);
    run->stream->state = NULL;
    run->stream = NULL;
}

static void run_close(Run *run)
{
    leave_stream(run);
    uv_close((uv_handle_t *)&run->process, on_closed);
    uv_close((uv_handle_t *)&run->reaper, on_closed);
}

/* With everything that it started. */
static void run_kill(const Run *run)
{
    kill(-run->process.pid, SIGKILL);
}

static void conclude(Run *run, int64_t status, int signal)
{
    inlet_drain(run->output);
    inlet_drain(run->errors);
    char problem[64] = "it printed nothing";
    if (status != 0 || signal != 0) {
        snprintf(problem, sizeof problem, "it ended with %s %d", signal ? "signal" : "status",
                 signal ? signal : (int)status);
    } else if (run->heard_ms) {
        release_held(run);
        lines_finish(&run->lines, take_line, run);
        return;
    }
    stream_reject(run->stream, NULL, problem, run->complaint, strlen(run->complaint));
}

static void on_exited(uv_process_t *process, int64_t status, int signal)
{
    Run *run = process->data;
    run_kill(run);
    if (run->stream)
        conclude(run, status, signal);
    run_close(run);
}

static int spawn(Run *run, int output, int errors)
{
    const SourceSettings *source = run->stream->source;
    uv_stdio_container_t descriptors[] = {
        {UV_IGNORE}, {UV_INHERIT_FD, .data.fd = output}, {UV_INHERIT_FD, .data.fd = errors}};
    uv_process_options_t options = {
        .exit_cb = on_exited,
        .file = source->arguments[0],
        .args = source->arguments,
        .cwd = source->folder,
        .flags = UV_PROCESS_DETACHED, /* a process group of its own */
        .stdio_count = COUNT_OF(descriptors),
        .stdio = descriptors,
    };
    return uv_spawn(run->stream->loop, &run->process, &options);
}

/* The end to write to; -1 on failure, which makes the spawn fail too. */
static int open_pipe(Run *run, Inlet **inlet, InletHandler *handle)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    *inlet = inlet_open(run->stream->loop, ends[0], handle, run);
    return ends[1];
}

static void run_start(Stream *stream)
{
    /* Only the head is cleared, so that the buffers' pages stay untouched. */
    Run *run = stream->state = memory_resize(NULL, 1, sizeof *run);
    memset(run, 0, offsetof(Run, held));
    lines_reset(&run->lines);
    run->stream = stream;
    run->holding = true;
    run->heard_elapsed_ms = run->started_elapsed_ms = clock_elapsed_ms();
    run->open_handles = 2;
    uv_timer_init(stream->loop, &run->reaper);

    int output = open_pipe(run, &run->output, take_output),
        errors = open_pipe(run, &run->errors, take_errors);
    int failure = spawn(run, output, errors);
    close(output);
    close(errors);
    run->process.data = run->reaper.data = run;
    if (failure) {
        const char *program = stream->source->arguments[0];
        stream_reject(stream, NULL, uv_strerror(failure), program, strlen(program));
        run_close(run);
    }
}

static void command_prepare(Stream *stream)
{
    Run *run = stream->state;
    if (!run) {
        run_start(stream);
    } else if (clock_elapsed_ms() - run->heard_elapsed_ms > stream_patience_ms(stream)) {
        stream_warn(stream, "it has been silent for longer than the maximum age, and is started again");
        run_kill(run);
    }
}

static void command_sample(Stream *stream, Epoch epoch)
{
    (void)epoch;
    Run *run = stream->state;
    if (run && run->held_size > 0 && clock_elapsed_ms() - run->started_elapsed_ms > GRACE_MS)
        release_held(run);
}

static void give_up(uv_timer_t *reaper)
{
    run_close(reaper->data);
}

static void command_close(Stream *stream)
{
    Run *run = stream->state;
    if (!run)
        return;
    run_kill(run);
    leave_stream(run);
    uv_timer_start(&run->reaper, give_up, REAP_MS, 0);
}

const SourceType command_source = {NULL, command_prepare, command_sample, command_close};
