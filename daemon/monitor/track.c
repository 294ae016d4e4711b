#include "daemon/monitor/track.h"

#include "common/base/memory.h"

void track_init(Track *track, const Geometry *geometry)
{
    size_t trend_size = (geometry->quantities * TREND_TERMS + 1) / 2 * sizeof(double);
    *track = (Track){
        .stride = (uint32_t)(sizeof(Announcement) + geometry->dimensions * sizeof(double) + trend_size)};
}

void track_free(Track *track)
{
    free(track->entries);
}

uint32_t track_count_through(const Track *track, Epoch epoch)
{
    uint32_t low = 0, high = track->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (track_entry(track, middle)->epoch <= epoch)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Announcement *track_insert(Track *track, Epoch epoch)
{
    if (track->count == track->capacity) {
        track->capacity += track->capacity / 2 + 2;
        track->entries = memory_resize(track->entries, track->capacity, track->stride);
    }
    uint32_t position = track_count_through(track, epoch);
    Announcement *announcement = track_entry(track, position);
    memmove(track_entry(track, position + 1), announcement,
            (size_t)(track->count++ - position) * track->stride);
    memset(announcement, 0, track->stride);
    announcement->epoch = epoch;
    return announcement;
}

void track_trim(Track *track, Epoch floor)
{
    uint32_t through = track_count_through(track, floor);
    if (through < 2)
        return;
    track->count -= through - 1;
    memmove(track->entries, track_entry(track, through - 1), (size_t)track->count * track->stride);
}
