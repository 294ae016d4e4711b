#include "cli/simulation/agenda.h"

#include "common/base/memory.h"

struct Batch {
    int64_t time_ms;
    uint64_t order;
    Event *events;
    uint32_t taken, count, capacity;
    Batch *next_spare;
};

static bool comes_before(const Batch *a, const Batch *b)
{
    return a->time_ms != b->time_ms ? a->time_ms < b->time_ms : a->order < b->order;
}

static void sift_up(Batch **heap, size_t at, Batch *batch)
{
    for (; at > 0 && comes_before(batch, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = batch;
}

static Batch *open_batch(Agenda *agenda, int64_t time_ms)
{
    Batch *batch = agenda->spare ? agenda->spare : memory_new(1, sizeof *batch);
    agenda->spare = batch->next_spare;
    *batch = (Batch){time_ms, agenda->made++, batch->events, .capacity = batch->capacity};
    if (agenda->count == agenda->capacity) {
        agenda->capacity = 2 * agenda->capacity + 16;
        agenda->heap = memory_resize(agenda->heap, agenda->capacity, sizeof *agenda->heap);
    }
    sift_up(agenda->heap, agenda->count++, batch);
    return batch;
}

static void close_first_batch(Agenda *agenda)
{
    Batch **heap = agenda->heap, *first = heap[0], *last = heap[--agenda->count];
    size_t at = 0;
    for (size_t child = 1; child < agenda->count; at = child, child = 2 * at + 1) {
        child += child + 1 < agenda->count && comes_before(heap[child + 1], heap[child]);
        heap[at] = heap[child];
    }
    sift_up(heap, at, last);
    Batch **open = &agenda->open[(uint64_t)first->time_ms % OPEN_BATCHES];
    if (*open == first)
        *open = NULL;
    first->next_spare = agenda->spare;
    agenda->spare = first;
}

void agenda_add(Agenda *agenda, int64_t time_ms, Event event)
{
    Batch **open = &agenda->open[(uint64_t)time_ms % OPEN_BATCHES];
    if (!*open || (*open)->time_ms != time_ms)
        *open = open_batch(agenda, time_ms);
    Batch *batch = *open;
    if (batch->count == batch->capacity) {
        batch->capacity = 2 * batch->capacity + 4;
        batch->events = memory_resize(batch->events, batch->capacity, sizeof event);
    }
    batch->events[batch->count++] = event;
}

const Event *agenda_peek(const Agenda *agenda, uint32_t distance)
{
    const Batch *batch = agenda->count ? agenda->heap[0] : NULL;
    return batch && distance < batch->count - batch->taken ? &batch->events[batch->taken + distance] : NULL;
}

bool agenda_take(Agenda *agenda, int64_t until_ms, int64_t *time_ms, Event *event)
{
    if (agenda->count == 0 || agenda->heap[0]->time_ms >= until_ms)
        return false;
    Batch *batch = agenda->heap[0];
    *time_ms = batch->time_ms;
    *event = batch->events[batch->taken++];
    if (batch->taken == batch->count)
        close_first_batch(agenda);
    return true;
}

void agenda_free(Agenda *agenda)
{
    while (agenda->count > 0)
        close_first_batch(agenda);
    while (agenda->spare) {
        Batch *batch = agenda->spare;
        agenda->spare = batch->next_spare;
        free(batch->events);
        free(batch);
    }
    free(agenda->heap);
}
