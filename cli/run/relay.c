#include "cli/run/relay.h"

#include "common/base/memory.h"
#include "common/io/handle.h"
#include "common/io/udp.h"

typedef struct {
    Relay *relay;
    Udp *udp; /* NULL once closed */
} StandIn;

struct Relay {
    uv_loop_t *loop;
    Stage *stage;
    Random random;
    uint32_t party_count;
    StandIn *stand_ins; /* for each party, and then the group */
};

typedef struct {
    uv_timer_t timer;
    const StandIn *from;
    const Origin *to;
    size_t size;
    uint8_t datagram[];
} Delayed;

static void on_due(uv_timer_t *timer)
{
    Delayed *delayed = (Delayed *)timer;
    if (delayed->from->udp)
        udp_send(delayed->from->udp, delayed->to, delayed->datagram, delayed->size);
    handle_discard(delayed);
}

static void pass_on(Relay *relay, uint32_t sender, uint32_t recipient, const uint8_t *datagram, size_t size)
{
    const Stage *stage = relay->stage;
    const StandIn *from = &relay->stand_ins[sender];
    int64_t delays_ms[2];
    uint32_t copies = faults_draw(&stage->job->faults, &relay->random, stage->epoch_ms, delays_ms);
    for (uint32_t i = 0; i < copies; i++) {
        if (delays_ms[i] == 0) {
            udp_send(from->udp, &stage->listens[recipient], datagram, size);
            continue;
        }
        Delayed *delayed = memory_new(1, sizeof *delayed + size);
        *delayed = (Delayed){.from = from, .to = &stage->listens[recipient], .size = size};
        memcpy(delayed->datagram, datagram, size);
        uv_timer_init(relay->loop, &delayed->timer);
        uv_timer_start(&delayed->timer, on_due, (uint64_t)delays_ms[i], 0);
    }
}

static void on_datagram(void *context, const uint8_t *datagram, size_t size, const Origin *origin)
{
    const StandIn *stand_in = context;
    Relay *relay = stand_in->relay;
    uint32_t sender = 0, recipient = (uint32_t)(stand_in - relay->stand_ins);
    while (sender < relay->party_count && !origin_equal(origin, &relay->stage->listens[sender]))
        sender++;
    if (sender == relay->party_count)
        return;
    if (recipient < relay->party_count) {
        pass_on(relay, sender, recipient, datagram, size);
        return;
    }
    const Fleet *fleet = relay->stage->job->fleet;
    for (uint32_t node = 0; sender < fleet->node_count && node < fleet->node_count; node++)
        if (node != sender && fleet_share_group(fleet, sender, node))
            pass_on(relay, sender, node, datagram, size);
}

Relay *relay_new(uv_loop_t *loop, Stage *stage)
{
    Relay *relay = memory_new(1, sizeof *relay);
    *relay = (Relay){loop, stage, {stage->job->faults.seed}, stage->job->fleet->node_count + 1};
    relay->stand_ins = memory_new(relay->party_count + 1, sizeof *relay->stand_ins);
    return relay;
}

bool relay_open(Relay *relay, Error *error)
{
    Origin anywhere;
    origin_parse(&anywhere, &(HostPort){(char[]){"127.0.0.1"}});
    for (uint32_t i = 0; i <= relay->party_count; i++) {
        StandIn *stand_in = &relay->stand_ins[i];
        stand_in->relay = relay;
        int status = udp_open(&stand_in->udp, relay->loop, &anywhere, on_datagram, stand_in);
        if (status != 0)
            return error_set(error, ERROR_SYSTEM, "cannot listen on loopback: %s", uv_strerror(status));
        if (i < relay->party_count)
            relay->stage->addresses[i] = *udp_local(stand_in->udp);
    }
    return true;
}

const Origin *relay_group_address(const Relay *relay)
{
    return udp_local(relay->stand_ins[relay->party_count].udp);
}

void relay_close(Relay *relay)
{
    for (uint32_t i = 0; relay && i <= relay->party_count; i++) {
        udp_close(relay->stand_ins[i].udp);
        relay->stand_ins[i].udp = NULL;
    }
}

void relay_free(Relay *relay)
{
    if (relay)
        free(relay->stand_ins);
    free(relay);
}
