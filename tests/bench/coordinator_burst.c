/* Runs every node of a fleet in one process, against a real coordinator. Once all have reported, each one's
 * two sensors part in the same epoch. Prints how long that took to send, and to be acknowledged. */
#include <stdio.h>
#include <sys/resource.h>

#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/io/clock.h"
#include "common/io/udp.h"
#include "common/wire/envelope.h"
#include "daemon/core/node.h"

enum {
    PATIENCE_MS = 120000,
};

typedef struct Crowd Crowd;

typedef struct {
    Crowd *crowd;
    Node *node;
    Udp *udp;
    bool reported, acknowledged;
} Member;

struct Crowd {
    Fleet *fleet;
    Member *members;
    Origin coordinator;
    Epoch parting; /* EPOCH_NEVER until all have joined */
    uint32_t acknowledged;
    int64_t first_sent_ms, last_sent_ms, last_receipt_ms, give_up_ms;
};

static bool is_of_type(const uint8_t *datagram, size_t size, MessageType type)
{
    Envelope envelope;
    return envelope_peek(&envelope, datagram, size) && envelope.type == type;
}

static void on_send(void *context, uint32_t party, const Origin *origin, const uint8_t *datagram, size_t size)
{
    (void)party;
    (void)origin;
    Member *member = context;
    Crowd *crowd = member->crowd;
    bool counts = crowd->parting == EPOCH_NEVER || node_next_epoch(member->node) > crowd->parting;
    if (counts && !member->reported && is_of_type(datagram, size, MESSAGE_REPORT)) {
        member->reported = true;
        crowd->last_sent_ms = clock_utc_ms();
        crowd->first_sent_ms = earlier(crowd->first_sent_ms, crowd->last_sent_ms);
    }
    udp_send(member->udp, &crowd->coordinator, datagram, size);
}

static void on_datagram(void *context, const uint8_t *datagram, size_t size, const Origin *origin)
{
    Member *member = context;
    int64_t now_ms = clock_utc_ms();
    if (member->reported && !member->acknowledged && is_of_type(datagram, size, MESSAGE_RECEIPT)) {
        member->acknowledged = true;
        member->crowd->acknowledged++;
        member->crowd->last_receipt_ms = now_ms;
    }
    node_receive(member->node, now_ms, datagram, size, origin);
}

static void plan_parting(Crowd *crowd, int64_t now_ms)
{
    crowd->parting = now_ms / crowd->fleet->epoch_ms + 2;
    crowd->acknowledged = 0;
    puts("joined");
    fflush(stdout);
    crowd->first_sent_ms = TIME_NEVER;
    for (uint32_t i = 0; i < crowd->fleet->node_count; i++)
        crowd->members[i].reported = crowd->members[i].acknowledged = false;
}

static void on_tick(uv_timer_t *timer)
{
    Crowd *crowd = timer->data;
    int64_t now_ms = clock_utc_ms();
    for (uint32_t i = 0; i < crowd->fleet->node_count; i++) {
        Node *node = crowd->members[i].node;
        while (node_sample_time(node) <= now_ms)
            node_sample(node, now_ms, (Reading[]){{20}, {node_next_epoch(node) >= crowd->parting ? 30 : 20}});
        if (node_deadline(node) <= now_ms)
            node_tick(node, now_ms);
    }
    bool all = crowd->acknowledged == crowd->fleet->node_count;
    if (all && crowd->parting == EPOCH_NEVER)
        plan_parting(crowd, now_ms);
    else if (all || now_ms > crowd->give_up_ms)
        uv_stop(timer->loop);
}

static bool start_member(Crowd *crowd, uint32_t index, Error *error)
{
    Member *member = &crowd->members[index];
    Origin address;
    member->crowd = crowd;
    int status = origin_parse(&address, &crowd->fleet->nodes[index].address)
                     ? udp_open(&member->udp, uv_default_loop(), &address, on_datagram, member)
                     : UV_EINVAL;
    if (status != 0)
        return error_set(error, ERROR_SYSTEM, "node %u: %s", index, uv_strerror(status));
    BootSeed seed;
    uv_random(NULL, NULL, &seed, sizeof seed, 0, NULL);
    member->node = node_new(crowd->fleet, index, clock_utc_ms(), &seed, &(Shell){member, on_send});
    return true;
}

int main(int argc, char **argv)
{
    Crowd crowd = {.parting = EPOCH_NEVER};
    uv_timer_t timer = {.data = &crowd};
    Error error = {ERROR_INPUT, "usage: coordinator_burst FLEET.yaml"};
    Fleet *fleet = argc == 2 ? config_load(argv[1], (ConfigOptions){.sources_of = ""}, &error) : NULL;
    if (!fleet)
        return error_report(&error);
    crowd.fleet = fleet;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    origin_parse(&crowd.coordinator, &fleet->coordinator.address);
    crowd.members = memory_new(fleet->node_count, sizeof(Member));
    for (uint32_t i = 0; i < fleet->node_count; i++)
        if (!start_member(&crowd, i, &error))
            return error_report(&error);

    crowd.give_up_ms = clock_utc_ms() + PATIENCE_MS;
    uv_timer_init(uv_default_loop(), &timer);
    uv_timer_start(&timer, on_tick, 0, 10);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    printf("{\"acknowledged\": %u, \"sent_ms\": %d, \"stored_ms\": %d}\n",
           crowd.parting == EPOCH_NEVER ? 0 : crowd.acknowledged,
           (int)(crowd.last_sent_ms - crowd.first_sent_ms),
           (int)(crowd.last_receipt_ms - crowd.first_sent_ms));
    return 0;
}
