#include "common/io/service.h"

#include <inttypes.h>
#include <sodium.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/party_text.h"
#include "common/io/responder.h"

static const int handled_signals[] = {SIGHUP, SIGINT, SIGTERM};

static void shell_send(void *context, uint32_t party, const Origin *origin, const uint8_t *datagram,
                       size_t size)
{
    transport_send(((Service *)context)->transport, party, origin, datagram, size);
}

static void shell_notify(void *context, const PartyEvent *event)
{
    Service *service = context;
    bool routine = event->kind == PARTY_JOINED || event->kind == PARTY_STOPPED;
    if (!routine || !service->options.quiet)
        log_party_event(service->log, service->fleet, event);
}

static void start_core(Service *service)
{
    BootSeed seed;
    randombytes_buf(&seed, sizeof seed);
    Shell shell = {service, shell_send, shell_notify};
    service->hooks->start(service->context, service->clock.now_ms, &seed, &shell);
}

static void stop_core(Service *service)
{
    service->retired = service_traffic(service);
    service->hooks->stop(service->context);
}

Traffic service_traffic(const Service *service)
{
    Traffic traffic = service->retired;
    if (service->context)
        traffic_add(&traffic, service->hooks->traffic(service->context));
    return traffic;
}

void service_restart_core(Service *service)
{
    stop_core(service);
    start_core(service);
}

int64_t service_now(Service *service)
{
    int64_t step_ms = clock_advance(&service->clock);
    if (step_ms != 0 && service->context) {
        log_event(service->log, LEVEL_WARNING, "clock_step",
                  json_pack("{sI}", "step_ms", (json_int_t)step_ms),
                  "the clock was set: it is now %s; starting afresh", clock_offset_text(step_ms).text);
        service_restart_core(service);
    }
    return service->clock.now_ms;
}

/* Nothing in it is proved, but this is how a forgotten host shows after a change of keys. */
static void warn_of_foreign_key(Service *service, const Envelope *hello, const Origin *origin)
{
    const Fleet *fleet = service->fleet;
    uint32_t party =
        hello->sender == PARTY_COORDINATOR ? hello->sender : fleet_node_by_id(fleet, hello->sender);
    if (party == FLEET_NONE)
        return;
    for (uint32_t key = 0; key < fleet->key_count; key++)
        if ((uint8_t)key_fingerprint(fleet->keys[key]) == hello->key_id)
            return;
    log_limited(service->log, &service->foreign_keys, LEVEL_WARNING, "foreign_key",
                json_pack("{ss}", "party", party_name(fleet, party)),
                "%s calls itself %s, but uses a key that is not in the fleet file", origin_text(origin).text,
                party_name(fleet, party));
}

static void on_datagram(void *context, const uint8_t *datagram, size_t size, const Origin *origin)
{
    Service *service = context;
    int64_t now_ms = service_now(service);
    Envelope envelope;
    bool well_formed = envelope_peek(&envelope, datagram, size);
    if (well_formed && envelope.type == MESSAGE_QUERY) {
        responder_receive(service, datagram, size, origin);
        return;
    }
    if (well_formed && envelope.type == MESSAGE_HELLO)
        warn_of_foreign_key(service, &envelope, origin);
    service->hooks->receive(service->context, now_ms, datagram, size, origin);
}

static Transport *open_transport(Service *service, Error *error)
{
    TransportSettings settings = {
        .loop = &service->loop,
        .log = service->log,
        .fleet = service->fleet,
        .party = service->party,
        .listen = service->options.listen,
        .group_relay = service->options.group_relay,
        .receiver = on_datagram,
        .context = service,
    };
    const HostPort *listen = service->hooks->listen ? service->hooks->listen(service->fleet) : NULL;
    if (!settings.listen.size && listen && listen->host && !origin_parse(&settings.listen, listen))
        settings.listen = origin_wildcard(listen->port);
    return transport_open(&settings, error);
}

static bool open_fleet(Service *service, const LoadedFleet *loaded, Error *error)
{
    service->fleet = loaded->fleet;
    service->party = loaded->party;
    service_now(service);
    service->transport = open_transport(service, error);
    service->context = service->transport ? service->hooks->open(service, error) : NULL;
    if (!service->context) {
        transport_close(service->transport);
        service->transport = NULL;
        return false;
    }
    ScalarText at = origin_text(transport_local(service->transport));
    log_event(service->log, LEVEL_INFO, "started", json_pack("{ss si}", "address", at.text, "pid", getpid()),
              "listening on UDP %s", at.text);
    start_core(service);
    return true;
}

static void close_fleet(Service *service)
{
    if (!service->context)
        return;
    stop_core(service);
    service->hooks->close(service->context);
    transport_close(service->transport);
    service->context = NULL;
    service->transport = NULL;
}

static void refuse_reload(Service *service, const Error *error)
{
    log_event(service->log, LEVEL_ERROR, "reload_failed", NULL, "not reloaded, running as before: %s",
              error->message);
}

static void switch_fleet(Service *service)
{
    Error error;
    close_fleet(service);
    service->leave_by_ms = TIME_NEVER;
    if (open_fleet(service, &service->next, &error)) {
        loaded_fleet_free(&service->current);
        service->current = service->next;
        service->next = (LoadedFleet){0};
        log_event(service->log, LEVEL_INFO, "reloaded", NULL, "reloaded %s", service->options.fleet_path);
        return;
    }
    refuse_reload(service, &error);
    loaded_fleet_free(&service->next);
    if (!open_fleet(service, &service->current, &error))
        service_fail(service, &error);
}

static void want_leave(Service *service)
{
    service->leave_by_ms = earlier(service->leave_by_ms, clock_elapsed_ms() + LINGER_MS);
}

static void reload(Service *service)
{
    Error error;
    LoadedFleet loaded;
    if (!loaded_fleet_read(&loaded, &service->options, &error)) {
        refuse_reload(service, &error);
    } else if (loaded_fleet_equal(&loaded, service->next.fleet ? &service->next : &service->current)) {
        log_event(service->log, LEVEL_INFO, "unchanged", NULL, "%s has not changed",
                  service->options.fleet_path);
        loaded_fleet_free(&loaded);
    } else {
        loaded_fleet_free(&service->next);
        service->next = loaded;
        want_leave(service);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    Service *service = handle->data;
    if (number == SIGHUP) {
        if (!service->stopping)
            reload(service);
        return;
    }
    if (service->stopping && number == SIGINT)
        service->leave_by_ms = 0; /* a second Ctrl-C does not wait */
    service->stopping = true;
    want_leave(service);
}

void service_fail(Service *service, const Error *error)
{
    log_event(service->log, LEVEL_ERROR, "failed", NULL, "%s", error->message);
    service->exit_status = (int)error->kind;
    service->stopping = true;
    service->leave_by_ms = 0;
}

static bool is_time_to_go(Service *service, int64_t now_ms)
{
    if (service->leave_by_ms == TIME_NEVER)
        return false;
    if (service->exit_status != 0 || !service->hooks->leave ||
        service->hooks->leave(service->context, now_ms))
        return true;
    if (clock_elapsed_ms() < service->leave_by_ms)
        return false;
    log_event(service->log, LEVEL_WARNING, "left_early", NULL,
              "not everyone has answered; the last verdicts may stay unconfirmed");
    return true;
}

/* Runs the core until it must wait, and gives its deadline. There is no core afterwards if it has ended. */
static int64_t drive(Service *service)
{
    while (service->context) {
        int64_t now_ms = service_now(service);
        int64_t deadline_ms = service->hooks->advance(service->context, now_ms);
        if (!is_time_to_go(service, now_ms)) {
            if (service->leave_by_ms == TIME_NEVER)
                return deadline_ms;
            /* Leaving may have brought the deadline forward. */
            return earlier(service->hooks->advance(service->context, now_ms),
                           now_ms + service->leave_by_ms - clock_elapsed_ms());
        }
        if (service->stopping)
            close_fleet(service);
        else
            switch_fleet(service);
    }
    return TIME_NEVER;
}

static void before_sleep(uv_prepare_t *handle)
{
    Service *service = handle->data;
    alarm_set(service->alarm, drive(service));
    if (service->journal.head)
        service->journal.head->traffic = service_traffic(service);
    if (!service->context) {
        uv_prepare_stop(handle);
        uv_stop(&service->loop);
    }
}

static void log_traffic(Service *service)
{
    Traffic traffic = service_traffic(service);
    uint64_t dropped = 0;
    for (int kind = 0; kind < DROP_KIND_COUNT; kind++)
        dropped += traffic.dropped[kind];
    log_event(service->log, service->options.quiet ? LEVEL_DETAIL : LEVEL_INFO, "traffic",
              traffic_to_json(&traffic),
              "ends; sent %" PRIu64 " datagrams of %" PRIu64 " bytes, received %" PRIu64 ", dropped %" PRIu64,
              traffic_datagrams(&traffic), traffic_bytes(&traffic), traffic.received, dropped);
}

static void begin_loop(Service *service)
{
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_signal_init(&service->loop, &service->signals[i]);
        service->signals[i].data = service;
        uv_signal_start(&service->signals[i], on_signal, handled_signals[i]);
    }
    uv_prepare_init(&service->loop, &service->before_sleep);
    service->before_sleep.data = service;
    service->alarm = alarm_new(&service->loop);
}

static void end_loop(Service *service)
{
    /* Closing a signal's handle brings back its default action, which would cut the log short. */
    sigset_t late;
    sigemptyset(&late);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        sigaddset(&late, handled_signals[i]);
    pthread_sigmask(SIG_BLOCK, &late, NULL);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        uv_close((uv_handle_t *)&service->signals[i], NULL);
    uv_close((uv_handle_t *)&service->before_sleep, NULL);
    alarm_free(service->alarm);
    uv_run(&service->loop, UV_RUN_DEFAULT);
    uv_loop_close(&service->loop);
}

static bool run(Service *service, Error *error)
{
    const Options *options = &service->options;
    if (!service->alarm)
        return error_set(error, ERROR_SYSTEM, "cannot make a timer: %s", strerror(errno));
    if (!loaded_fleet_read(&service->current, options, error) ||
        (options->journal_path && !journal_open(&service->journal, options->journal_path, error)))
        return false;
    service->log =
        log_open(STDOUT_FILENO, party_name(service->current.fleet, service->current.party), options->json);
    query_guard_init(&service->guard, clock_utc_ms());
    if (!open_fleet(service, &service->current, error))
        return false;
    uv_prepare_start(&service->before_sleep, before_sleep);
    uv_run(&service->loop, UV_RUN_DEFAULT);
    log_traffic(service);
    return true;
}

int service_main(const ServiceHooks *hooks, int argc, char **argv)
{
    Error error;
    Service service = {.hooks = hooks, .leave_by_ms = TIME_NEVER, .started_ms = clock_elapsed_ms()};
    int status;
    if (!options_parse(&service.options, &hooks->program, argc, argv, &status))
        return status;
    status = uv_loop_init(&service.loop);
    if (status != 0) {
        error_set(&error, ERROR_SYSTEM, "cannot make an event loop: %s", uv_strerror(status));
        return error_report(&error);
    }
    begin_loop(&service);
    if (!run(&service, &error))
        service.exit_status = error_report(&error);
    end_loop(&service);
    log_close(service.log);
    journal_close(&service.journal);
    loaded_fleet_free(&service.current);
    loaded_fleet_free(&service.next);
    return service.exit_status;
}
