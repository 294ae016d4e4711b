#include "coordinator/desk/ledger.h"

#include <math.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "common/fleet/timing.h"
#include "common/wire/envelope.h"

enum {
    IP_AND_UDP_BYTES = 28,
    READING_BYTES = 8,
    MAX_POINTS = 400, /* then every other one goes, and they are taken half as often */
};

typedef enum {
    WAY_SENT,
    WAY_EVERYTHING, /* each node's readings to each neighboring node, in every epoch */
    WAY_CENTRAL,    /* each node's readings to one server, in every epoch */
    WAY_COUNT,
} Way;

typedef struct {
    double datagrams, bytes;
} Cost;

/* What a party had sent after running for some time. */
typedef struct {
    Cost cost;
    int64_t span_ms;
} Tally;

/* The counts of one node. */
typedef struct {
    uint64_t boot;
    Cost earlier_boots, current;
    int64_t earlier_span_ms, span_ms;
    Tally start;
    uint32_t recipients;
} Account;

typedef struct {
    int64_t time_ms;
    double bytes[WAY_COUNT];
} Point;

typedef struct {
    Cost so_far[WAY_COUNT], monthly[WAY_COUNT];
    bool starting; /* some rate still rests on a start */
} Totals;

struct Ledger {
    const Fleet *fleet;
    Account *accounts;
    Tally own_start;
    int64_t start_span_ms; /* a start's handshakes and gossip are over by then */
    int64_t started_ms, due_ms, point_due_ms, interval_ms;
    Point points[MAX_POINTS];
    size_t point_count;
};

/* `marks` has the last node for which each node was counted, plus one. */
static uint32_t count_neighboring_nodes(const Fleet *fleet, uint32_t node, uint32_t *marks)
{
    uint32_t count = 0;
    marks[node] = node + 1;
    for (uint32_t i = 0; i < fleet->nodes[node].membership_count; i++) {
        FleetMembership membership = fleet->nodes[node].memberships[i];
        const FleetMember *member = &fleet->monitors[membership.monitor].members[membership.member];
        for (uint32_t j = 0; j < member->neighbor_count; j++) {
            uint32_t other = fleet_member_sensor(fleet, membership.monitor, member->neighbors[j])->node;
            count += marks[other] != node + 1;
            marks[other] = node + 1;
        }
    }
    return count;
}

Ledger *ledger_new(const Fleet *fleet, int64_t now_ms)
{
    Ledger *ledger = memory_new(1, sizeof *ledger);
    ledger->fleet = fleet;
    ledger->accounts = memory_new(fleet->node_count, sizeof(Account));
    ledger->started_ms = now_ms;
    ledger->start_span_ms = timing_of(fleet).heartbeat_epochs * fleet->epoch_ms / 2;
    ledger->interval_ms = SECOND_MS;
    uint32_t *marks = memory_new(fleet->node_count, sizeof *marks);
    for (uint32_t node = 0; node < fleet->node_count; node++)
        ledger->accounts[node].recipients = (uint32_t)later(1, count_neighboring_nodes(fleet, node, marks));
    free(marks);
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    if (ledger)
        free(ledger->accounts);
    free(ledger);
}

static Cost cost_of(uint64_t datagrams, uint64_t payload_bytes)
{
    return (Cost){(double)datagrams, (double)payload_bytes + IP_AND_UDP_BYTES * (double)datagrams};
}

static void cost_add(Cost *sum, Cost cost, double times)
{
    sum->datagrams += times * cost.datagrams;
    sum->bytes += times * cost.bytes;
}

static void update_account(Account *account, const NodeStatus *status, int64_t epoch_ms)
{
    if (status->datagrams_sent == 0)
        return;
    if (status->boot != account->boot) {
        cost_add(&account->earlier_boots, account->current, 1);
        account->earlier_span_ms += account->span_ms;
        account->boot = status->boot;
    }
    account->current = cost_of(status->datagrams_sent, status->bytes_sent);
    account->span_ms = later(1, status->heard_ms / epoch_ms - status->first_epoch + 1) * epoch_ms;
}

static void totals_add(Totals *totals, Way way, Cost cost, double times, int64_t span_ms)
{
    cost_add(&totals->so_far[way], cost, times);
    cost_add(&totals->monthly[way], cost, times * 30 * DAY_MS / (double)span_ms);
}

/* A start costs as much as hours of running, so a month goes by the rate after it, once there is one. */
static void totals_add_sent(Totals *totals, Tally now, Tally *start, int64_t start_span_ms)
{
    if (start->span_ms == 0 && now.span_ms >= start_span_ms)
        *start = now;
    bool starting = start->span_ms == 0 || now.span_ms - start->span_ms < later(1, start_span_ms);
    Tally from = starting ? (Tally){0} : *start;
    totals->starting |= starting;
    totals_add(totals, WAY_SENT, now.cost, 1, now.span_ms - from.span_ms);
    cost_add(&totals->monthly[WAY_SENT], from.cost, -30.0 * DAY_MS / (double)(now.span_ms - from.span_ms));
}

static Totals take_stock(Ledger *ledger, const Coordinator *core, int64_t now_ms)
{
    const Fleet *fleet = ledger->fleet;
    Totals totals = {0};
    for (uint32_t node = 0; node < fleet->node_count; node++) {
        Account *account = &ledger->accounts[node];
        NodeStatus status = coordinator_node_status(core, node);
        update_account(account, &status, fleet->epoch_ms);
        int64_t span_ms = account->earlier_span_ms + account->span_ms;
        if (span_ms == 0)
            continue;
        uint64_t payload = READING_BYTES * (uint64_t)fleet->nodes[node].input_count;
        uint64_t datagrams = (payload + MAX_PAYLOAD - 1) / MAX_PAYLOAD;
        Cost readings = cost_of(datagrams, payload + datagrams * ENVELOPE_OVERHEAD);
        double epochs = (double)span_ms / (double)fleet->epoch_ms;
        Tally sent = {account->earlier_boots, span_ms};
        cost_add(&sent.cost, account->current, 1);
        totals_add_sent(&totals, sent, &account->start, ledger->start_span_ms);
        totals_add(&totals, WAY_EVERYTHING, readings, epochs * account->recipients, span_ms);
        totals_add(&totals, WAY_CENTRAL, readings, epochs, span_ms);
    }
    const Traffic *own = coordinator_traffic(core);
    Tally sent = {cost_of(traffic_datagrams(own), traffic_bytes(own)),
                  later(fleet->epoch_ms, now_ms - ledger->started_ms)};
    totals_add_sent(&totals, sent, &ledger->own_start, ledger->start_span_ms);
    return totals;
}

static void add_point(Ledger *ledger, const Totals *totals, int64_t now_ms)
{
    if (ledger->point_count == MAX_POINTS) {
        ledger->point_count /= 2;
        ledger->interval_ms *= 2;
        for (size_t i = 0; i < ledger->point_count; i++)
            ledger->points[i] = ledger->points[2 * i];
    }
    Point *point = &ledger->points[ledger->point_count++];
    point->time_ms = now_ms;
    for (Way way = 0; way < WAY_COUNT; way++)
        point->bytes[way] = totals->so_far[way].bytes;
    ledger->point_due_ms = now_ms + ledger->interval_ms;
}

int64_t ledger_advance(Ledger *ledger, const Coordinator *core, int64_t now_ms)
{
    if (now_ms < ledger->due_ms)
        return ledger->due_ms;
    Totals totals = take_stock(ledger, core, now_ms);
    if (now_ms >= ledger->point_due_ms)
        add_point(ledger, &totals, now_ms);
    /* Often enough to catch the counts of a boot before the next one replaces them. */
    ledger->due_ms = now_ms + earlier(ledger->interval_ms, MINUTE_MS);
    return ledger->due_ms;
}

static json_int_t whole(double count)
{
    return (json_int_t)fmin(round(count), 1e18);
}

json_t *ledger_json(Ledger *ledger, const Coordinator *core, int64_t now_ms)
{
    static const char *const names[WAY_COUNT] = {"sent", "everything", "central"};
    Totals totals = take_stock(ledger, core, now_ms);
    json_t *form = json_object();
    for (Way way = 0; way < WAY_COUNT; way++)
        json_object_set_new(form, names[way],
                            json_pack("{sI sI sI sI}", "datagrams", whole(totals.so_far[way].datagrams),
                                      "bytes", whole(totals.so_far[way].bytes), "datagrams_a_month",
                                      whole(totals.monthly[way].datagrams), "bytes_a_month",
                                      whole(totals.monthly[way].bytes)));
    json_object_set_new(json_object_get(form, "sent"), "starting", json_boolean(totals.starting));
    return form;
}

json_t *ledger_series_json(const Ledger *ledger)
{
    json_t *series = json_array();
    for (const Point *point = ledger->points; point < ledger->points + ledger->point_count; point++)
        json_array_append_new(series, json_pack("[IIII]", point->time_ms, whole(point->bytes[WAY_SENT]),
                                                whole(point->bytes[WAY_EVERYTHING]),
                                                whole(point->bytes[WAY_CENTRAL])));
    return series;
}
