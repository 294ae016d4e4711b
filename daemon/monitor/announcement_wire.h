/* An announcement's vector, trend and flags, to and from the wire, with no loss of precision. */
#pragma once

#include "daemon/monitor/track.h"
#include "proto/monitor.pb-c.h"

/* What a Wire__Announcement points into, besides the announcement itself. */
typedef struct {
    int64_t decimals[MAX_DIMENSIONS + 1];
    uint8_t trend[2 * TREND_TERMS * MAX_QUANTITIES];
} AnnouncementScratch;

/* Leaves the trend as the other end will read it. */
void trend_round_for_wire(const Geometry *geometry, float *trend);

void announcement_encode(const Geometry *geometry, Announcement *announcement, Wire__Announcement *wire,
                         AnnouncementScratch *scratch);

/* Room for any decoded announcement. */
typedef struct {
    NeighborSet watch;
    bool has_vote;
    double vector[MAX_DIMENSIONS];
    float trend[TREND_TERMS * MAX_QUANTITIES];
} DecodedAnnouncement;

/* False for anything that must not reach the geometry. */
bool announcement_decode(const Geometry *geometry, const Wire__Announcement *wire,
                         DecodedAnnouncement *decoded);
