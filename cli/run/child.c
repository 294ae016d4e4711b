#include "cli/run/child.h"

#include <errno.h>
#include <libgen.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/service.h"

enum {
    STOP_MS = LINGER_MS + 10000,
};

static char *sibling_path(const char *program)
{
    char own[PATH_MAX] = "";
    uv_exepath(own, &(size_t){sizeof own});
    return memory_format("%s/%s", dirname(own), program);
}

/* In a session of its own the child misses Ctrl-C, so the parent decides who stops first. */
static _Noreturn void become(const char *path, const char *const *arguments, int output, pid_t parent)
{
    static const int defaults[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        signal(defaults[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent && dup2(output, STDOUT_FILENO) >= 0)
        execv(path, (char *const *)arguments);
    _exit(ERROR_SYSTEM);
}

bool child_start(Child *child, const char *const *arguments, int output, Error *error)
{
    char *path = sibling_path(arguments[0]);
    pid_t parent = getpid(), pid = access(path, X_OK) == 0 ? fork() : -1;
    if (pid == 0)
        become(path, arguments, output, parent);
    if (pid < 0)
        error_set(error, ERROR_SYSTEM, "cannot start %s: %s", path, strerror(errno));
    free(path);
    *child = (Child){pid > 0 ? pid : 0};
    return pid > 0;
}

void child_signal(const Child *child, int number)
{
    if (child->pid)
        kill(child->pid, number);
}

bool child_reap(Child *child)
{
    if (!child->pid || waitpid(child->pid, &child->status, WNOHANG) == 0)
        return false;
    child->pid = 0;
    return true;
}

bool child_failed(const Child *child)
{
    return WIFEXITED(child->status) && WEXITSTATUS(child->status) != 0;
}

void children_stop(Child *children, size_t count)
{
    for (Child *child = children; child < children + count; child++) {
        child_signal(child, SIGTERM);
        child_signal(child, SIGCONT);
    }
    int64_t limit_ms = clock_elapsed_ms() + STOP_MS;
    for (Child *child = children; child < children + count; child++) {
        while (child->pid && !child_reap(child)) {
            if (clock_elapsed_ms() > limit_ms)
                child_signal(child, SIGKILL);
            poll(NULL, 0, 5);
        }
    }
}
