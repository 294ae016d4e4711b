/* A file that is read whole before each epoch: hwmon, IIO, w1_slave, or one that a program keeps writing. */
#include "daemon/sources/poller.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/clock.h"

typedef struct {
    char *pattern;
    char *path; /* what it matched, kept for as long as that can be read */
    char *text;
    size_t size, match_count;
    int failure; /* errno */
    Arrival arrival;
} FileJob;

typedef struct {
    Poller poller;
    FileJob *job;
} FileState;

static void resolve(FileJob *job)
{
    glob_t found = {0};
    bool plain = !strpbrk(job->pattern, "*?[") || access(job->pattern, F_OK) == 0;
    job->match_count = plain ? 1 : glob(job->pattern, GLOB_NOSORT, NULL, &found) == 0 ? found.gl_pathc : 0;
    if (job->match_count == 1)
        job->path = memory_copy_text(plain ? job->pattern : found.gl_pathv[0]);
    if (!plain)
        globfree(&found);
}

/* FUSE serves both drivers, such as OWFS, and disks. Only a disk has a size. */
static bool is_driver(const struct statfs *system)
{
    return system->f_type == SYSFS_MAGIC || system->f_type == PROC_SUPER_MAGIC ||
           system->f_type == DEBUGFS_MAGIC || (system->f_type == FUSE_SUPER_MAGIC && system->f_blocks == 0);
}

/* A driver's file is measured when it is read. A stored one is as old as its last write, so that a dead
 * writer does not pass for a steady sensor. 0 for a driver's. */
static int64_t written_ms(int file)
{
    struct stat status;
    struct statfs system;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || fstatfs(file, &system) != 0 ||
        is_driver(&system))
        return 0;
    return (int64_t)status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000;
}

static bool read_whole(FileJob *job)
{
    int file = open(job->path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    ssize_t size = file < 0 ? -1 : 1;
    for (job->size = 0; size > 0 && job->size <= MAX_MESSAGE; job->size += size > 0 ? (size_t)size : 0)
        size = read(file, job->text + job->size, MAX_MESSAGE + 1 - job->size);
    job->failure = size < 0 ? errno : 0;
    if (file >= 0) {
        job->arrival = (Arrival){clock_utc_ms(), .written_ms = written_ms(file)};
        close(file);
    }
    return size >= 0;
}

static void run_job(void *context)
{
    FileJob *job = context;
    if (!job->path)
        resolve(job);
    if (job->path && !read_whole(job)) {
        free(job->path);
        job->path = NULL;
    }
}

static void free_job(void *context)
{
    FileJob *job = context;
    free(job->pattern);
    free(job->path);
    free(job->text);
    free(job);
}

static void take_result(Stream *stream)
{
    const FileJob *job = ((FileState *)stream->state)->job;
    if (job->match_count != 1)
        stream_reject(stream, NULL, job->match_count ? "several files match" : "no file matches", "", 0);
    else if (job->failure)
        stream_reject(stream, NULL, strerror(job->failure), "", 0);
    else
        stream_take_text(stream, job->text, job->size, &job->arrival);
}

static bool file_open(Stream *stream, Error *error)
{
    FileState *state = stream->state = memory_new(1, sizeof *state);
    state->job = memory_new(1, sizeof *state->job);
    state->job->pattern = memory_copy_text(stream->source->location);
    state->job->text = memory_resize(NULL, MAX_MESSAGE + 1, 1);
    state->poller = (Poller){worker_new(run_job, free_job, state->job, error), take_result};
    return state->poller.worker != NULL;
}

static void file_close(Stream *stream)
{
    FileState *state = stream->state;
    poller_close(&state->poller);
    free(state);
}

const SourceType file_source = {file_open, poller_prepare, poller_sample, file_close};
