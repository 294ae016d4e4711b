#include "coordinator/http/api.h"

#include <inttypes.h>
#include <microhttpd.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"
#include "coordinator/desk/status.h"
#include "coordinator/http/metrics.h"
#include "coordinator/http/timelines.h"
#include "coordinator/store/history.h"
#include "coordinator/web/assets.h"

/* Each of these leaves its result alone if the argument is absent. */
static bool time_argument(const HttpRequest *request, const char *name, int64_t *time_ms, Error *error)
{
    const char *text = http_argument(request, name);
    return !text || scalar_parse_time(text, time_ms) ||
           error_set(error, ERROR_INPUT, "'%s' must be a time, in ISO 8601 or since 1970", name);
}

static bool count_argument(const HttpRequest *request, const char *name, int64_t most, int64_t *count,
                           Error *error)
{
    const char *text = http_argument(request, name);
    double number = 0;
    if (text && (!scalar_parse_number(text, &number) || number < 1 || number > (double)most))
        return error_set(error, ERROR_INPUT, "'%s' must be a number from 1 to %" PRId64, name, most);
    if (text)
        *count = (int64_t)number;
    return true;
}

static json_t *get_status(const Api *api, const HttpRequest *request, Error *error)
{
    (void)request;
    (void)error;
    json_t *status = status_json(api->desk);
    json_object_set_new(status, "alerts", outbox_json(api->outbox));
    return status;
}

static json_t *get_layout(const Api *api, const HttpRequest *request, Error *error)
{
    (void)request;
    (void)error;
    return layout_json(api->desk->fleet);
}

static json_t *get_traffic(const Api *api, const HttpRequest *request, Error *error)
{
    (void)request;
    (void)error;
    return json_pack("{so}", "series", ledger_series_json(api->desk->ledger));
}

static json_t *get_incidents(const Api *api, const HttpRequest *request, Error *error)
{
    HistoryFilter filter = HISTORY_EVERYTHING;
    filter.name = http_argument(request, "sensor");
    filter.closed_only = http_argument(request, "closed") != NULL;
    if (!time_argument(request, "from", &filter.first_ms, error) ||
        !time_argument(request, "to", &filter.last_ms, error) ||
        !count_argument(request, "before", INT64_C(1) << 53, &filter.before_id, error) ||
        !count_argument(request, "limit", HISTORY_PAGE, &filter.limit, error))
        return NULL;
    return json_pack("{so}", "incidents",
                     history_find(api->desk->database, api->desk->fleet, &filter, error));
}

/* The last day, unless the request says otherwise. Nothing is known of the future. */
static bool read_span(const Api *api, const HttpRequest *request, Span *span, Error *error)
{
    *span = (Span){-1, api->desk->now_ms};
    if (!time_argument(request, "from", &span->first_ms, error) ||
        !time_argument(request, "to", &span->last_ms, error))
        return false;
    span->last_ms = earlier(span->last_ms, api->desk->now_ms);
    span->first_ms = http_argument(request, "from") ? span->first_ms : span->last_ms - DAY_MS;
    return span->first_ms <= span->last_ms ||
           error_set(error, ERROR_INPUT, "'from' is after 'to', or in the future");
}

static json_t *get_timelines(const Api *api, const HttpRequest *request, Error *error)
{
    Span span;
    return read_span(api, request, &span, error)
               ? timelines_json(api->desk, http_argument(request, "sensor"), span, error)
               : NULL;
}

static json_t *get_strips(const Api *api, const HttpRequest *request, Error *error)
{
    Span span;
    int64_t cells = 100;
    if (!read_span(api, request, &span, error) ||
        !count_argument(request, "cells", MAX_STRIP_CELLS, &cells, error))
        return NULL;
    return strips_json(api->desk, http_argument(request, "subjects"), span, cells, error);
}

static json_t *get_pictures(const Api *api, const HttpRequest *request, Error *error)
{
    Span span;
    int64_t limit = 100;
    if (!read_span(api, request, &span, error) ||
        !count_argument(request, "limit", HISTORY_PAGE, &limit, error))
        return NULL;
    json_t *pictures = gallery_find(api->desk->database, span.first_ms, span.last_ms, limit);
    return database_checked(api->desk->database, json_pack("{so}", "pictures", pictures), error);
}

static json_t *post_survey(const Api *api, const HttpRequest *request, Error *error)
{
    (void)request;
    if (api->desk->fleet->gossip.enabled)
        return json_pack("{sI}", "generation",
                         survey_request(coordinator_survey(api->desk->core), api->desk->now_ms));
    error_set(error, ERROR_INPUT, "gossip is off in the fleet file");
    return NULL;
}

static json_t *post_mute(const Api *api, const HttpRequest *request, Error *error)
{
    const char *name = http_argument(request, "name"), *duration = http_argument(request, "for");
    int64_t until_ms = 0, duration_ms = 0;
    if (!name || !duration == !http_argument(request, "until") ||
        (duration && !scalar_parse_duration(duration, &duration_ms))) {
        error_set(error, ERROR_INPUT,
                  "the query string needs 'name', and either 'for' (such as 2h, or 0) or 'until'");
        return NULL;
    }
    if (duration_ms > 0)
        until_ms = api->desk->now_ms + duration_ms;
    if (!time_argument(request, "until", &until_ms, error) || !desk_mute(api->desk, name, until_ms, error))
        return NULL;
    return json_pack("{ss so?}", "name", name, "until_ms",
                     until_ms > api->desk->now_ms ? json_integer(until_ms) : NULL);
}

static json_t *post_test_alert(const Api *api, const HttpRequest *request, Error *error)
{
    (void)request;
    json_t *id = json_sprintf("%s-test-%" PRId64, store_identity(api->desk->store), api->desk->now_ms);
    json_t *alert =
        json_pack("{ss sO ss}", "event", "test", "id", id, "text", "This is a test alert from oddout.");
    if (outbox_send(api->outbox, alert, true))
        return json_pack("{so}", "id", id);
    json_decref(id);
    if (api->desk->fleet->coordinator.alert.command)
        error_set(error, ERROR_SYSTEM, "too many alerts are waiting");
    else
        error_set(error, ERROR_INPUT, "the coordinator has no alert command; set coordinator.alert.command");
    return NULL;
}

static json_t *get_alerts(const Api *api, const HttpRequest *request, Error *error)
{
    (void)request;
    (void)error;
    return outbox_json(api->outbox);
}

typedef struct {
    const char *path;
    bool is_post;
    json_t *(*answer)(const Api *api, const HttpRequest *request, Error *error); /* NULL on failure */
} Route;

static const Route routes[] = {
    {"/api/status", false, get_status},         {"/api/layout", false, get_layout},
    {"/api/incidents", false, get_incidents},   {"/api/timelines", false, get_timelines},
    {"/api/strips", false, get_strips},         {"/api/traffic", false, get_traffic},
    {"/api/alerts", false, get_alerts},         {"/api/mute", true, post_mute},
    {"/api/test-alert", true, post_test_alert}, {"/api/pictures", false, get_pictures},
    {"/api/survey", true, post_survey},
};

static HttpReply follow(const Api *api, const Route *route, const HttpRequest *request)
{
    if (request->is_post != route->is_post)
        return http_error_reply(MHD_HTTP_METHOD_NOT_ALLOWED, route->is_post ? "use POST" : "use GET");
    Error error = {ERROR_SYSTEM, "the answer cannot be written as JSON"};
    json_t *form = route->answer(api, request, &error);
    if (form)
        return http_json_reply(MHD_HTTP_OK, form);
    return http_error_reply(error.kind == ERROR_INPUT ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_SERVICE_UNAVAILABLE,
                            error.message);
}

static HttpReply health(const Api *api)
{
    const Error *failure = &api->desk->store_failure;
    if (failure->kind == ERROR_NONE)
        return http_text_reply(MHD_HTTP_OK, "text/plain", memory_copy_text("ok\n"));
    return http_text_reply(MHD_HTTP_SERVICE_UNAVAILABLE, "text/plain; charset=utf-8",
                           memory_format("cannot write the store: %s\n", failure->message));
}

static HttpReply metrics(const Api *api)
{
    json_t *status = get_status(api, NULL, NULL);
    char *text = metrics_render(status);
    json_decref(status);
    return http_text_reply(MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", text);
}

static HttpReply page(const char *path)
{
    for (const Asset *asset = assets; asset->path; asset++)
        if (strcmp(asset->path, strcmp(path, "/") == 0 ? "/index.html" : path) == 0)
            return http_text_reply(MHD_HTTP_OK, asset->type, memory_copy_text((const char *)asset->text));
    return http_error_reply(MHD_HTTP_NOT_FOUND, "there is nothing at this path");
}

HttpReply api_answer(const Api *api, const HttpRequest *request)
{
    for (const Route *route = routes; route < routes + COUNT_OF(routes); route++)
        if (strcmp(route->path, request->path) == 0)
            return follow(api, route, request);
    if (strcmp(request->path, "/healthz") == 0)
        return health(api);
    return strcmp(request->path, "/metrics") == 0 ? metrics(api) : page(request->path);
}
