#include "coordinator/shell/office.h"

#include <inttypes.h>

#include "common/base/memory.h"
#include "coordinator/desk/status.h"
#include "coordinator/http/api.h"
#include "coordinator/shell/publisher.h"

typedef struct {
    Service *service;
    Desk desk;
    Outbox *outbox;
    Publisher *publisher;        /* or NULL */
    HttpServer *http;            /* or NULL */
    int64_t next_store_alert_ms; /* in elapsed time: a disk that is nearly full fails and recovers often */
} Office;

static const char *store_flag, *http_flag;

static const ProgramFlag flags[] = {
    {"store", "PATH", "Keep the history here, or 'off' for memory only", &store_flag},
    {"http", "HOST:PORT", "Serve the page and the API here, or 'off'", &http_flag},
    {NULL},
};

static void on_change(void *context, const Change *change)
{
    journal_change(&((Office *)context)->service->journal,
                   &(JournalChange){change->subject, change->first, change->last, change->is});
}

static void on_committed(void *context, const json_t *alerts, bool stored)
{
    Office *office = context;
    publisher_alerts(office->publisher, alerts);
    if (stored)
        outbox_refill(office->outbox);
}

static void on_store_failed(void *context, const Error *error)
{
    Office *office = context;
    if (clock_elapsed_ms() < office->next_store_alert_ms)
        return;
    office->next_store_alert_ms = clock_elapsed_ms() + HOUR_MS;
    json_t *alert = json_pack(
        "{ss so so?}", "event", "store_failed", "id",
        json_sprintf("%s-store-%" PRId64, store_identity(office->desk.store), office->desk.now_ms), "text",
        json_sprintf("the coordinator cannot write its store, and raises no alerts until it can: %s",
                     error->message));
    outbox_send(office->outbox, alert, false);
}

static HttpReply on_request(void *context, const HttpRequest *request)
{
    Office *office = context;
    int64_t now_ms = service_now(office->service);
    office->desk.now_ms = now_ms;
    return api_answer(&(Api){&office->desk, office->outbox}, request);
}

static bool serve_http(Office *office, const HostPort *address, Error *error)
{
    Service *service = office->service;
    office->http = http_server_new(&service->loop, address, service->fleet, on_request, office, error);
    if (office->http) {
        ScalarText at = scalar_format_host_port(address);
        log_event(service->log, LEVEL_INFO, "http", json_pack("{ss}", "address", at.text),
                  "the dashboard is at http://%s/", at.text);
    }
    return office->http != NULL;
}

static bool open_http(Office *office, Error *error)
{
    const HostPort *configured = &office->service->fleet->coordinator.http;
    if (!http_flag)
        return !configured->host || serve_http(office, configured, error);
    if (strcmp(http_flag, "off") == 0)
        return true;
    HostPort address = {0};
    bool served = scalar_parse_host_port(http_flag, DEFAULT_HTTP_PORT, &address)
                      ? serve_http(office, &address, error)
                      : error_set(error, ERROR_INPUT, "--http needs HOST:PORT or 'off', not '%s'", http_flag);
    free(address.host);
    return served;
}

static bool open_parts(Office *office, Error *error)
{
    Service *service = office->service;
    const CoordinatorSettings *settings = &service->fleet->coordinator;
    const char *store = !store_flag ? settings->store : strcmp(store_flag, "off") == 0 ? NULL : store_flag;
    DeskHooks hooks = {office, on_change, on_committed, on_store_failed};
    if (!desk_open(&office->desk, service->fleet, store, service->log, &hooks, error))
        return false;
    office->outbox = outbox_new(&service->loop, &settings->alert, office->desk.database, service->log);
    if (settings->mqtt.broker.host &&
        !(office->publisher = publisher_new(&service->loop, &office->desk, error)))
        return false;
    return open_http(office, error);
}

static void close_office(void *context)
{
    Office *office = context;
    http_server_free(office->http);
    publisher_free(office->publisher);
    outbox_free(office->outbox);
    desk_close(&office->desk);
    free(office);
}

static void *open_office(Service *service, Error *error)
{
    Office *office = memory_new(1, sizeof *office);
    office->service = service;
    if (open_parts(office, error))
        return office;
    close_office(office);
    return NULL;
}

static const HostPort *listen_address(const Fleet *fleet)
{
    return &fleet->coordinator.listen;
}

static void start(void *context, int64_t now_ms, const BootSeed *seed, const Shell *shell)
{
    Office *office = context;
    Error error;
    if (!desk_start(&office->desk, now_ms, seed, shell, &error))
        service_fail(office->service, &error);
}

static void stop(void *context)
{
    desk_stop(&((Office *)context)->desk);
}

static void receive(void *context, int64_t now_ms, const uint8_t *datagram, size_t size, const Origin *origin)
{
    desk_receive(&((Office *)context)->desk, now_ms, datagram, size, origin);
}

static int64_t advance(void *context, int64_t now_ms)
{
    Office *office = context;
    /* A core that was only half restored must not write to the store. */
    return office->service->exit_status == 0 ? desk_advance(&office->desk, now_ms) : TIME_NEVER;
}

static bool leave(void *context, int64_t now_ms)
{
    (void)now_ms;
    Office *office = context;
    Service *service = office->service;
    if (service->options.last_epoch != EPOCH_NEVER) {
        coordinator_conclude(office->desk.core, service->options.last_epoch);
        journal_finish(&service->journal);
    }
    return true;
}

static const Traffic *traffic(void *context)
{
    return coordinator_traffic(((Office *)context)->desk.core);
}

static void describe(void *context, Description *description)
{
    const Desk *desk = &((Office *)context)->desk;
    for (uint32_t node = 0; node < desk->fleet->node_count; node++)
        *APPEND(description->peers, description->peer_count) = node_peer_view(desk->core, node);
}

const ServiceHooks office_hooks = {
    .program = {"oddout-coordinator", "Collects the fleet's verdicts, keeps their history and raises alerts.",
                false, flags},
    .listen = listen_address,
    .open = open_office,
    .close = close_office,
    .start = start,
    .stop = stop,
    .receive = receive,
    .advance = advance,
    .leave = leave,
    .traffic = traffic,
    .describe = describe,
};
