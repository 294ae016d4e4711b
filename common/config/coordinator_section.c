#include "common/config/coordinator_section.h"

#include <string.h>

#include "common/base/memory.h"

enum {
    DEFAULT_PORT = 7400,
    MQTT_PORT = 1883,
    MQTT_TLS_PORT = 8883,
};

/* One scalar is a line for the shell; a list is a program and its arguments. */
static bool read_command(const Value *command, AlertSettings *alert)
{
    if (!value_list(command))
        return false;
    uint32_t count = value_count(command);
    if (count == 0)
        return value_fail(command, "the command is empty");
    char **word = alert->command = memory_new(count + 3, sizeof(char *));
    if (command->kind == VALUE_SCALAR) {
        *word++ = memory_copy_text("/bin/sh");
        *word++ = memory_copy_text("-c");
    }
    for (uint32_t i = 0; i < count; i++)
        if (!value_text(value_item(command, i), word++))
            return false;
    alert->folder = memory_copy_text(command->document->folder);
    return true;
}

static bool read_alert(const Value *section, AlertSettings *alert)
{
    return !section ||
           (value_keys(section, WORDS("command", "timeout")) && value_require(section, "command") &&
            read_command(value_get(section, "command"), alert) &&
            value_duration(value_get(section, "timeout"), 100, HOUR_MS, &alert->timeout_ms));
}

static bool read_mqtt(const Value *section, PublishSettings *mqtt)
{
    if (!section)
        return true;
    mqtt->topic = memory_copy_text("oddout");
    const Value *topic = value_get(section, "topic"), *password = value_get(section, "password_file");
    if (topic && strpbrk(topic->text, "+#"))
        return value_fail(topic, "a topic to publish to cannot hold + or #");
    return value_keys(section, WORDS("broker", "topic", "username", "password_file", "ca_file")) &&
           value_require(section, "broker") && (!password || value_require(section, "username")) &&
           value_path(value_get(section, "ca_file"), &mqtt->ca_file) &&
           value_host_port(value_get(section, "broker"), mqtt->ca_file ? MQTT_TLS_PORT : MQTT_PORT,
                           &mqtt->broker) &&
           value_name(topic) && value_text(topic, &mqtt->topic) &&
           value_text(value_get(section, "username"), &mqtt->username) &&
           value_path(password, &mqtt->password_file);
}

static bool is_off(const Value *value)
{
    return value_is(value, "off") || value_is(value, "false") || value_is(value, "no");
}

static bool read_store(const Value *section, CoordinatorSettings *settings)
{
    const Value *store = value_get(section, "store");
    const char *state = getenv("STATE_DIRECTORY"); /* systemd's, where the fleet file's folder is read-only */
    if (!store)
        settings->store = memory_format("%s/oddout.db", state && *state ? state : section->document->folder);
    return is_off(store) || value_path(store, &settings->store);
}

static bool read_http(const Value *http, HostPort *address)
{
    if (!http)
        *address = (HostPort){memory_copy_text("127.0.0.1"), DEFAULT_HTTP_PORT};
    return is_off(http) || value_host_port(http, DEFAULT_HTTP_PORT, address);
}

bool coordinator_section_read(const Value *section, Fleet *fleet)
{
    CoordinatorSettings *settings = &fleet->coordinator;
    if (!settings->address.host)
        settings->address = (HostPort){memory_copy_text("127.0.0.1"), DEFAULT_PORT};
    return value_keys(section, WORDS("address", "listen", "store", "retention", "http", "token_file", "alert",
                                     "mqtt")) &&
           value_host_port(value_get(section, "address"), DEFAULT_PORT, &settings->address) &&
           value_host_port(value_get(section, "listen"), settings->address.port, &settings->listen) &&
           read_store(section, settings) &&
           value_duration(value_get(section, "retention"), HOUR_MS, MAX_DURATION_MS,
                          &settings->retention_ms) &&
           read_http(value_get(section, "http"), &settings->http) &&
           value_path(value_get(section, "token_file"), &settings->token_file) &&
           read_alert(value_get(section, "alert"), &settings->alert) &&
           read_mqtt(value_get(section, "mqtt"), &settings->mqtt);
}

static void print_address(FILE *out, const char *key, const HostPort *address)
{
    fprintf(out, "  %s: %s\n", key, address->host ? scalar_format_host_port(address).text : "off");
}

static void print_alert(FILE *out, const AlertSettings *alert)
{
    fputs("  alert:", out);
    for (char **word = alert->command; word && *word; word++)
        fprintf(out, " %s", *word);
    if (alert->command)
        fprintf(out, " (at most %s)\n", scalar_format_duration(alert->timeout_ms).text);
    else
        fputs(" no command\n", out);
}

void coordinator_section_print(const Fleet *fleet, FILE *out)
{
    const CoordinatorSettings *settings = &fleet->coordinator;
    fputs("coordinator\n", out);
    print_address(out, "address", &settings->address);
    if (settings->listen.host)
        print_address(out, "listen", &settings->listen);
    fprintf(out, "  store: %s\n  retention: %s\n", settings->store ? settings->store : "off",
            scalar_format_duration(settings->retention_ms).text);
    print_address(out, "http", &settings->http);
    if (settings->http.host)
        fprintf(out, "  token: %s\n", settings->token_file ? settings->token_file : "derived from the key");
    print_alert(out, &settings->alert);
    print_address(out, "mqtt", &settings->mqtt.broker);
    if (settings->mqtt.broker.host)
        fprintf(out, "  mqtt topics: %s/...\n", settings->mqtt.topic);
}
