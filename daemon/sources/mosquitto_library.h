/* libmosquitto, loaded on first use: it brings OpenSSL, which would double the memory of a node without MQTT.
 */
#pragma once

#include <mosquitto.h>

#include "common/base/error.h"

// clang-format off
#define MOSQUITTO_FUNCTIONS(EACH) \
    EACH(lib_init) EACH(new) EACH(destroy) \
    EACH(username_pw_set) EACH(tls_set) EACH(connect) \
    EACH(disconnect) EACH(subscribe) EACH(loop) \
    EACH(connect_callback_set) EACH(subscribe_callback_set) EACH(message_callback_set) \
    EACH(log_callback_set) EACH(strerror) EACH(connack_string)
// clang-format on

#define MOSQUITTO_MEMBER(name) __typeof__(mosquitto_##name) *(name);

typedef struct {
    MOSQUITTO_FUNCTIONS(MOSQUITTO_MEMBER)
} MosquittoLibrary;

/* It stays loaded. Call this from the loop's thread. */
const MosquittoLibrary *mosquitto_library(Error *error);
