#include "daemon/sources/worker.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "common/base/memory.h"

#define INTERRUPT SIGURG /* ignored by default, and never sent to us by the kernel */

enum {
    STACK_BYTES = 512 << 10, /* TLS needs this much; only what is touched is resident */
    MILLISECOND_NS = 1000000,
};

struct Worker {
    void (*run)(void *job);
    void (*free_job)(void *job);
    void *job;
    pthread_t thread;
    sem_t started;
    bool busy;
    atomic_bool done, dismissed;
    atomic_int owners; /* the thread and the loop */
};

static void release(Worker *worker)
{
    if (atomic_fetch_sub(&worker->owners, 1) > 1)
        return;
    worker->free_job(worker->job);
    sem_destroy(&worker->started);
    free(worker);
}

static void *work(void *context)
{
    Worker *worker = context;
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, INTERRUPT);
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
    for (;;) {
        if (sem_wait(&worker->started) != 0)
            continue;
        if (worker->dismissed)
            break;
        worker->run(worker->job);
        worker->done = true;
    }
    release(worker);
    return NULL;
}

static void do_nothing(int signal)
{
    (void)signal;
}

Worker *worker_new(void (*run)(void *job), void (*free_job)(void *job), void *job, Error *error)
{
    Worker *worker = memory_new(1, sizeof *worker);
    *worker = (Worker){run, free_job, job, .owners = 2};
    sem_init(&worker->started, 0, 0);
    sigaction(INTERRUPT, &(struct sigaction){.sa_handler = do_nothing}, NULL);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = pthread_create(&worker->thread, &attributes, work, worker);
    pthread_attr_destroy(&attributes);
    if (!failure)
        return worker;
    error_set(error, ERROR_SYSTEM, "cannot start a thread for a source: %s", strerror(failure));
    worker->owners = 1;
    release(worker);
    return NULL;
}

void worker_start(Worker *worker)
{
    worker->busy = true;
    sem_post(&worker->started);
}

bool worker_busy(const Worker *worker)
{
    return worker->busy;
}

bool worker_finished(Worker *worker)
{
    bool finished = atomic_exchange(&worker->done, false);
    worker->busy &= !finished;
    return finished;
}

void worker_interrupt(Worker *worker)
{
    pthread_kill(worker->thread, INTERRUPT);
}

void worker_free(Worker *worker, int wait_ms)
{
    if (!worker)
        return;
    worker->dismissed = true;
    sem_post(&worker->started);
    /* The first signal may come just before the call that blocks. */
    for (int tries = 0; tries < wait_ms && worker->busy && !worker->done && worker->owners > 1; tries++) {
        worker_interrupt(worker);
        nanosleep(&(struct timespec){.tv_nsec = MILLISECOND_NS}, NULL);
    }
    pthread_detach(worker->thread);
    release(worker);
}
