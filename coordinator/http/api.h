/* What each path answers. docs/http.md describes them. */
#pragma once

#include "coordinator/alerts/outbox.h"
#include "coordinator/desk/desk.h"
#include "coordinator/http/server.h"

typedef struct {
    Desk *desk;
    Outbox *outbox;
} Api;

HttpReply api_answer(const Api *api, const HttpRequest *request);
