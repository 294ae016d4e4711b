#include "daemon/sources/subscriber.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/clock.h"
#include "daemon/sources/mosquitto_library.h"

enum {
    KEEPALIVE_S = 30,
    LOOP_MS = 10000,
    FIRST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 10000,
    SUBSCRIPTION_REFUSED = 0x80,
    MAX_PASSWORD = 4096,
};

struct Subscriber {
    const MosquittoLibrary *library;
    int socket;
    MqttSettings settings;
    char *password;
    char **filters;
    uint32_t filter_count, answered;
    int pause_ms;
    char cause[256]; /* the first that was given for this connection's failure */
};

static void report(const Subscriber *subscriber, News news, const char *topic, const void *text, size_t size)
{
    news.time_ms = clock_utc_ms();
    struct iovec parts[] = {
        {&news, sizeof news},
        {(void *)topic, strlen(topic) + 1},
        {(void *)text, size > MAX_MESSAGE ? MAX_MESSAGE + 1 : size},
    };
    sendmsg(subscriber->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)},
            MSG_NOSIGNAL);
}

static void report_trouble(const Subscriber *subscriber, const char *topic, const char *cause)
{
    report(subscriber, (News){NEWS_TROUBLE}, topic, cause, strlen(cause));
}

static void note_cause(Subscriber *subscriber, const char *cause)
{
    if (!subscriber->cause[0])
        snprintf(subscriber->cause, sizeof subscriber->cause, "%s", cause);
}

static void on_connected(struct mosquitto *client, void *context, int refusal)
{
    Subscriber *subscriber = context;
    if (refusal)
        note_cause(subscriber, subscriber->library->connack_string(refusal));
    for (uint32_t i = 0; !refusal && i < subscriber->filter_count; i++)
        subscriber->library->subscribe(client, NULL, subscriber->filters[i], 0);
}

static void on_subscribed(struct mosquitto *client, void *context, int id, int count, const int *granted)
{
    (void)client;
    Subscriber *subscriber = context;
    /* A new client numbers its requests from 1. */
    if (count > 0 && granted[0] >= SUBSCRIPTION_REFUSED && id >= 1 &&
        (uint32_t)id <= subscriber->filter_count)
        report_trouble(subscriber, subscriber->filters[id - 1], "the broker refuses the subscription to ");
    if (++subscriber->answered == subscriber->filter_count) {
        subscriber->pause_ms = FIRST_PAUSE_MS;
        report(subscriber, (News){NEWS_SUBSCRIBED}, "", "", 0);
    }
}

static void on_message(struct mosquitto *client, void *context, const struct mosquitto_message *message)
{
    (void)client;
    report(context, (News){NEWS_MESSAGE, message->retain}, message->topic, message->payload,
           (size_t)message->payloadlen);
}

/* Only the log says why TLS failed. */
static void on_log(struct mosquitto *client, void *context, int level, const char *text)
{
    (void)client;
    if (level == MOSQ_LOG_ERR)
        note_cause(context, text);
}

static int set_up_tls(const Subscriber *subscriber, struct mosquitto *client)
{
    const MqttSettings *settings = &subscriber->settings;
    return subscriber->library->tls_set(client, settings->ca_file,
                                        settings->ca_file ? NULL : "/etc/ssl/certs",
                                        settings->certificate_file, settings->key_file, NULL);
}

static int connect_client(const Subscriber *subscriber, struct mosquitto *client)
{
    const MosquittoLibrary *library = subscriber->library;
    const MqttSettings *settings = &subscriber->settings;
    library->connect_callback_set(client, on_connected);
    library->subscribe_callback_set(client, on_subscribed);
    library->message_callback_set(client, on_message);
    if (settings->tls)
        library->log_callback_set(client, on_log);
    int failure = library->username_pw_set(client, settings->username, subscriber->password);
    if (!failure && settings->tls)
        failure = set_up_tls(subscriber, client);
    return failure ? failure
                   : library->connect(client, settings->broker.host, settings->broker.port, KEEPALIVE_S);
}

static bool is_dismissed(const Subscriber *subscriber, int wait_ms)
{
    return poll(&(struct pollfd){subscriber->socket, POLLIN}, 1, wait_ms) > 0;
}

static void run_connection(Subscriber *subscriber)
{
    const MosquittoLibrary *library = subscriber->library;
    subscriber->cause[0] = '\0';
    subscriber->answered = 0;
    struct mosquitto *client = library->new (NULL, true, subscriber);
    int failure = client ? connect_client(subscriber, client) : MOSQ_ERR_ERRNO;
    while (!failure && !is_dismissed(subscriber, 0))
        failure = library->loop(client, LOOP_MS, 1);
    if (failure) {
        note_cause(subscriber,
                   failure == MOSQ_ERR_KEEPALIVE ? "it does not answer" : library->strerror(failure));
        report_trouble(subscriber, "", subscriber->cause);
    } else {
        library->disconnect(client);
    }
    library->destroy(client);
}

void subscriber_run(void *context)
{
    Subscriber *subscriber = context;
    for (int wait_ms = 0; !is_dismissed(subscriber, wait_ms);) {
        run_connection(subscriber);
        wait_ms = subscriber->pause_ms;
        subscriber->pause_ms = (int)earlier(2 * (int64_t)wait_ms, LONGEST_PAUSE_MS);
    }
}

static bool read_password(Subscriber *subscriber, const char *path, Error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
    char *password = subscriber->password = memory_new(MAX_PASSWORD + 1, 1);
    bool read = fgets(password, MAX_PASSWORD + 1, file) != NULL;
    fclose(file);
    password[strcspn(password, "\r\n")] = '\0';
    return (read && password[0]) ||
           error_set(error, ERROR_INPUT, "%s: expected a password on the first line", path);
}

static bool copy_path(const char *path, char **copy, Error *error)
{
    *copy = memory_copy_text(path);
    return !path || access(path, R_OK) == 0 || error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
}

static void add_filter(Subscriber *subscriber, const char *filter)
{
    for (uint32_t i = 0; i < subscriber->filter_count; i++)
        if (strcmp(subscriber->filters[i], filter) == 0)
            return;
    *APPEND(subscriber->filters, subscriber->filter_count) = memory_copy_text(filter);
}

Subscriber *subscriber_new(const Stream *stream, int socket, Error *error)
{
    const MqttSettings *from = &stream->source->mqtt;
    Subscriber *subscriber = memory_new(1, sizeof *subscriber);
    *subscriber = (Subscriber){mosquitto_library(error), socket, .pause_ms = FIRST_PAUSE_MS};
    MqttSettings *to = &subscriber->settings;
    to->broker = (HostPort){memory_copy_text(from->broker.host), from->broker.port};
    to->username = memory_copy_text(from->username);
    to->tls = from->tls;
    for (uint32_t i = 0; i < stream->feed_count; i++)
        add_filter(subscriber, stream->feeds[i]->source->mqtt.subscription);
    if (subscriber->library && copy_path(from->ca_file, &to->ca_file, error) &&
        copy_path(from->certificate_file, &to->certificate_file, error) &&
        copy_path(from->key_file, &to->key_file, error) &&
        (!from->password_file || read_password(subscriber, from->password_file, error)))
        return subscriber;
    subscriber_free(subscriber);
    return NULL;
}

void subscriber_free(void *context)
{
    Subscriber *subscriber = context;
    close(subscriber->socket);
    mqtt_settings_free(&subscriber->settings);
    if (subscriber->password)
        explicit_bzero(subscriber->password, MAX_PASSWORD);
    free(subscriber->password);
    for (uint32_t i = 0; i < subscriber->filter_count; i++)
        free(subscriber->filters[i]);
    free(subscriber->filters);
    free(subscriber);
}
