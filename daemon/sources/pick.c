/* Following a selector through a message. */
#include "daemon/sources/message.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "common/config/scalar.h"

enum {
    MAX_STEP = 256, /* of a path, between two dots */
    MAX_STEPS = 16,
};

/* An object or a list, and those around it. */
typedef struct Scope {
    json_t *fields;
    const struct Scope *outer;
    uint32_t depth;
} Scope;

/* Copies the path's first step. Gives the rest, or NULL after the last. */
static const char *take_step(const char *path, char step[MAX_STEP])
{
    size_t length = strcspn(path, ".");
    snprintf(step, MAX_STEP, "%.*s", (int)length, path);
    return path[length] ? path + length + 1 : NULL;
}

/* A key may have dots of its own, as pm2.5 does. */
static json_t *follow(json_t *fields, const char *path)
{
    while (fields && path && !json_object_get(fields, path)) {
        char step[MAX_STEP];
        path = take_step(path, step);
        fields = json_object_get(fields, step);
    }
    return fields && path ? json_object_get(fields, path) : fields;
}

/* Beside the value first, then further out. */
static json_t *look_up(const Scope *scope, const char *path)
{
    json_t *found = NULL;
    for (; scope && !found; scope = scope->outer)
        found = follow(scope->fields, path);
    return found;
}

/* 41 and "41" are the same. */
static const char *text_of(const json_t *value, ScalarText *room)
{
    if (json_is_string(value))
        return json_string_value(value);
    if (json_is_integer(value))
        snprintf(room->text, sizeof room->text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        *room = scalar_format_number(json_real_value(value));
    else
        return json_is_true(value) ? "true" : json_is_false(value) ? "false" : "";
    return room->text;
}

static bool matches(const Scope *scope, const Selector *selector)
{
    for (uint32_t i = 0; i < selector->match_count; i++) {
        ScalarText room;
        const json_t *value = look_up(scope, selector->matches[i].field);
        if (!value || strcmp(text_of(value, &room), selector->matches[i].text) != 0)
            return false;
    }
    return true;
}

static void offer(const Scope *scope, const json_t *value, const Selector *selector, Pick *pick)
{
    if (!matches(scope, selector))
        return;
    if (pick->kind != PICK_OTHER) {
        *pick = (Pick){PICK_BAD, "several values fit the field; add a 'match'"};
        return;
    }
    *pick = (Pick){PICK_VALUE, .value = json_number_value(value)};
    ScalarText room;
    if (!json_is_number(value) && !scalar_parse_number(text_of(value, &room), &pick->value)) {
        *pick = (Pick){PICK_BAD, "the value is not a number"};
        return;
    }
    const json_t *time = selector->time_field ? look_up(scope, selector->time_field) : NULL;
    pick->has_time = time != NULL;
    if (time && !scalar_parse_time(text_of(time, &room), &pick->time_ms))
        *pick = (Pick){PICK_BAD, "its time is neither ISO 8601 nor Unix time"};
}

/* NOLINTBEGIN(misc-no-recursion): the depth is capped */
static void walk(const Scope *scope, const char *path, const Selector *selector, Pick *pick);

static void descend(const Scope *scope, json_t *child, const char *rest, const Selector *selector, Pick *pick)
{
    if (!rest)
        offer(scope, child, selector, pick);
    else if (scope->depth < MAX_STEPS)
        walk(&(Scope){child, scope, scope->depth + 1}, rest, selector, pick);
}

static void walk(const Scope *scope, const char *path, const Selector *selector, Pick *pick)
{
    json_t *child = json_object_get(scope->fields, path);
    if (child) {
        offer(scope, child, selector, pick);
        return;
    }
    char step[MAX_STEP];
    const char *rest = take_step(path, step);
    for (void *at = json_object_iter(scope->fields); at; at = json_object_iter_next(scope->fields, at)) {
        const char *key = json_object_iter_key(at);
        if (strchr(step, '*') ? fnmatch(step, key, FNM_NOESCAPE) == 0 : strcmp(step, key) == 0)
            descend(scope, json_object_iter_value(at), rest, selector, pick);
    }
    for (size_t i = 0; i < json_array_size(scope->fields); i++) {
        char index[24];
        snprintf(index, sizeof index, "%zu", i);
        if (strcmp(step, "*") == 0 || strcmp(step, index) == 0)
            descend(scope, json_array_get(scope->fields, i), rest, selector, pick);
    }
}

static void visit_texts(json_t *value, uint32_t depth, void (*visit)(void *, const char *), void *context)
{
    ScalarText room;
    if (!json_is_object(value) && !json_is_array(value))
        visit(context, text_of(value, &room));
    if (depth > 2 * MAX_STEPS)
        return;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        visit_texts(json_object_iter_value(at), depth + 1, visit, context);
    for (size_t i = 0; i < json_array_size(value); i++)
        visit_texts(json_array_get(value, i), depth + 1, visit, context);
}
/* NOLINTEND(misc-no-recursion) */

void message_each_text(const Message *message, void (*visit)(void *context, const char *text), void *context)
{
    visit_texts(message->fields, 0, visit, context);
}

Pick message_pick(const Message *message, const Selector *selector)
{
    if (!message->fields)
        return selector->takes_bare_number ? (Pick){PICK_VALUE, .value = message->number}
                                           : (Pick){PICK_BAD, UNNAMED_NUMBER};
    Pick pick = {PICK_OTHER};
    Scope root = {message->fields};
    walk(&root, selector->field, selector, &pick);
    if (pick.kind == PICK_OTHER && matches(&root, selector))
        pick.kind = PICK_NO_FIELD;
    if (!pick.has_time && selector->time_field) {
        pick.has_time = message->has_time;
        pick.time_ms = message->time_ms;
    }
    return pick;
}
