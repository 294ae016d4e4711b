#include "daemon/monitor/confirmation.h"

#include "daemon/monitor/peer.h"

/* How far a verdict is vouched for, and how far the neighbors that it lacks are gone for good. */
typedef struct {
    Epoch vouched, irrevocable;
} Backing;

static Backing backing_of(const Engine *engine, const Subject *subject, const Verdict *verdict)
{
    const Sensor *sensor = subject->sensor;
    Backing backing = {verdict->reason == REASON_WAITING ? EPOCH_DAWN : engine->epoch, EPOCH_NEVER};
    uint32_t first = sensor->pairs ? subject->link : 0, end = sensor->pairs ? first + 1 : sensor->link_count;
    for (uint32_t i = first; i < end; i++) {
        const Peer *peer = sensor->links[i].peer;
        bool listed = neighbor_set_has(&verdict->links, i);
        if (peer && listed != verdict->in_doubt)
            backing.vouched = earlier(backing.vouched, peer->boot.vouched);
        else if (peer && listed) /* a wrong clock dates nothing */
            backing.irrevocable = earlier(
                backing.irrevocable, session_clock_wrong(peer->session) ? EPOCH_DAWN : peer->boot.first - 1);
    }
    return backing;
}

static void promote(Subject *subject, Epoch first, Epoch last, Verdict verdict, Certainty certainty)
{
    if (first > last || verdict.certainty >= certainty)
        return;
    verdict.certainty = (uint8_t)certainty;
    if (!verdict.in_doubt)
        verdict.links = (NeighborSet){0};
    timeline_set(&subject->timeline, first, last, &verdict);
    subject->changed = earlier(subject->changed, first);
}

/* Beyond the horizon nothing can be evaluated again, so what is not vouched for is not known. */
static void expire(Engine *engine, Subject *subject, Epoch first, Epoch last, Verdict verdict)
{
    if (verdict.certainty == CERTAINTY_PROVISIONAL) {
        verdict = (Verdict){STATE_UNKNOWN, REASON_HISTORY_GAP};
        engine->restated = true;
    }
    promote(subject, first, last, verdict, CERTAINTY_CONFIRMED);
}

/* Returns the last epoch that it has dealt with. */
static Epoch confirm_run(Engine *engine, Subject *subject, Epoch first)
{
    uint32_t run = timeline_find(&subject->timeline, first);
    Verdict verdict = subject->timeline.runs[run].verdict;
    Epoch last = earlier(timeline_run_last(&subject->timeline, run), engine->epoch);
    if (verdict.certainty == CERTAINTY_CONFIRMED)
        return last;
    if (first < engine_horizon(engine)) {
        last = earlier(last, engine_horizon(engine) - 1);
        expire(engine, subject, first, last, verdict);
        return last;
    }
    Backing backing = backing_of(engine, subject, &verdict);
    Epoch vouched = verdict.certainty == CERTAINTY_UNLESS_RETURN ? last : earlier(last, backing.vouched);
    Epoch confirmed = earlier(vouched, backing.irrevocable);
    promote(subject, first, confirmed, verdict, CERTAINTY_CONFIRMED);
    promote(subject, later(first, confirmed + 1), vouched, verdict, CERTAINTY_UNLESS_RETURN);
    if (confirmed < last)
        engine->floor = earlier(engine->floor, later(first, confirmed + 1));
    if (vouched < last)
        engine->settled = earlier(engine->settled, later(first - 1, vouched));
    return last;
}

void confirmation_update(Engine *engine)
{
    Epoch from = engine->floor;
    engine->confirmable = false;
    engine->floor = engine->epoch + 1;
    engine->settled = engine->epoch;
    for (uint32_t i = 0; i < engine->subject_count; i++) {
        Subject *subject = &engine->subjects[i];
        for (Epoch epoch = later(from, subject->timeline.runs[0].first); epoch <= engine->epoch;)
            epoch = confirm_run(engine, subject, epoch) + 1;
    }
}

static void trim_channel(Channel *channel, Epoch floor)
{
    channel->floor = later(channel->floor, floor);
    for (uint32_t i = 0; i < channel->voice_count; i++)
        track_trim(&channel->voices[i]->track, channel->floor);
}

void confirmation_trim(Engine *engine)
{
    Epoch group_floor = engine->floor;
    for (uint32_t i = 0; i < engine->peer_count; i++) {
        Peer *peer = engine->peers[i];
        Epoch needed = later(engine_horizon(engine), earlier(engine->floor, peer->boot.needs_from));
        peer->boot.floor = later(peer->boot.floor, needed);
        for (uint32_t r = 0; r < peer->remote_count; r++)
            track_trim(&peer->remotes[r]->track, peer->boot.floor);
        if (peer_in_group(peer))
            group_floor = earlier(group_floor, needed);
        else
            trim_channel(peer->channel, needed);
    }
    trim_channel(&engine->group.channel, group_floor);
    engine->tidied = engine->epoch;
}
