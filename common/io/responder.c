#include "common/io/responder.h"

#include "common/wire/arena.h"

static void answer(Service *service, const QueryFrame *asked, uint32_t first_item, const Origin *origin)
{
    Description description = {
        .clock_ms = service->clock.now_ms,
        .uptime_ms = clock_elapsed_ms() - service->started_ms,
        .traffic = service_traffic(service),
    };
    service->hooks->describe(service->context, &description);
    uint8_t payload[MAX_DATAGRAM], datagram[MAX_DATAGRAM];
    size_t size = description_pack(&description, service->fleet, first_item, payload);
    description_free(&description);

    QueryFrame frame = {service->party, PARTY_OPERATOR, asked->key, .recipient_boot = asked->boot};
    size = query_seal(&frame, service->fleet, payload, size, datagram);
    transport_send(service->transport, PARTY_OPERATOR, origin, datagram, size);
    service->retired.datagrams[TRAFFIC_ACKNOWLEDGMENT]++;
    service->retired.bytes[TRAFFIC_ACKNOWLEDGMENT] += size;
}

void responder_receive(Service *service, const uint8_t *datagram, size_t size, const Origin *origin)
{
    Traffic *traffic = &service->retired;
    traffic->received++;
    QueryFrame frame = {PARTY_OPERATOR, service->party};
    uint8_t payload[MAX_DATAGRAM];
    size_t payload_size;
    if (!query_open(&frame, service->fleet, datagram, size, payload, &payload_size)) {
        traffic->dropped[DROP_FORGED]++;
        return;
    }
    Arena arena;
    const Wire__Query *query = arena_unpack(&arena, &wire__query__descriptor, payload, payload_size);
    if (!query)
        traffic->dropped[DROP_MALFORMED]++;
    else if (!query_guard_admit(&service->guard, service->clock.now_ms, frame.boot, query->clock_ms,
                                query->any_clock))
        traffic->dropped[DROP_REPLAYED]++;
    else
        answer(service, &frame, query->first_item, origin);
}
