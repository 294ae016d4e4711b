#include "daemon/monitor/engine.h"

#include "daemon/monitor/confirmation.h"
#include "daemon/monitor/evaluation.h"
#include "daemon/monitor/exchange.h"
#include "daemon/monitor/group.h"
#include "daemon/monitor/peer.h"
#include "daemon/monitor/quiet.h"
#include "daemon/monitor/request.h"

void engine_sample(Engine *engine, const Reading *readings)
{
    engine->epoch++;
    for (uint32_t i = 0; i < engine->sensor_count; i++) {
        Sensor *sensor = &engine->sensors[i];
        Reading own[MAX_QUANTITIES];
        for (uint32_t q = 0; q < sensor->geometry.quantities; q++)
            own[q] = readings[sensor->inputs[q]];
        history_append(&sensor->history, &sensor->geometry, own);
    }
    for (uint32_t i = 0; engine->epoch >= engine->heartbeat && i < engine->peer_count; i++)
        request_heartbeat_if_due(engine, engine->peers[i]);
    group_heartbeat_if_due(engine);
    /* With nothing to send, no heartbeat is due and no sensor is dirty. */
    bool idle = !engine->restless && !engine->answering;
    for (Sensor *sensor = engine->sensors; sensor < engine->sensors + engine->sensor_count; sensor++) {
        if (!idle || !sensor_is_quiet(sensor, engine->epoch))
            engine_mark(engine, sensor, engine->epoch);
        /* A new epoch is never confirmed yet, so evaluating it always gives a verdict. */
        sensor->quiet.judged = true;
    }
}

void engine_receive(Engine *engine, const Inbound *inbound)
{
    Peer *peer = inbound->session->owner;
    if (!peer)
        return;
    engine->restless = true;
    if (inbound->new_boot)
        peer_restart(engine, peer);
    if (inbound->type == MESSAGE_EXCHANGE || inbound->type == MESSAGE_GROUP_EXCHANGE)
        exchange_receive(engine, peer, inbound);
    request_heard(engine, peer, inbound);
}

void engine_hurry(Engine *engine, Epoch through)
{
    engine->hurry = later(engine->hurry, through);
    engine->confirmable = engine->restless = true;
}

void engine_leave(Engine *engine)
{
    engine->leaving = true;
    engine_hurry(engine, engine->epoch);
}

static void evaluate_dirty(Engine *engine)
{
    while (engine->dirty) {
        engine->dirty = false;
        for (uint32_t i = 0; i < engine->sensor_count; i++)
            if (engine->sensors[i].dirty != EPOCH_NEVER)
                sensor_evaluate(engine, &engine->sensors[i]);
    }
}

/* A peer that leaves later would wait in vain for a release from a node that has gone. */
static void say_farewell(Engine *engine)
{
    engine->farewell_said = engine->restless = true;
    for (uint32_t i = 0; i < engine->peer_count; i++)
        request_owe_answer(engine, engine->peers[i], engine->peers[i]->channel->sealed, engine->epoch);
}

static void flush(Engine *engine)
{
    engine->restless = engine->awaiting = engine->answering = false;
    engine->heartbeat = EPOCH_NEVER;
    engine->deadline_ms = group_flush(engine);
    for (uint32_t i = 0; i < engine->peer_count; i++) {
        Peer *peer = engine->peers[i];
        engine->deadline_ms = earlier(engine->deadline_ms, request_flush(engine, peer));
        engine->heartbeat = earlier(engine->heartbeat, request_plan_heartbeat(engine, peer));
        engine->answering |= peer->answer.due;
    }
}

void engine_settle(Engine *engine)
{
    if (engine->now_ms >= engine->deadline_ms)
        for (uint32_t i = 0; i < engine->peer_count; i++)
            request_expire(engine, engine->peers[i]);
    evaluate_dirty(engine);

    bool tidy = engine->epoch - engine->tidied >= engine->timing->heartbeat_epochs;
    if (engine->confirmable || tidy || engine->hurry > engine->settled)
        confirmation_update(engine);
    if (engine->leaving && engine->settled >= engine->epoch && !engine->farewell_said)
        say_farewell(engine);
    if (tidy)
        confirmation_trim(engine);

    if (engine->restless || engine->hurry > engine->settled || engine->now_ms >= engine->deadline_ms)
        flush(engine);
}

bool engine_has_left(const Engine *engine)
{
    for (uint32_t i = 0; i < engine->peer_count; i++)
        if (peer_holds_us(engine, engine->peers[i]))
            return false;
    return engine->leaving && engine->settled >= engine->epoch;
}
