/* A thread for one job that may block for any time. libuv's pool will not do: four hung reads would starve
 * every other, and it waits for them at exit. */
#pragma once

#include <stdbool.h>

#include "common/base/error.h"

typedef struct Worker Worker;

/* The worker owns the job, which must not point into the fleet: it can outlive it. On failure the job is
 * freed at once. */
Worker *worker_new(void (*run)(void *job), void (*free_job)(void *job), void *job, Error *error);

/* Runs the job once. It is the thread's until worker_finished says otherwise. */
void worker_start(Worker *worker);
bool worker_busy(const Worker *worker);
/* True once after each run. */
bool worker_finished(Worker *worker);

/* Makes a system call that the job is blocked in fail with EINTR, where the kernel allows that. */
void worker_interrupt(Worker *worker);

/* Gives the job about `wait_ms` to end. If it does not, its thread frees it whenever it does. */
void worker_free(Worker *worker, int wait_ms);
