#include "daemon/monitor/group.h"

#include "daemon/monitor/exchange.h"

enum {
    LOSSY_EPOCHS = 512,
    REPEATS = 2,
};

static bool owes_any_vouch(const Engine *engine)
{
    for (uint32_t i = 0; i < engine->peer_count; i++)
        if (group_owes_vouch(engine, engine->peers[i]))
            return true;
    return false;
}

/* Whether this many epochs have passed since the last vouch, with a link watched in them. */
static bool vouch_due(Engine *engine, int64_t epochs)
{
    Group *group = &engine->group;
    if (engine->epoch - group->vouched < epochs || group->channel.voice_count == 0)
        return false;
    group->vouches_from = group->vouched;
    return owes_any_vouch(engine);
}

void group_heartbeat_if_due(Engine *engine)
{
    Group *group = &engine->group;
    group->heartbeat_due = vouch_due(engine, engine->timing->heartbeat_epochs);
    engine->restless |= group->heartbeat_due;
    group->channel.beating =
        group->heartbeat_due && engine->endpoint->fleet->heartbeat_epochs != HEARTBEAT_OFF;
}

void group_note_loss(Engine *engine)
{
    engine->group.lossy_until = engine->epoch + LOSSY_EPOCHS;
}

static void send_news(Engine *engine)
{
    Group *group = &engine->group;
    Channel *channel = &group->channel;
    /* An update takes the place of a heartbeat that is half due. */
    bool vouch = group->heartbeat_due || vouch_due(engine, engine->timing->heartbeat_epochs / 2);
    group->repeat_after = channel->sealed;
    channel->sealed = channel->newest;
    exchange_multicast(engine, group->repeat_after, vouch ? EXCHANGE_VOUCH : 0);
    if (vouch)
        group->vouched = engine->epoch;
    group->heartbeat_due = channel->beating = false;
    group->repeats = engine->epoch < group->lossy_until ? REPEATS : 0;
    group->repeat_ms = engine->now_ms + engine->timing->retry_ms;
}

int64_t group_flush(Engine *engine)
{
    Group *group = &engine->group;
    if (group->channel.sealed < group->channel.newest || group->heartbeat_due) {
        send_news(engine);
    } else if (group->repeats > 0 && engine->now_ms >= group->repeat_ms) {
        exchange_multicast(engine, group->repeat_after,
                           EXCHANGE_REPEAT | (group->vouched == engine->epoch ? EXCHANGE_VOUCH : 0));
        group->repeats--;
        group->repeat_ms = engine->now_ms + engine->timing->retry_ms;
    }
    return group->repeats > 0 ? group->repeat_ms : TIME_NEVER;
}
