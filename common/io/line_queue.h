/* Lines on their way to a descriptor. A thread writes them, so a reader that stalls stops nobody. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    LINE_QUEUE_BYTES = 2 << 20, /* reserved twice, but resident only as far as a backlog has reached */
};

typedef struct LineQueue LineQueue;

LineQueue *line_queue_new(int descriptor);
/* Waits up to a second for the reader to take what is left. */
void line_queue_free(LineQueue *queue);

/* Adds the newline. False if the queue is full: the line is dropped. */
bool line_queue_push(LineQueue *queue, const char *line);
