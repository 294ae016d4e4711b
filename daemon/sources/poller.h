/* A file that a worker reads before each epoch, and whose result the loop takes without being woken. */
#pragma once

#include "daemon/sources/stream.h"
#include "daemon/sources/worker.h"

/* The first member of the stream's state. */
typedef struct {
    Worker *worker;
    void (*take)(Stream *stream); /* the job's result */
    int64_t started_ms;           /* elapsed time */
} Poller;

/* For a SourceType. */
void poller_prepare(Stream *stream);
void poller_sample(Stream *stream, Epoch epoch);

void poller_close(Poller *poller);
