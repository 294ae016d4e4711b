/* An input's source. Layers that name the same kind of source add up; another kind starts afresh. */
#include "common/config/loader.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/config/topic.h"

enum {
    MQTT_PORT = 1883,
    MQTT_TLS_PORT = 8883,
    MAX_MATCHES = 16,
    MAX_ARGUMENTS = 256,
    MAX_TEMPLATE = 4096,
};

typedef struct {
    const InputContext *context;
    SourceSettings *source;
    const Value *section; /* the last that named the source */
    const Value *broker, *tls, *subscribe, *topic;
} Draft;

/* What the placeholder at `*text` stands for, or NULL. It is skipped if it is one. */
static const char *take_placeholder(const char **text, const InputContext *context)
{
    const char *const names[] = {"{sensor}", "{node}", "{quantity}", "{id}"};
    const char *const values[] = {context->name->text, context->node, context->quantity, context->id};
    for (size_t i = 0; **text == '{' && i < COUNT_OF(names); i++) {
        if (strncmp(*text, names[i], strlen(names[i])) == 0) {
            *text += strlen(names[i]);
            return values[i];
        }
    }
    return NULL;
}

/* Braces that are no placeholder are a mistake, except in a command's arguments. */
static bool fill(const Value *value, const InputContext *context, bool free_braces, char **result)
{
    if (!value || !value_scalar(value))
        return !value;
    char text[MAX_TEMPLATE + MAX_NAME + 1] = "", *end = text;
    for (const char *at = value->text; *at;) {
        const char *filling = take_placeholder(&at, context);
        if (!filling && *at == '{' && !free_braces)
            return value_fail(
                value, "unknown placeholder in '%.128s'; expected {sensor}, {node}, {quantity} or {id}",
                value->text);
        if (filling)
            end = stpcpy(end, filling);
        else
            *end++ = *at++;
        if (end > text + MAX_TEMPLATE)
            return value_fail(value, "this is longer than %d bytes", MAX_TEMPLATE);
    }
    free(*result);
    *result = memory_copy_text(text);
    return true;
}

static bool fill_path(const Value *value, const InputContext *context, char **path)
{
    char *text = NULL;
    if (!value || !fill(value, context, false, &text))
        return !value;
    Value filled = *value;
    filled.text = text;
    bool good = value_path(&filled, path);
    free(text);
    return good;
}

static bool read_start(const Value *section, SourceSettings *source)
{
    const Value *start = value_get(section, "start");
    source->has_start |= start != NULL;
    return value_time(start, &source->start_ms);
}

static bool read_generator(const Value *section, Draft *draft)
{
    return generator_read(section, &draft->source->generator) && read_start(section, draft->source);
}

static bool read_path(const Value *section, Draft *draft)
{
    return fill_path(section, draft->context, &draft->source->location);
}

static bool read_trace(const Value *section, Draft *draft)
{
    if (section->kind == VALUE_SCALAR)
        return read_path(section, draft);
    return value_keys(section, WORDS("file", "start")) && read_path(value_get(section, "file"), draft) &&
           read_start(section, draft->source);
}

/* A name that is pasted into a shell's command line would be run as code. */
static bool read_shell_command(const Value *line, Draft *draft)
{
    for (const char *at = line->text; *at; at++)
        if (take_placeholder(&at, draft->context))
            return value_fail(line, "a command with placeholders runs without a shell: write it as a list, "
                                    "such as [read-probe, \"{sensor}\"]");
    char **arguments = draft->source->arguments = memory_new(4, sizeof *arguments);
    arguments[0] = memory_copy_text("/bin/sh");
    arguments[1] = memory_copy_text("-c");
    return fill(line, draft->context, true, &arguments[2]);
}

static bool read_command(const Value *section, Draft *draft)
{
    SourceSettings *source = draft->source;
    if (!value_list(section))
        return false;
    if (value_count(section) == 0 || section->count > MAX_ARGUMENTS || !value_item(section, 0)->text[0])
        return value_fail(section, "command: expected a line for the shell, or a list of 1 to %d arguments",
                          MAX_ARGUMENTS);
    source->folder = memory_copy_text(section->document->folder);
    if (section->kind == VALUE_SCALAR)
        return read_shell_command(section, draft);
    source->arguments = memory_new(section->count + 1, sizeof *source->arguments);
    for (uint32_t i = 0; i < section->count; i++)
        if (!fill(section->items[i], draft->context, true, &source->arguments[i]))
            return false;
    return true;
}

static bool read_stdin(const Value *section, Draft *draft)
{
    (void)draft;
    bool used = false;
    return value_bool(section, &used) && (used || value_fail(section, "name another source instead"));
}

static const Value *note(const Value *section, const char *key, const Value **last)
{
    const Value *value = value_get(section, key);
    *last = value ? value : *last;
    return value;
}

static bool read_mqtt(const Value *section, Draft *draft)
{
    MqttSettings *mqtt = &draft->source->mqtt;
    const InputContext *context = draft->context;
    if (value_get(section, "password"))
        return value_fail(
            value_get(section, "password")->key,
            "every host has this file: put the password in its own, and name it as 'password_file'");
    return value_keys(section, WORDS("broker", "topic", "subscribe", "username", "password_file", "tls",
                                     "ca_file", "certificate_file", "key_file")) &&
           value_host_port(note(section, "broker", &draft->broker), MQTT_PORT, &mqtt->broker) &&
           fill(note(section, "topic", &draft->topic), context, false, &draft->source->location) &&
           fill(note(section, "subscribe", &draft->subscribe), context, false, &mqtt->subscription) &&
           fill(value_get(section, "username"), context, false, &mqtt->username) &&
           fill_path(value_get(section, "password_file"), context, &mqtt->password_file) &&
           value_bool(note(section, "tls", &draft->tls), &mqtt->tls) &&
           fill_path(value_get(section, "ca_file"), context, &mqtt->ca_file) &&
           fill_path(value_get(section, "certificate_file"), context, &mqtt->certificate_file) &&
           fill_path(value_get(section, "key_file"), context, &mqtt->key_file);
}

static bool check_topic(const Value *written, const char *filter)
{
    return topic_valid(filter) ||
           value_fail(written, "'%.200s' is no topic: + must be a whole level, and # the whole last one",
                      filter);
}

static bool finish_mqtt_connection(const Draft *draft)
{
    MqttSettings *mqtt = &draft->source->mqtt;
    bool certificates = mqtt->ca_file || mqtt->certificate_file;
    if (!draft->tls)
        mqtt->tls = certificates || mqtt->broker.port == MQTT_TLS_PORT;
    else if (!mqtt->tls && certificates)
        return value_fail(draft->tls, "certificates are named, but TLS is off");
    if (!mqtt->certificate_file != !mqtt->key_file)
        return value_fail(draft->section->key, "'certificate_file' and 'key_file' go together");
    if (mqtt->password_file && !mqtt->username)
        return value_require(draft->section, "username");
    return scalar_parse_host_port(draft->broker ? draft->broker->text : "localhost",
                                  mqtt->tls ? MQTT_TLS_PORT : MQTT_PORT, &mqtt->broker);
}

static bool finish_mqtt(const Draft *draft)
{
    MqttSettings *mqtt = &draft->source->mqtt;
    const char *topic = draft->source->location;
    if (!draft->topic)
        return value_require(draft->section, "topic");
    if (!check_topic(draft->topic, topic) ||
        (draft->subscribe && !check_topic(draft->subscribe, mqtt->subscription)))
        return false;
    if (!draft->subscribe)
        mqtt->subscription = memory_copy_text(topic);
    else if (!topic_covers(mqtt->subscription, topic))
        return value_fail(draft->subscribe, "'%.200s' does not cover the topic '%.200s'", mqtt->subscription,
                          topic);
    return finish_mqtt_connection(draft);
}

static bool finish_trace(const Draft *draft)
{
    return draft->source->location[0] || value_require(draft->section, "file");
}

static const struct {
    bool (*read)(const Value *section, Draft *draft);
    bool adds_up;
    bool (*finish)(const Draft *draft);
} kinds[SOURCE_KIND_COUNT] = {
    [SOURCE_GENERATOR] = {read_generator, true},
    [SOURCE_TRACE] = {read_trace, true, finish_trace},
    [SOURCE_FILE] = {read_path},
    [SOURCE_COMMAND] = {read_command},
    [SOURCE_STDIN] = {read_stdin},
    [SOURCE_CSV] = {read_path},
    [SOURCE_MQTT] = {read_mqtt, true, finish_mqtt},
};

static void draft_restart(Draft *draft, SourceKind kind)
{
    source_settings_free(draft->source);
    *draft = (Draft){draft->context, memory_new(1, sizeof *draft->source)};
    *draft->source = (SourceSettings){
        .kind = kind,
        .location = memory_copy_text(""),
        .generator = {.base = 20, .period_ms = DAY_MS},
    };
}

static bool read_layer(const Value *layer, Draft *draft)
{
    const char *const *keys = WORDS(SOURCE_NAMES);
    const Value *first = NULL;
    for (SourceKind kind = 0; kind < SOURCE_KIND_COUNT; kind++) {
        const Value *section = value_get(layer, keys[kind]);
        if (!section)
            continue;
        if (first)
            return value_fail(section->key, "there is already a source here: '%s' on line %u",
                              first->key->text, first->key->line);
        if (!draft->source || draft->source->kind != kind || !kinds[kind].adds_up)
            draft_restart(draft, kind);
        first = draft->section = section;
        if (!kinds[kind].read(section, draft))
            return false;
    }
    return true;
}

static bool read_match(const Value *item, const InputContext *context, Selector *selector)
{
    uint32_t i = 0;
    while (i < selector->match_count && strcmp(selector->matches[i].field, item->key->text) != 0)
        i++;
    if (i == MAX_MATCHES)
        return value_fail(item->key, "at most %d fields can be matched", MAX_MATCHES);
    if (i == selector->match_count)
        APPEND(selector->matches, selector->match_count)->field = memory_copy_text(item->key->text);
    return value_name(item->key) && fill(item, context, false, &selector->matches[i].text);
}

static bool read_selector(const Value *layer, const InputContext *context, Selector *selector)
{
    const Value *matches = value_get(layer, "match");
    if (!fill(value_get(layer, "field"), context, false, &selector->field) ||
        !fill(value_get(layer, "time_field"), context, false, &selector->time_field) ||
        !value_mapping(matches))
        return false;
    for (uint32_t i = 0; i < value_count(matches); i++)
        if (!read_match(matches->items[i], context, selector))
            return false;
    return true;
}

static void finish_selector(SourceSettings *source, const InputContext *context)
{
    Selector *selector = &source->selector;
    bool wide_table =
        (source->kind == SOURCE_CSV || source->kind == SOURCE_TRACE) && selector->match_count == 0;
    selector->takes_bare_number = !selector->field && selector->match_count == 0;
    if (!selector->field)
        selector->field = !wide_table ? memory_copy_text(context->quantity)
                          : context->one_of_several
                              ? memory_format("%s/%s", context->name->text, context->quantity)
                              : memory_copy_text(context->name->text);
    if (!selector->time_field) {
        selector->time_field = memory_copy_text("last_seen");
    } else if (strcasecmp(selector->time_field, "off") == 0) {
        free(selector->time_field);
        selector->time_field = NULL;
    }
}

bool source_read(const Layers *layers, const InputContext *context, SourceSettings **source)
{
    Draft draft = {context};
    bool good = true;
    for (uint32_t i = 0; good && i < layers->count; i++)
        good = read_layer(layers->items[i], &draft);
    *source = draft.source;
    if (!good || !draft.source)
        return good;
    for (uint32_t i = 0; i < layers->count; i++)
        if (!read_selector(layers->items[i], context, &draft.source->selector))
            return false;
    finish_selector(draft.source, context);
    return !kinds[draft.source->kind].finish || kinds[draft.source->kind].finish(&draft);
}
