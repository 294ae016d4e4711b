#include "daemon/monitor/evaluation.h"

#include <math.h>

#include "daemon/monitor/judgment.h"
#include "daemon/monitor/peer.h"
#include "daemon/monitor/voice.h"
#include "daemon/monitor/witness.h"

/* One sensor in one epoch. */
typedef struct {
    Engine *engine;
    Sensor *sensor;
    Epoch epoch;
    const double *x;
    LinkView views[MAX_NEIGHBORS];
} Moment;

static void look(Moment *moment)
{
    for (uint32_t i = 0; i < moment->sensor->link_count; i++)
        link_view(moment->sensor, i, moment->epoch, moment->x, &moment->views[i]);
}

static bool wants_to_reply(const Moment *moment, const Link *link, const LinkView *view)
{
    const Sensor *sensor = moment->sensor;
    if (sensor->policy.reply != REPLY_IF_HELPFUL)
        return sensor->policy.reply == REPLY_ALWAYS;
    /* Only while a datagram is owed anyway. */
    if (moment->epoch != moment->engine->epoch || !link->peer->answer.due || peer_in_group(link->peer) ||
        view->color < COLOR_SIMILAR)
        return false;
    References references;
    link_references(sensor, view->own, view->other, moment->epoch, &references);
    return witness_reply_helps(&sensor->geometry, &references, moment->x);
}

/* True if it announced anything. The views are then out of date. */
static bool meet_obligations(Moment *moment)
{
    const Sensor *sensor = moment->sensor;
    Voice *voices[MAX_NEIGHBORS];
    uint32_t needed = 0, beats = sensor->link_count; /* from the front and from the back */
    for (uint32_t i = 0; i < sensor->link_count; i++) {
        const Link *link = &sensor->links[i];
        const LinkView *view = &moment->views[i];
        if (!view->watched || link->local || (view->own && view->own->epoch == moment->epoch))
            continue;
        bool beat = link->voice->channel->beating && moment->epoch == moment->engine->epoch;
        if (view->violated || (!beat && view->other && view->other->epoch == moment->epoch &&
                               wants_to_reply(moment, link, view)))
            voices[needed++] = link->voice;
        else if (beat)
            voices[--beats] = link->voice;
    }
    for (uint32_t i = 0; i < needed; i++)
        voice_announce(moment->engine, voices[i], moment->epoch, true);
    for (uint32_t i = beats; i < sensor->link_count; i++)
        voice_announce(moment->engine, voices[i], moment->epoch, false);
    return needed > 0 || beats < sensor->link_count;
}

/* The answer to a unicast announcement may bring the other end's vector: worth waiting for, once. */
static bool is_hopeful(const Moment *moment, uint32_t position)
{
    const LinkView *view = &moment->views[position];
    const Peer *peer = moment->sensor->links[position].peer;
    return view->watched && view->own && view->own->epoch == moment->epoch && !peer_in_group(peer) &&
           view->own->number > peer->boot.acked && !peer->overdue &&
           !(view->other && view->other->epoch == moment->epoch);
}

static WitnessOption option_of(const Moment *moment, uint32_t position)
{
    const Sensor *sensor = moment->sensor;
    const Link *link = &sensor->links[position];
    const LinkView *view = &moment->views[position];
    References scratch;
    const double *y = link_estimate(sensor, link, view, moment->epoch, &scratch);
    WitnessOption option = {view->color, y ? geometry_margin(&sensor->geometry, moment->x, y) : -INFINITY};
    if (link->local || view->color == COLOR_MISSING) {
        option.given = true;
        return option;
    }
    option.age = view->other ? moment->epoch - view->other->epoch : -1;
    option.multicast = peer_in_group(link->peer);
    option.announcing = link_announcing(link, view, moment->epoch);
    option.hopeful = is_hopeful(moment, position);
    option.wanted = view->own && neighbor_set_has(&view->own->watch, position);
    option.shared = view->other && neighbor_set_has(&view->other->watch, link->back);
    option.given = option.shared || (option.wanted && !option.announcing);
    return option;
}

static void set_flag(Moment *moment, uint32_t position, bool wanted)
{
    Voice *voice = moment->sensor->links[position].voice;
    Announcement *own = track_at(&voice->track, moment->epoch);
    if (wanted == (own && neighbor_set_has(&own->watch, position)))
        return;
    if (wanted)
        voice_raise(moment->engine, voice, moment->epoch, position);
    else if (own->epoch == moment->epoch && own->number > voice->channel->sealed)
        neighbor_set_put(&own->watch, position, false);
}

static void choose_witnesses(Moment *moment)
{
    const Sensor *sensor = moment->sensor;
    WitnessOption options[MAX_NEIGHBORS];
    for (uint32_t i = 0; i < sensor->link_count; i++)
        options[i] = moment->x ? option_of(moment, i) : (WitnessOption){.color = moment->views[i].color};
    bool was_outlier = timeline_at(&sensor->subjects->timeline, moment->epoch)->state == STATE_DISAGREES;
    if (moment->x)
        witness_choose(options, sensor->link_count, sensor->member->min_support, was_outlier);
    /* Raising comes first: it may make a multicast, in which other flags can then be lowered. */
    for (int raising = 1; raising >= 0; raising--)
        for (uint32_t i = 0; i < sensor->link_count; i++)
            if (options[i].wanted == raising && !sensor->links[i].local && options[i].color != COLOR_MISSING)
                set_flag(moment, i, raising);
    look(moment);
}

/* True if some answer is awaited. The epoch is evaluated again when it comes, or is overdue. */
static bool wait_for_answers(Moment *moment)
{
    bool waiting = false;
    for (uint32_t i = 0; i < moment->sensor->link_count; i++) {
        if (moment->views[i].color != COLOR_SIMILAR && is_hopeful(moment, i)) {
            Peer *peer = moment->sensor->links[i].peer;
            peer->hoped = earlier(peer->hoped, moment->epoch);
            waiting = true;
        }
    }
    return waiting;
}

static void watch_all(Moment *moment)
{
    for (uint32_t i = 0; i < moment->sensor->link_count; i++)
        if (moment->views[i].color == COLOR_OPEN && !moment->views[i].watched)
            set_flag(moment, i, true);
    look(moment);
}

static void judge_sensor(Moment *moment, bool announced)
{
    Sensor *sensor = moment->sensor;
    if (timeline_at(&sensor->subjects->timeline, moment->epoch)->certainty == CERTAINTY_CONFIRMED)
        return;
    Verdict verdict = judge_outlier(sensor, moment->epoch, moment->views);
    if (sensor->policy.witnesses && (announced || verdict.reason == REASON_WAITING)) {
        choose_witnesses(moment);
        verdict = judge_outlier(sensor, moment->epoch, moment->views);
        if (verdict.reason == REASON_WAITING && !wait_for_answers(moment)) {
            watch_all(moment);
            verdict = judge_outlier(sensor, moment->epoch, moment->views);
        }
    }
    subject_record(moment->engine, sensor->subjects, moment->epoch, &verdict);
}

static void evaluate_moment(Moment *moment)
{
    Sensor *sensor = moment->sensor;
    moment->x = history_vector(&sensor->history, &sensor->geometry, moment->epoch);
    look(moment);
    bool announced = meet_obligations(moment);
    if (announced)
        look(moment);

    if (!sensor->pairs)
        judge_sensor(moment, announced);
    for (uint32_t i = 0; sensor->pairs && i < sensor->subject_count; i++) {
        Subject *subject = &sensor->subjects[i];
        Verdict verdict = judge_pair(sensor, moment->epoch, subject->link, &moment->views[subject->link]);
        subject_record(moment->engine, subject, moment->epoch, &verdict);
    }
    for (uint32_t i = 0; i < sensor->link_count; i++)
        if (moment->views[i].watched && sensor->links[i].peer)
            sensor->links[i].peer->watched = later(sensor->links[i].peer->watched, moment->epoch);
}

void sensor_evaluate(Engine *engine, Sensor *sensor)
{
    Moment moment;
    moment.engine = engine;
    moment.sensor = sensor;
    moment.epoch = later(sensor->dirty, engine_horizon(engine));
    sensor->dirty = EPOCH_NEVER;
    for (; moment.epoch <= engine->epoch; moment.epoch++)
        evaluate_moment(&moment);
}
