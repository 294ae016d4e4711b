/* The announcements of one sensor on one channel, in order of epoch. A link's log is its two ends' tracks. */
#pragma once

#include "common/verdict/neighbor_set.h"
#include "daemon/geometry/prediction.h"

/* Only the watch flags ever change, and once they have been sent they can only be raised. */
typedef struct {
    Epoch epoch;
    uint64_t number;   /* of its latest change, in the sender's channel; known only to the sender */
    NeighborSet watch; /* the links that the sender needs, until its next announcement */
    bool has_vote;
    double vector[]; /* then the trend */
} Announcement;

typedef struct {
    char *entries;
    uint32_t count, capacity, stride;
} Track;

void track_init(Track *track, const Geometry *geometry);
void track_free(Track *track);

static inline Announcement *track_entry(const Track *track, uint32_t position)
{
    return (Announcement *)(void *)(track->entries + (size_t)position * track->stride);
}

/* How many announcements are at or before `epoch`. */
uint32_t track_count_through(const Track *track, Epoch epoch);

/* The latest at or before `epoch`, or NULL. Inserting and trimming move announcements. */
static inline Announcement *track_at(const Track *track, Epoch epoch)
{
    if (track->count > 0 && track_entry(track, track->count - 1)->epoch <= epoch)
        return track_entry(track, track->count - 1);
    uint32_t count = track_count_through(track, epoch);
    return count ? track_entry(track, count - 1) : NULL;
}

/* Adds a zeroed announcement for an epoch that has none. */
Announcement *track_insert(Track *track, Epoch epoch);

/* Forgets the announcements that have no bearing on `floor` or later. */
void track_trim(Track *track, Epoch floor);

static inline float *announcement_trend(Announcement *announcement, const Geometry *geometry)
{
    return (float *)(announcement->vector + geometry->dimensions);
}
