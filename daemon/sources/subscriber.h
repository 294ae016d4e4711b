/* A connection to an MQTT broker that keeps coming back. libmosquitto blocks on DNS and on connecting, so
 * this is a worker's job, and it reports by packets on a socket. */
#pragma once

#include "daemon/sources/stream.h"

typedef enum {
    NEWS_MESSAGE,
    NEWS_SUBSCRIBED,
    NEWS_TROUBLE,
} NewsKind;

/* After it come a topic and a zero byte, then the payload or the trouble's cause. */
typedef struct {
    NewsKind kind;
    bool retained;
    int64_t time_ms;
} News;

typedef struct Subscriber Subscriber;

/* Copies what it needs of the stream's settings, and takes over the socket. */
Subscriber *subscriber_new(const Stream *stream, int socket, Error *error);

/* Until the other end of the socket is closed. */
void subscriber_run(void *context);
void subscriber_free(void *context);
