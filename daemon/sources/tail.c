#include "daemon/sources/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/epoch.h"
#include "common/base/memory.h"

Tail *tail_new(const char *path)
{
    Tail *tail = memory_new(1, sizeof *tail);
    tail->rest.text = memory_resize(NULL, TAIL_BYTES, 1);
    tail->head.text = memory_resize(NULL, TAIL_HEAD, 1);
    tail->fresh.text = memory_resize(NULL, TAIL_BYTES, 1);
    tail->path = memory_copy_text(path);
    tail->file = -1;
    tail->first_read = true;
    return tail;
}

void tail_free(void *context)
{
    Tail *tail = context;
    if (tail->file >= 0)
        close(tail->file);
    free(tail->rest.text);
    free(tail->head.text);
    free(tail->fresh.text);
    free(tail->path);
    free(tail);
}

static size_t read_at(Tail *tail, char *text, int64_t size, off_t offset)
{
    ssize_t got = pread(tail->file, text, (size_t)size, offset);
    if (got < 0)
        tail->failure = errno;
    return got < 0 ? 0 : (size_t)got;
}

static void read_whole_lines(Tail *tail, TailChunk *chunk, int64_t size, off_t offset)
{
    const char *last = memrchr(chunk->text, '\n', read_at(tail, chunk->text, size, offset));
    chunk->size = last ? (size_t)(last - chunk->text) + 1 : 0;
}

static void read_mark(Tail *tail, char mark[2 * TAIL_MARK])
{
    int64_t size = earlier(tail->offset, TAIL_MARK);
    memset(mark, 0, sizeof tail->mark);
    read_at(tail, mark, size, 0);
    read_at(tail, mark + TAIL_MARK, size, tail->offset - size);
}

static bool was_rewritten(Tail *tail)
{
    char mark[sizeof tail->mark];
    read_mark(tail, mark);
    return memcmp(mark, tail->mark, sizeof mark) != 0;
}

static void skip_to(Tail *tail, off_t offset)
{
    tail->offset = offset;
    tail->mid_line = true;
}

static void read_on(Tail *tail, TailChunk *chunk, const struct stat *status)
{
    if (status->st_size - tail->offset > TAIL_BYTES)
        skip_to(tail, status->st_size - TAIL_BYTES);
    read_whole_lines(tail, chunk, later(0, status->st_size - tail->offset), tail->offset);
    tail->offset += (off_t)chunk->size;
    if (tail->mid_line && chunk->size > 0) {
        const char *start = (char *)memchr(chunk->text, '\n', chunk->size) + 1;
        chunk->size -= (size_t)(start - chunk->text);
        memmove(chunk->text, start, chunk->size);
        tail->mid_line = false;
    }
    tail->written_ms = (int64_t)status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1000000;
    read_mark(tail, tail->mark);
}

static void restart(Tail *tail, const struct stat *status)
{
    tail->restarted = true;
    tail->offset = 0;
    tail->mid_line = false;
    if (tail->first_read || status->st_size > TAIL_BYTES)
        read_whole_lines(tail, &tail->head, earlier(status->st_size, TAIL_HEAD), 0);
    /* Without a whole line yet, the header is still to come. */
    if (tail->first_read && tail->head.size > 0)
        skip_to(tail, status->st_size - 1);
    read_on(tail, &tail->fresh, status);
}

static void open_afresh(Tail *tail)
{
    int file = open(tail->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0) {
        tail->failure = errno;
    } else if (!S_ISREG(status.st_mode)) {
        tail->failure = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
    } else {
        int old = tail->file;
        tail->file = file;
        file = old;
        restart(tail, &status);
    }
    if (file >= 0)
        close(file);
}

void tail_read(void *context)
{
    Tail *tail = context;
    tail->rest.size = tail->head.size = tail->fresh.size = 0;
    tail->restarted = false;
    tail->failure = 0;
    struct stat held, named;
    bool same = tail->file >= 0 && fstat(tail->file, &held) == 0 && !was_rewritten(tail);
    if (same)
        read_on(tail, &tail->rest, &held);
    if (!same || stat(tail->path, &named) != 0 || named.st_ino != held.st_ino || named.st_dev != held.st_dev)
        open_afresh(tail);
    tail->first_read = false;
}
