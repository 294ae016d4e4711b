#include "common/fleet/timing.h"

int64_t timing_retry_ms(const Timing *timing, uint32_t tries)
{
    if (tries <= PATIENCE_TRIES)
        return timing->retry_ms * earlier(tries, 5);
    return earlier(timing->probe_ms, (timing->retry_ms * 5) << earlier(tries - PATIENCE_TRIES, 16));
}

Timing timing_of(const Fleet *fleet)
{
    Timing timing = {.epoch_ms = fleet->epoch_ms};
    timing.slot_ms = earlier(3, fleet->epoch_ms / (4 * (int64_t)fleet->slot_count));
    timing.settle_ms = timing.slot_ms * (fleet->slot_count + 4);
    timing.retry_ms = later(25, earlier(200, fleet->epoch_ms / 8));
    for (uint32_t tries = 1; tries <= PATIENCE_TRIES; tries++)
        timing.patience_ms += timing_retry_ms(&timing, tries);

    timing.heartbeat_epochs = fleet->heartbeat_epochs == HEARTBEAT_OFF ? later(1, fleet->history_epochs / 4)
                                                                       : fleet->heartbeat_epochs;
    int64_t heartbeat_ms = timing.heartbeat_epochs * fleet->epoch_ms;
    timing.probe_ms = later(5 * timing.retry_ms, earlier(heartbeat_ms, 60000));
    timing.overdue_ms = heartbeat_ms + timing.settle_ms + 2 * timing.retry_ms;
    timing.lost_ms = heartbeat_ms + timing.settle_ms + timing.patience_ms;
    int64_t repair_ms = 2 * timing.lost_ms + timing.probe_ms + fleet->max_clock_skew_ms;
    timing.kept_epochs = fleet->history_epochs + repair_ms / fleet->epoch_ms + 2;
    return timing;
}
