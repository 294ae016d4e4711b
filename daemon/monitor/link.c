#include "daemon/monitor/link.h"

#include "daemon/monitor/peer.h"

static Forecast forecast_of(const Sensor *sensor, Announcement *announcement, Epoch epoch)
{
    return (Forecast){announcement->vector, announcement_trend(announcement, &sensor->geometry),
                      epoch - announcement->epoch};
}

void link_references(const Sensor *sensor, Announcement *own, Announcement *other, Epoch epoch,
                     References *references)
{
    Forecast mine = forecast_of(sensor, own, epoch), theirs = forecast_of(sensor, other, epoch);
    prediction_references(&sensor->geometry, sensor->policy.predict, &mine, &theirs, references);
}

const double *link_estimate(const Sensor *sensor, const Link *link, const LinkView *view, Epoch epoch,
                            References *scratch)
{
    if (link->local)
        return history_vector(&link->local->history, &sensor->geometry, epoch);
    if (!view->other || !view->other->has_vote)
        return NULL;
    link_references(sensor, view->own && view->own->has_vote ? view->own : view->other, view->other, epoch,
                    scratch);
    return scratch->other;
}

static Color color_of(const Geometry *geometry, const double *x, const double *y)
{
    if (!x || !y)
        return COLOR_VOID;
    return geometry_similar(geometry, x, y) ? COLOR_SIMILAR : COLOR_DISSIMILAR;
}

/* For a watched link on which both ends have announced vectors, and this end still has one. */
static void check_zone(const Sensor *sensor, Epoch epoch, const double *x, LinkView *view)
{
    const Geometry *geometry = &sensor->geometry;
    References references;
    link_references(sensor, view->own, view->other, epoch, &references);
    view->color = color_of(geometry, references.own, references.other);
    if (view->own->epoch == epoch)
        return;
    if (view->other->epoch == epoch)
        view->violated = !safe_zone_same_color(geometry, &references, x);
    else
        view->violated = !safe_zone_holds(geometry, sensor->policy.shape, &references, x);
}

void link_check(const Sensor *sensor, const Sensor *local, Epoch epoch, const double *x, LinkView *view)
{
    const Announcement *own = view->own, *other = view->other;
    if (local)
        view->color =
            color_of(&sensor->geometry, x, history_vector(&local->history, &sensor->geometry, epoch));
    else if (!own || own->has_vote != (x != NULL))
        view->violated = true;
    else if (other && own->has_vote && other->has_vote)
        check_zone(sensor, epoch, x, view);
    else if (other)
        view->color = COLOR_VOID;
}

void link_view(const Sensor *sensor, uint32_t position, Epoch epoch, const double *x, LinkView *view)
{
    const Link *link = &sensor->links[position];
    *view = (LinkView){.color = COLOR_OPEN, .watched = link->local != NULL};
    if (link->peer && peer_missing(link->peer, sensor->monitor, epoch)) {
        view->color = COLOR_MISSING;
    } else if (link->peer) {
        const Announcement *own = view->own = track_at(&link->voice->track, epoch);
        const Announcement *other = view->other = track_at(&link->remote->track, epoch);
        view->watched = !sensor->policy.witnesses || (own && neighbor_set_has(&own->watch, position)) ||
                        (other && neighbor_set_has(&other->watch, link->back));
    }
    if (view->watched)
        link_check(sensor, link->local, epoch, x, view);
}
