#include "daemon/sources/poller.h"

#include "common/io/clock.h"

enum {
    PARTING_MS = 5,
    LONGEST_READ_MS = 60000, /* enough for dozens of 1-Wire probes that queue for one bus */
};

void poller_sample(Stream *stream, Epoch epoch)
{
    (void)epoch;
    Poller *poller = stream->state;
    if (worker_finished(poller->worker))
        poller->take(stream);
}

void poller_prepare(Stream *stream)
{
    Poller *poller = stream->state;
    poller_sample(stream, 0);
    int64_t now_ms = clock_elapsed_ms();
    if (!worker_busy(poller->worker)) {
        poller->started_ms = now_ms;
        worker_start(poller->worker);
    } else if (now_ms - poller->started_ms > earlier(stream_patience_ms(stream), LONGEST_READ_MS)) {
        stream_warn(stream, "the read hangs");
        worker_interrupt(poller->worker);
    }
}

void poller_close(Poller *poller)
{
    worker_free(poller->worker, PARTING_MS);
}
