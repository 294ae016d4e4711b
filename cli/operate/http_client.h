/* One blocking HTTP/1.0 request, which is all that the coordinator's API needs. */
#pragma once

#include "common/base/error.h"
#include "common/fleet/host_port.h"

typedef struct {
    int status; /* 0 if the answer is not HTTP */
    char *body; /* the caller frees it */
} HttpAnswer;

/* `token` may be NULL. It fails if the server is silent for some seconds. */
bool http_ask(const HostPort *address, const char *method, const char *target, const char *token,
              HttpAnswer *answer, Error *error);

/* For a query string. The caller frees it. */
char *http_escape(const char *text);
