#include "daemon/monitor/quiet.h"

#include "common/base/memory.h"
#include "daemon/monitor/link.h"

/* The last epoch for which the link has the same announcements, and is missing or not, as in `epoch`. */
static Epoch unchanged_through(const Link *link, Epoch epoch)
{
    const PeerBoot *boot = &link->peer->boot;
    const Track *track = &link->remote->track;
    bool announced_ahead = track->count > 0 && track_entry(track, track->count - 1)->epoch > epoch;
    if (announced_ahead || boot->first > epoch || boot->floor > epoch ||
        (link->peer->absent && boot->vouched >= epoch))
        return epoch;
    return boot->last >= epoch ? boot->last : EPOCH_NEVER;
}

void quiet_init(Sensor *sensor)
{
    size_t size = sensor->link_count * sizeof(QuietLink);
    for (uint32_t i = 0; i < sensor->link_count; i++)
        size += sensor->links[i].peer ? 2 * sensor->links[i].voice->track.stride : 0;
    sensor->quiet = (Quiet){.links = memory_new(size, 1)};
}

static Announcement *copy_to(char **room, const Link *link, const Announcement *announcement)
{
    if (!announcement)
        return NULL;
    Announcement *copy = memcpy(*room, announcement, link->voice->track.stride);
    *room += link->voice->track.stride;
    return copy;
}

/* From an epoch that has been evaluated. */
static void remember(Sensor *sensor, Epoch epoch)
{
    Quiet *quiet = &sensor->quiet;
    const double *x = history_vector(&sensor->history, &sensor->geometry, epoch);
    quiet->through = EPOCH_NEVER;
    quiet->count = 0;
    char *room = (char *)(quiet->links + sensor->link_count);
    for (uint32_t i = 0; i < sensor->link_count; i++) {
        const Link *link = &sensor->links[i];
        LinkView view;
        link_view(sensor, i, epoch, x, &view);
        if (link->peer)
            quiet->through = earlier(quiet->through, unchanged_through(link, epoch));
        if (!view.watched)
            continue;
        QuietLink *kept = &quiet->links[quiet->count++];
        *kept = (QuietLink){link->peer, link->local, .color = (uint8_t)view.color};
        kept->own = copy_to(&room, link, view.own);
        kept->other = copy_to(&room, link, view.other);
    }
    quiet->size = (size_t)(room - (char *)quiet->links);
}

bool sensor_is_quiet(Sensor *sensor, Epoch epoch)
{
    const History *history = &sensor->history;
    Quiet *quiet = &sensor->quiet;
    if (!quiet->judged || history_reason(history, epoch) != history_reason(history, epoch - 1))
        return false;
    if (quiet->through < epoch - 1)
        remember(sensor, epoch - 1);
    if (quiet->through < epoch)
        return false;
    const double *x = history_vector(history, &sensor->geometry, epoch);
    for (const QuietLink *link = quiet->links; link < quiet->links + quiet->count; link++) {
        LinkView view = {link->own, link->other, .watched = true};
        link_check(sensor, link->local, epoch, x, &view);
        if (view.violated || view.color != link->color)
            return false;
        if (link->peer)
            link->peer->watched = epoch;
    }
    return true;
}
