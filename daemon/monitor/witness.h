/* Which links a sensor watches, and when it answers with its reading. These choices decide the traffic and
 * nothing else: if they leave a verdict unproved, the engine watches every link. */
#pragma once

#include "daemon/monitor/link.h"

/* One of the sensor's links, at an epoch in which its proof fails or it announces anyway. */
typedef struct {
    Color color;     /* COLOR_OPEN unless the link is watched */
    double margin;   /* against the other end's estimate; -INFINITY if that has no vote */
    int64_t age;     /* of the other end's announcement; -1 if it has never made one */
    bool multicast;  /* one announcement serves all such links */
    bool given;      /* watched anyway: local, shared, or our flag cannot be lowered */
    bool shared;     /* the other end needs it */
    bool announcing; /* our flag can be set either way at no cost */
    bool hopeful;    /* our announcement is on its way, and the answer may show the pair to be similar */
    bool wanted;     /* our flag: as it is, and then as it should be */
} WitnessOption;

/* Sets `wanted`. Raising a flag that is not `announcing` costs an announcement. */
void witness_choose(WitnessOption *options, uint32_t count, uint32_t needed, bool was_outlier);

/* The other end has announced by unicast and the color holds. Is our vector worth a message all the same? */
bool witness_reply_helps(const Geometry *geometry, const References *references, const double *x);
