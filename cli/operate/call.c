#include "cli/operate/call.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "cli/operate/http_client.h"
#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/io/address.h"
#include "common/io/clock.h"
#include "common/io/printable.h"
#include "common/io/udp.h"
#include "coordinator/desk/forms.h"

static bool choose_address(Call *call, const char *flag, Error *error)
{
    const CoordinatorSettings *settings = &call->fleet->coordinator;
    Origin origin;
    call->http = &call->http_flag;
    if (flag)
        return scalar_parse_host_port(flag, DEFAULT_HTTP_PORT, &call->http_flag) ||
               error_set(error, ERROR_INPUT, "--http needs HOST:PORT, not '%s'", flag);
    if (settings->http.host && origin_parse(&origin, &settings->http) && origin_is_wildcard(&origin))
        call->http_flag = (HostPort){memory_copy_text(settings->address.host), settings->http.port};
    else
        call->http = &settings->http;
    return true;
}

static bool open_call(Call *call, const char *fleet_path, const char *http, Error *error)
{
    call->fleet = config_load(fleet_path, (ConfigOptions){.sources_of = ""}, &call->without_token);
    if (!call->fleet)
        call->fleet = config_load(fleet_path, (ConfigOptions){.sources_of = "", .without_keys = true}, error);
    if (!call->fleet)
        return false;
    tokens_load(&call->tokens, call->fleet, &call->without_token);
    return choose_address(call, http, error);
}

int call_main(int argc, char **argv, const CallSyntax *syntax, CallBody body, void *context)
{
    Error error;
    const char *http = NULL;
    const ProgramFlag common[] = {
        {"http", "HOST:PORT", "Where the coordinator is, if not where the fleet file says", &http},
        {NULL},
    };
    Usage usage = {syntax->program,
                   syntax->name ? "FLEET.yaml NAME" : "FLEET.yaml",
                   syntax->summary,
                   syntax->name ? 2 : 1,
                   {syntax->flags, common}};
    int status;
    char **operands = flags_read(&usage, argc, argv, &status);
    if (!operands)
        return status;
    if (syntax->name)
        *syntax->name = operands[1];
    Call call = {0};
    bool done = open_call(&call, operands[0], http, &error) && body(&call, context, &error) &&
                (fflush(stdout) == 0 ||
                 error_set(&error, ERROR_SYSTEM, "cannot write the output: %s", strerror(errno)));
    tokens_free(&call.tokens);
    free(call.http_flag.host);
    if (call.fleet)
        fleet_free(call.fleet);
    return done ? 0 : error_report(&error);
}

static char *target_of(const char *path, json_t *arguments)
{
    char *target = memory_copy_text(path);
    for (void *at = json_object_iter(arguments); at; at = json_object_iter_next(arguments, at)) {
        const json_t *value = json_object_iter_value(at);
        char *text = json_is_string(value) ? http_escape(json_string_value(value))
                                           : memory_format("%" PRId64, (int64_t)json_integer_value(value));
        char *longer = memory_format("%s%c%s=%s", target, strchr(target, '?') ? '&' : '?',
                                     json_object_iter_key(at), text);
        free(text);
        free(target);
        target = longer;
    }
    json_decref(arguments);
    return target;
}

static void explain_refusal(const Call *call, const HttpAnswer *answer, Error *error)
{
    json_t *form = json_loads(answer->body, 0, NULL);
    char *cause = printable_copy(field_text(form, "error"));
    ScalarText at = scalar_format_host_port(call->http);
    if (answer->status == 401 && !call->tokens.texts[0])
        *error = call->without_token;
    else if (answer->status == 400 && *cause)
        error_set(error, ERROR_INPUT, "%s", cause);
    else
        error_set(error, ERROR_SYSTEM, "%s answers with status %d: %s", at.text, answer->status,
                  *cause ? cause : "it is not an oddout coordinator");
    free(cause);
    json_decref(form);
}

static void explain_silence(const Call *call, const Error *cause, Error *error)
{
    const HostPort *coordinator = &call->fleet->coordinator.address;
    ScalarText at = scalar_format_host_port(call->http);
    Origin origin;
    if (origin_parse(&origin, call->http) && origin_is_loopback(&origin) && address_is_elsewhere(coordinator))
        error_set(error, ERROR_SYSTEM,
                  "nothing answers at %s, and the coordinator is on %s: run this there, or give it an "
                  "'http' address that this host can reach",
                  at.text, coordinator->host);
    else
        error_set(error, ERROR_SYSTEM, "the coordinator is down, or out of reach at %s: %s", at.text,
                  cause->message);
}

char *call_text(Call *call, const char *method, const char *path, json_t *arguments, Error *error)
{
    char *target = target_of(path, arguments);
    HttpAnswer answer = {0};
    Error cause;
    call->unanswered = true;
    if (!call->http->host)
        error_set(error, ERROR_INPUT,
                  "this command needs HTTP, but the fleet file says 'coordinator: {http: off}'");
    else if (!http_ask(call->http, method, target, call->tokens.texts[0], &answer, &cause))
        explain_silence(call, &cause, error);
    else
        call->unanswered = false;
    free(target);
    if (call->unanswered || answer.status == 200)
        return answer.body;
    explain_refusal(call, &answer, error);
    free(answer.body);
    return NULL;
}

json_t *call_json(Call *call, const char *method, const char *path, json_t *arguments, Error *error)
{
    char *text = call_text(call, method, path, arguments, error);
    json_t *form = text ? json_loads(text, 0, NULL) : NULL;
    if (text && !form)
        error_set(error, ERROR_SYSTEM, "%s does not answer in JSON",
                  scalar_format_host_port(call->http).text);
    free(text);
    return form;
}

bool call_time_flag(const char *flag, const char *text, int direction, int64_t *time_ms, Error *error)
{
    int64_t duration_ms;
    if (text && scalar_parse_duration(text, &duration_ms))
        *time_ms = later(0, clock_utc_ms() + direction * duration_ms);
    else if (text && !scalar_parse_time(text, time_ms))
        return error_set(error, ERROR_INPUT,
                         "--%s needs a duration such as 2h or a time such as 2027-03-01T03:00, not '%s'",
                         flag, text);
    return true;
}
