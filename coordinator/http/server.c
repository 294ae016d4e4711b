#include "coordinator/http/server.h"

#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/address.h"
#include "common/io/printable.h"
#include "coordinator/http/token.h"

enum {
    MAX_CONNECTIONS = 64,
    CROWDED = MAX_CONNECTIONS - 8, /* from here on a newcomer pushes out the longest waiting */
    CONNECTION_BYTES = 16 << 10,   /* for the request's line and headers */
    MAX_BODY_BYTES = 1024,
    ASK_MS = 5000,   /* for a whole request, however steadily it trickles in */
    TAKE_MS = 30000, /* for reading the reply */
};

typedef struct {
    int socket;
    int64_t deadline_ms; /* in the loop's time; 0 for a free place, TIME_NEVER once it is cut off */
} Visitor;

struct HttpServer {
    uv_poll_t poll;
    uv_timer_t timer;
    int open_handles;
    struct MHD_Daemon *daemon;
    bool on_loopback;
    bool has_new_room; /* a full server listens again only in its next run */
    Tokens tokens;
    HttpHandler handler;
    void *context;
    Visitor visitors[MAX_CONNECTIONS];
};

HttpReply http_text_reply(unsigned status, const char *type, char *text)
{
    return (HttpReply){status, type, text, strlen(text)};
}

HttpReply http_json_reply(unsigned status, json_t *form)
{
    char *text = json_dumps(form, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(form);
    return http_text_reply(status, "application/json", text ? text : memory_copy_text("null"));
}

HttpReply http_error_reply(unsigned status, const char *message)
{
    char *text = printable_copy(message);
    json_t *form = json_pack("{ss}", "error", text);
    free(text);
    return http_json_reply(status, form);
}

const char *http_argument(const HttpRequest *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static const char *header(const HttpRequest *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

/* A page elsewhere can point its own name at 127.0.0.1, but it cannot choose the Host header. */
static bool names_this_host(const char *host)
{
    HostPort address = {0};
    Origin origin;
    bool literal = !host || (scalar_parse_host_port(host, 80, &address) && origin_parse(&origin, &address));
    free(address.host);
    return literal;
}

static bool has_password(const HttpServer *server, const HttpRequest *request)
{
    char *password = NULL;
    MHD_free(MHD_basic_auth_get_username_password(request->connection, &password));
    bool accepted = password && tokens_accept(&server->tokens, password);
    MHD_free(password);
    return accepted;
}

/* NULL if the request may go ahead. */
static const char *find_refusal(const HttpServer *server, const HttpRequest *request)
{
    const char *credentials = header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    if (credentials && strncasecmp(credentials, "Bearer ", 7) == 0)
        return tokens_accept(&server->tokens, credentials + 7) ? NULL : "the token is not this fleet's";
    /* A browser would send a password along with any other site's form, so it is good for reading only. */
    if (request->is_post)
        return "a change needs the header 'Authorization: Bearer TOKEN'; see 'oddout status --token'";
    if ((server->on_loopback && names_this_host(header(request, MHD_HTTP_HEADER_HOST))) ||
        has_password(server, request))
        return NULL;
    return "this address needs the token, which 'oddout status --token' prints";
}

static bool has_large_body(const HttpRequest *request)
{
    const char *length = header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING) ||
           (length && strtoull(length, NULL, 10) > MAX_BODY_BYTES);
}

static enum MHD_Result send_reply(const HttpRequest *request, HttpReply reply)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(reply.size, reply.body, MHD_RESPMEM_MUST_FREE);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, reply.type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(
        response, "Content-Security-Policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; " /* dygraphs writes its styles */
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
    if (reply.status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE,
                                request->is_post ? "Bearer"
                                                 : "Basic realm=\"oddout: any name, and the token\"");
    enum MHD_Result result = MHD_queue_response(request->connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

static void allow_time(const HttpServer *server, struct MHD_Connection *connection, int64_t time_ms)
{
    Visitor *visitor =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (visitor)
        visitor->deadline_ms = (int64_t)uv_now(server->timer.loop) + time_ms;
}

static HttpReply answer(const HttpServer *server, const HttpRequest *request, const char *method)
{
    if (!request->is_post && strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return http_error_reply(MHD_HTTP_METHOD_NOT_ALLOWED, "only GET, HEAD and POST are served");
    const char *refusal = find_refusal(server, request);
    return refusal ? http_error_reply(MHD_HTTP_UNAUTHORIZED, refusal)
                   : server->handler(server->context, request);
}

/* Called after the headers, for each piece of the body, and at the end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_size, void **begun)
{
    (void)version;
    (void)body;
    HttpServer *server = context;
    HttpRequest request = {path, strcmp(method, "POST") == 0, connection};
    if (!*begun && has_large_body(&request))
        return send_reply(&request,
                          http_error_reply(MHD_HTTP_CONTENT_TOO_LARGE, "arguments go in the query string"));
    if (!*begun || *body_size > 0) {
        *begun = server;
        *body_size = 0;
        return MHD_YES;
    }
    allow_time(server, connection, TAKE_MS);
    return send_reply(&request, answer(server, &request, method));
}

static void on_completed(void *context, struct MHD_Connection *connection, void **begun,
                         enum MHD_RequestTerminationCode code)
{
    (void)begun;
    (void)code;
    allow_time(context, connection, ASK_MS);
}

static void cut_off(Visitor *visitor)
{
    shutdown(visitor->socket, SHUT_RDWR);
    visitor->deadline_ms = TIME_NEVER;
}

static Visitor *admit(HttpServer *server, struct MHD_Connection *connection)
{
    Visitor *place = NULL, *oldest = NULL;
    int present = 0;
    for (Visitor *visitor = server->visitors; visitor < server->visitors + MAX_CONNECTIONS; visitor++) {
        present += visitor->deadline_ms != 0;
        if (visitor->deadline_ms == 0)
            place = visitor;
        else if (!oldest || visitor->deadline_ms < oldest->deadline_ms)
            oldest = visitor;
    }
    if (oldest && present >= CROWDED)
        cut_off(oldest);
    if (place)
        *place = (Visitor){MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                           (int64_t)uv_now(server->timer.loop) + ASK_MS};
    return place;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **visitor,
                          enum MHD_ConnectionNotificationCode code)
{
    HttpServer *server = context;
    server->has_new_room |= code == MHD_CONNECTION_NOTIFY_CLOSED;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *visitor = admit(server, connection);
    else if (*visitor)
        *(Visitor *)*visitor = (Visitor){0};
}

static void serve(uv_timer_t *timer)
{
    HttpServer *server = timer->data;
    server->has_new_room = false;
    MHD_run(server->daemon);
    int64_t now_ms = (int64_t)uv_now(timer->loop), due_ms = server->has_new_room ? now_ms : TIME_NEVER;
    for (Visitor *visitor = server->visitors; visitor < server->visitors + MAX_CONNECTIONS; visitor++) {
        if (visitor->deadline_ms != 0 && visitor->deadline_ms <= now_ms)
            cut_off(visitor);
        if (visitor->deadline_ms != 0)
            due_ms = earlier(due_ms, earlier(visitor->deadline_ms, now_ms + ASK_MS));
    }
    MHD_UNSIGNED_LONG_LONG wait_ms;
    if (MHD_get_timeout(server->daemon, &wait_ms) == MHD_YES)
        due_ms = earlier(due_ms, now_ms + (int64_t)wait_ms);
    if (due_ms != TIME_NEVER)
        uv_timer_start(timer, serve, (uint64_t)later(1, due_ms - now_ms), 0);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    serve(&((HttpServer *)poll->data)->timer);
}

/* Negative on failure, with errno set. */
static int listen_on(const Origin *origin)
{
    int family = origin_family(origin), on = 1;
    SocketAddress address = origin_to_socket(origin, family);
    int listener = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return listener;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(listener, &address.any, family == AF_INET ? sizeof address.v4 : sizeof address.v6) == 0 &&
        listen(listener, 128) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

static bool start_daemon(HttpServer *server, const HostPort *address, Error *error)
{
    Origin origin;
    if (!origin_parse(&origin, address))
        origin = origin_wildcard(address->port);
    server->on_loopback = origin_is_loopback(&origin);
    int listener = listen_on(&origin);
    if (listener >= 0)
        server->daemon = MHD_start_daemon(
            MHD_USE_EPOLL, 0, NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET, listener,
            MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
            (size_t)CONNECTION_BYTES, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
            MHD_OPTION_NOTIFY_COMPLETED, on_completed, server, MHD_OPTION_END);
    return server->daemon ||
           error_set(error, ERROR_SYSTEM, "cannot serve HTTP on %s: %s; see coordinator.http",
                     scalar_format_host_port(address).text, strerror(errno));
}

HttpServer *http_server_new(uv_loop_t *loop, const HostPort *address, const Fleet *fleet, HttpHandler handler,
                            void *context, Error *error)
{
    HttpServer *server = memory_new(1, sizeof *server);
    *server = (HttpServer){.open_handles = 2, .handler = handler, .context = context};
    if (!tokens_load(&server->tokens, fleet, error) || !start_daemon(server, address, error)) {
        tokens_free(&server->tokens);
        free(server);
        return NULL;
    }
    uv_timer_init(loop, &server->timer);
    uv_poll_init(loop, &server->poll,
                 MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    server->timer.data = server->poll.data = server;
    uv_poll_start(&server->poll, UV_READABLE, on_ready);
    return server;
}

static void on_closed(uv_handle_t *handle)
{
    HttpServer *server = handle->data;
    if (--server->open_handles == 0)
        free(server);
}

void http_server_free(HttpServer *server)
{
    if (!server)
        return;
    uv_close((uv_handle_t *)&server->poll, on_closed);
    uv_close((uv_handle_t *)&server->timer, on_closed);
    MHD_stop_daemon(server->daemon);
    tokens_free(&server->tokens);
}
