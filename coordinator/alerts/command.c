#include "coordinator/alerts/command.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/memory.h"

struct CommandRun {
    uv_process_t process;
    uv_pipe_t errors;
    uv_timer_t timer;
    int open_handles;
    bool running;
    CommandDone done;
    void *context;
    char outcome[200];   /* empty unless it failed */
    char complaint[300]; /* the start of its standard error */
    char scratch[4096];
};

static void on_closed(uv_handle_t *handle)
{
    CommandRun *run = handle->data;
    if (--run->open_handles == 0)
        free(run);
}

static void close_handles(CommandRun *run)
{
    uv_close((uv_handle_t *)&run->process, on_closed);
    uv_close((uv_handle_t *)&run->errors, on_closed);
    uv_close((uv_handle_t *)&run->timer, on_closed);
}

static void finish(uv_timer_t *timer)
{
    CommandRun *run = timer->data;
    run->complaint[strcspn(run->complaint, "\n")] = '\0';
    char *failure = memory_format("%s%s%s", run->outcome, *run->complaint ? ": " : "", run->complaint);
    close_handles(run);
    run->done(run->context, *run->outcome ? failure : NULL);
    free(failure);
}

static void on_ended(uv_process_t *process, int64_t status, int signal_number)
{
    CommandRun *run = process->data;
    run->running = false;
    if (!*run->outcome && signal_number != 0)
        snprintf(run->outcome, sizeof run->outcome, "it was ended by signal %d", signal_number);
    else if (!*run->outcome && status != 0)
        snprintf(run->outcome, sizeof run->outcome, "it exited with status %d", (int)status);
    /* Its last words may still be in the pipe. */
    uv_timer_start(&run->timer, finish, *run->outcome ? 10 : 0, 0);
}

static void on_overdue(uv_timer_t *timer)
{
    CommandRun *run = timer->data;
    snprintf(run->outcome, sizeof run->outcome, "it did not end within its time limit");
    kill(-run->process.pid, SIGKILL);
}

static void lend_scratch(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    CommandRun *run = handle->data;
    *buffer = uv_buf_init(run->scratch, sizeof run->scratch);
}

static void on_errors(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    CommandRun *run = stream->data;
    size_t used = strlen(run->complaint);
    if (size > 0)
        snprintf(run->complaint + used, sizeof run->complaint - used, "%.*s", (int)size, buffer->base);
}

/* A file in memory: no pipe can fill up, and the command need not read it. Negative on failure. */
static int input_file(const json_t *alert)
{
    int file = memfd_create("alert", MFD_CLOEXEC);
    if (file < 0)
        return -errno;
    char *text = json_dumps(alert, JSON_COMPACT | JSON_REAL_PRECISION(15));
    int status = dprintf(file, "%s\n", text) < 0 || lseek(file, 0, SEEK_SET) != 0 ? -errno : file;
    free(text);
    if (status < 0)
        close(file);
    return status;
}

static const char *const variables[][2] = {
    {"ODDOUT_ALERT_ID", "id"},
    {"ODDOUT_EVENT", "event"},
    {"ODDOUT_TEXT", "text"},
};

/* Ours first. Only those need freeing. */
static char **environment_with(const json_t *alert)
{
    size_t inherited = 0;
    while (environ[inherited])
        inherited++;
    char **environment = memory_new(COUNT_OF(variables) + inherited + 1, sizeof *environment);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = json_string_value(json_object_get(alert, variables[i][1]));
        environment[i] = memory_format("%s=%s", variables[i][0], value ? value : "");
    }
    memcpy(environment + COUNT_OF(variables), environ, inherited * sizeof *environment);
    return environment;
}

static int spawn(CommandRun *run, uv_loop_t *loop, const AlertSettings *settings, const json_t *alert)
{
    int input = input_file(alert);
    uv_stdio_container_t streams[] = {
        {UV_INHERIT_FD, {.fd = input < 0 ? -1 : input}},
        {UV_IGNORE},
        {UV_CREATE_PIPE | UV_WRITABLE_PIPE, {.stream = (uv_stream_t *)&run->errors}},
    };
    uv_process_options_t options = {
        .exit_cb = on_ended,
        .file = settings->command[0],
        .args = settings->command,
        .env = environment_with(alert),
        .cwd = settings->folder,
        .flags = UV_PROCESS_DETACHED, /* a process group of its own, to be killed as a whole */
        .stdio_count = COUNT_OF(streams),
        .stdio = streams,
    };
    /* Called even without an input, which makes it fail, because only it can set up the handle. */
    int status = uv_spawn(loop, &run->process, &options);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        free(options.env[i]);
    free(options.env);
    if (input >= 0)
        close(input);
    return status;
}

CommandRun *command_run(uv_loop_t *loop, const AlertSettings *settings, const json_t *alert, CommandDone done,
                        void *context)
{
    CommandRun *run = memory_new(1, sizeof *run);
    *run = (CommandRun){.open_handles = 3, .done = done, .context = context};
    uv_pipe_init(loop, &run->errors, 0);
    uv_timer_init(loop, &run->timer);
    int status = spawn(run, loop, settings, alert);
    run->process.data = run->errors.data = run->timer.data = run;
    run->running = status == 0;
    uv_update_time(loop);
    if (run->running) {
        uv_read_start((uv_stream_t *)&run->errors, lend_scratch, on_errors);
        uv_timer_start(&run->timer, on_overdue, (uint64_t)settings->timeout_ms, 0);
    } else {
        snprintf(run->outcome, sizeof run->outcome, "%.120s cannot be run: %s", settings->command[0],
                 uv_strerror(status));
        uv_timer_start(&run->timer, finish, 0, 0);
    }
    return run;
}

void command_cancel(CommandRun *run)
{
    if (run->running && kill(-run->process.pid, SIGKILL) == 0)
        waitpid(run->process.pid, NULL, 0);
    close_handles(run);
}
