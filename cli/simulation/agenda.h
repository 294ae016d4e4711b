/* Events in order of time, and within a millisecond in the order in which they were added. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *packet; /* NULL for an alarm */
    uint32_t party;
} Event;

/* Events of one time. In a large fleet thousands share one, so the heap orders these rather than events. */
typedef struct Batch Batch;

enum {
    OPEN_BATCHES = 64,
};

typedef struct {
    Batch **heap;
    size_t count, capacity;
    Batch *open[OPEN_BATCHES]; /* by time, modulo their number: the only ones that may still grow */
    Batch *spare;
    uint64_t made;
} Agenda;

/* A zeroed Agenda is empty. The caller frees the packets that are left. */
void agenda_free(Agenda *agenda);

void agenda_add(Agenda *agenda, int64_t time_ms, Event event);

/* The event that many places after the next, if it is of the same time; otherwise NULL. */
const Event *agenda_peek(const Agenda *agenda, uint32_t distance);

/* False if there is no event before `until_ms`. */
bool agenda_take(Agenda *agenda, int64_t until_ms, int64_t *time_ms, Event *event);
