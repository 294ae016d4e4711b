/* A daemon as a child process. It is told to stop when its parent dies, even by SIGKILL. */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"

typedef struct {
    pid_t pid;  /* 0 unless it runs */
    int status; /* from waitpid, once it has ended */
} Child;

/* The first argument names a program in the folder of this one. The list ends with NULL. */
bool child_start(Child *child, const char *const *arguments, int output, Error *error);

void child_signal(const Child *child, int number);

/* True once: if it has ended since the last call. */
bool child_reap(Child *child);

/* It ended with an exit status other than 0, not by a signal. */
bool child_failed(const Child *child);

/* Asks all to stop cleanly, and waits. One that outstays the time for that is killed. */
void children_stop(Child *children, size_t count);
