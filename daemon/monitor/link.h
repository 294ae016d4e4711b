/* One link in one epoch: its declared color, and this end's obligation. */
#pragma once

#include "daemon/monitor/engine.h"

typedef enum {
    COLOR_OPEN,    /* nobody watches the link, or an end has yet to announce */
    COLOR_MISSING, /* the other end's node is left out of this epoch */
    COLOR_VOID,    /* an end has no vote */
    COLOR_SIMILAR,
    COLOR_DISSIMILAR,
} Color;

typedef struct {
    Announcement *own, *other; /* the latest at or before the epoch, or NULL */
    Color color;
    bool watched;
    bool violated; /* this end must announce */
} LinkView;

/* `x` is the sensor's vector in that epoch, or NULL if it has no vote. */
void link_view(const Sensor *sensor, uint32_t position, Epoch epoch, const double *x, LinkView *view);

/* The second half of that: the color and the obligation of a watched link whose announcements are in the
 * view, or whose other end is `local`. */
void link_check(const Sensor *sensor, const Sensor *local, Epoch epoch, const double *x, LinkView *view);

/* The references of two announcements that have vectors. */
void link_references(const Sensor *sensor, Announcement *own, Announcement *other, Epoch epoch,
                     References *references);

/* Where the other end is believed to be, or NULL if nothing is known. `scratch` may hold the result. */
const double *link_estimate(const Sensor *sensor, const Link *link, const LinkView *view, Epoch epoch,
                            References *scratch);

/* Whether the link's announcement for this very epoch has yet to be sent, so that any flag is free. */
static inline bool link_announcing(const Link *link, const LinkView *view, Epoch epoch)
{
    return view->own && view->own->epoch == epoch && view->own->number > link->voice->channel->sealed;
}
