#include "common/io/line_queue.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/base/memory.h"

struct LineQueue {
    int descriptor;
    pthread_t writer;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    char *waiting, *writing; /* swapped by the writer */
    size_t waiting_size;
    bool closing;
};

/* Whole lines, in pieces that a pipe keeps together: several daemons may share one log. */
static size_t next_piece(const char *lines, size_t size)
{
    if (size <= PIPE_BUF)
        return size;
    const char *end = memrchr(lines, '\n', PIPE_BUF);
    return end ? (size_t)(end + 1 - lines) : PIPE_BUF;
}

/* The only place where the writer can be cancelled. It holds no lock here. */
static void write_lines(int descriptor, const char *lines, size_t size)
{
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, lines + done, next_piece(lines + done, size - done));
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            break;
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
}

/* Gives 0 once the queue is closed and empty. */
static size_t take_lines(LineQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->waiting_size == 0 && !queue->closing)
        pthread_cond_wait(&queue->changed, &queue->lock);
    char *lines = queue->waiting;
    size_t size = queue->waiting_size;
    queue->waiting = queue->writing;
    queue->waiting_size = 0;
    queue->writing = lines;
    pthread_mutex_unlock(&queue->lock);
    return size;
}

static void *run_writer(void *context)
{
    LineQueue *queue = context;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    for (size_t size = take_lines(queue); size > 0; size = take_lines(queue))
        write_lines(queue->descriptor, queue->writing, size);
    return NULL;
}

LineQueue *line_queue_new(int descriptor)
{
    LineQueue *queue = memory_new(1, sizeof *queue);
    queue->descriptor = descriptor;
    queue->waiting = memory_resize(NULL, LINE_QUEUE_BYTES, 1);
    queue->writing = memory_resize(NULL, LINE_QUEUE_BYTES, 1);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);

    /* The writer inherits a mask that leaves signals to the loop, and turns SIGPIPE into EPIPE. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&queue->writer, NULL, run_writer, queue) != 0)
        abort();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return queue;
}

void line_queue_free(LineQueue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closing = true;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);

    struct timespec limit;
    clock_gettime(CLOCK_MONOTONIC, &limit);
    limit.tv_sec++;
    if (pthread_clockjoin_np(queue->writer, NULL, CLOCK_MONOTONIC, &limit) != 0) {
        pthread_cancel(queue->writer);
        pthread_join(queue->writer, NULL);
    }
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue->waiting);
    free(queue->writing);
    free(queue);
}

bool line_queue_push(LineQueue *queue, const char *line)
{
    size_t length = strlen(line);
    pthread_mutex_lock(&queue->lock);
    bool fits = length < LINE_QUEUE_BYTES - queue->waiting_size;
    if (fits) {
        *(char *)mempcpy(queue->waiting + queue->waiting_size, line, length) = '\n';
        queue->waiting_size += length + 1;
        pthread_cond_signal(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return fits;
}
