#include "daemon/monitor/voice.h"

#include "daemon/monitor/announcement_wire.h"
#include "daemon/monitor/peer.h"

static void publish(Engine *engine, Voice *voice, Announcement *announcement, bool needed)
{
    Channel *channel = voice->channel;
    if (announcement->number <= channel->sealed)
        announcement->number = voice->newest = ++channel->newest;
    if (needed && announcement->number > channel->needed)
        channel->needed = announcement->number;
    /* A multicast changes every link of the sensor that the channel carries. */
    const Sensor *sensor = voice->sensor;
    for (uint32_t i = 0; i < sensor->link_count; i++)
        if (sensor->links[i].voice == voice)
            peer_log_changed(engine, sensor->links[i].peer, announcement->epoch);
}

static void fill(const Sensor *sensor, Announcement *announcement)
{
    const Geometry *geometry = &sensor->geometry;
    const History *history = &sensor->history;
    Epoch epoch = announcement->epoch;
    const double *x = history_vector(history, geometry, epoch);
    announcement->has_vote = x != NULL;
    if (!x)
        return;
    memcpy(announcement->vector, x, geometry->dimensions * sizeof *x);
    if (!sensor->policy.predict)
        return;
    uint32_t epochs = (uint32_t)earlier(TREND_LOOKBACK, epoch - history->first_valid + 1);
    float *trend = announcement_trend(announcement, geometry);
    prediction_fit(geometry, history_rows(history, geometry, epoch, epochs), epochs, trend);
    trend_round_for_wire(geometry, trend);
}

Announcement *voice_announce(Engine *engine, Voice *voice, Epoch epoch, bool needed)
{
    Announcement *latest = track_at(&voice->track, epoch);
    if (latest && latest->epoch == epoch)
        return latest;
    NeighborSet watch = latest ? latest->watch : (NeighborSet){0};
    Announcement *announcement = track_insert(&voice->track, epoch);
    announcement->watch = watch;
    fill(voice->sensor, announcement);
    publish(engine, voice, announcement, needed);
    return announcement;
}

void voice_raise(Engine *engine, Voice *voice, Epoch epoch, uint32_t position)
{
    Announcement *announcement = voice_announce(engine, voice, epoch, true);
    neighbor_set_put(&announcement->watch, position, true);
    publish(engine, voice, announcement, true);
}
