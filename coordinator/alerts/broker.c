#include "coordinator/alerts/broker.h"

#include <mosquitto.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/io/clock.h"
#include "common/io/resolver.h"
#include "coordinator/alerts/secret.h"

enum {
    KEEPALIVE_S = 30,
    RECONNECT_MS = 3000,
};

struct Broker {
    const PublishSettings *settings;
    Log *log;
    RateLimit complaints;
    Resolver *resolver;
    struct mosquitto *client;
    bool connected, is_new;
    int64_t retry_ms;
};

static void complain(Broker *broker, const char *cause)
{
    log_limited(broker->log, &broker->complaints, LEVEL_WARNING, "mqtt_failed", NULL,
                "cannot publish to %s: %s", scalar_format_host_port(&broker->settings->broker).text, cause);
}

static void on_connect(struct mosquitto *client, void *context, int code)
{
    (void)client;
    Broker *broker = context;
    broker->connected = broker->is_new = code == 0;
    if (code != 0)
        complain(broker, mosquitto_connack_string(code));
}

static bool configure(Broker *broker, Error *error)
{
    const PublishSettings *settings = broker->settings;
    char *password = NULL;
    if (settings->password_file && !(password = secret_read(settings->password_file, error)))
        return false;
    char *status_topic = memory_format("%s/status", settings->topic);
    int result = mosquitto_will_set(broker->client, status_topic, sizeof "offline" - 1, "offline", 1, true);
    if (result == MOSQ_ERR_SUCCESS)
        result = mosquitto_username_pw_set(broker->client, settings->username, password);
    free(status_topic);
    free(password);
    if (result != MOSQ_ERR_SUCCESS)
        return error_set(error, ERROR_INPUT, "coordinator.mqtt: %s", mosquitto_strerror(result));
    if (settings->ca_file &&
        mosquitto_tls_set(broker->client, settings->ca_file, NULL, NULL, NULL, NULL) != MOSQ_ERR_SUCCESS)
        return error_set(error, ERROR_INPUT, "cannot read the certificates in %s", settings->ca_file);
    mosquitto_connect_callback_set(broker->client, on_connect);
    return true;
}

Broker *broker_new(uv_loop_t *loop, const PublishSettings *settings, Log *log, Error *error)
{
    mosquitto_lib_init();
    Broker *broker = memory_new(1, sizeof *broker);
    *broker = (Broker){settings, log, .resolver = resolver_new(loop, log, &settings->broker)};
    broker->client = mosquitto_new(NULL, true, broker);
    if (broker->client ? configure(broker, error)
                       : error_set(error, ERROR_SYSTEM, "cannot make an MQTT client"))
        return broker;
    broker_free(broker);
    return NULL;
}

void broker_free(Broker *broker)
{
    if (!broker)
        return;
    /* No goodbye is sent, so the broker publishes the will. */
    mosquitto_destroy(broker->client);
    mosquitto_lib_cleanup();
    resolver_free(broker->resolver);
    free(broker);
}

static int start_connecting(Broker *broker)
{
    const Origin *address = resolver_address(broker->resolver);
    if (!address || clock_elapsed_ms() < broker->retry_ms)
        return MOSQ_ERR_SUCCESS;
    broker->retry_ms = clock_elapsed_ms() + RECONNECT_MS;
    /* The library would block on a name. TLS needs the name all the same, which has just resolved. */
    char host[INET6_ADDRSTRLEN];
    SocketAddress socket_address = origin_to_socket(address, origin_family(address));
    uv_ip_name(&socket_address.any, host, sizeof host);
    return mosquitto_connect_async(broker->client,
                                   broker->settings->ca_file ? broker->settings->broker.host : host,
                                   broker->settings->broker.port, KEEPALIVE_S);
}

bool broker_service(Broker *broker)
{
    bool has_socket = mosquitto_socket(broker->client) >= 0;
    broker->connected &= has_socket;
    int result = has_socket ? mosquitto_loop(broker->client, 0, 1) : start_connecting(broker);
    if (result != MOSQ_ERR_SUCCESS && result != MOSQ_ERR_CONN_REFUSED)
        complain(broker, mosquitto_strerror(result));
    if (!broker->is_new || !broker_publish(broker, "status", "online", true))
        return false;
    broker->is_new = false;
    log_event(broker->log, LEVEL_INFO, "mqtt_connected", NULL, "publishing to %s",
              scalar_format_host_port(&broker->settings->broker).text);
    return true;
}

bool broker_publish(Broker *broker, const char *subtopic, const char *payload, bool retain)
{
    if (!broker->connected || mosquitto_want_write(broker->client))
        return false;
    char *topic = memory_format("%s/%s", broker->settings->topic, subtopic);
    int result = mosquitto_publish(broker->client, NULL, topic, (int)strlen(payload), payload, 0, retain);
    free(topic);
    if (result != MOSQ_ERR_SUCCESS)
        complain(broker, mosquitto_strerror(result));
    /* A topic that MQTT cannot carry must not hold up the others. */
    return result == MOSQ_ERR_SUCCESS || result == MOSQ_ERR_INVAL || result == MOSQ_ERR_MALFORMED_UTF8;
}
