/* HTTP on the loop's own thread: who may ask, and how long they may take. */
#pragma once

#include <jansson.h>
#include <uv.h>

#include "common/fleet/fleet.h"

typedef struct HttpServer HttpServer;
struct MHD_Connection;

/* It has passed the check of the token. */
typedef struct {
    const char *path;
    bool is_post; /* else GET or HEAD */
    struct MHD_Connection *connection;
} HttpRequest;

typedef struct {
    unsigned status;
    const char *type;
    char *body; /* the server frees it */
    size_t size;
} HttpReply;

typedef HttpReply (*HttpHandler)(void *context, const HttpRequest *request);

/* A host that is a name means every address. NULL on failure. */
HttpServer *http_server_new(uv_loop_t *loop, const HostPort *address, const Fleet *fleet, HttpHandler handler,
                            void *context, Error *error);
void http_server_free(HttpServer *server);

/* From the query string; NULL if it is absent. */
const char *http_argument(const HttpRequest *request, const char *name);

/* These two take over the text or the JSON. */
HttpReply http_text_reply(unsigned status, const char *type, char *text);
HttpReply http_json_reply(unsigned status, json_t *form);
/* {"error": message} */
HttpReply http_error_reply(unsigned status, const char *message);
