/* What a source said, and picking one input's value out of it. Nothing here does I/O.
 *
 * JSON, Influx line protocol and table rows all become a JSON value, so that one selector serves them all.
 * A bare number and a w1_slave file need no allocation. */
#pragma once

#include <jansson.h>

#include "common/fleet/input_settings.h"

#define UNNAMED_NUMBER "a bare number, where a field is expected"

enum {
    MAX_MESSAGE = 65536, /* bytes */
};

typedef struct {
    const char *problem; /* why it is unreadable; or NULL */
    json_t *fields;      /* NULL for a bare number */
    double number;
    bool has_time;
    int64_t time_ms;
} Message;

typedef enum {
    PICK_VALUE,
    PICK_OTHER,    /* it is about something else */
    PICK_NO_FIELD, /* it would be the input's, but lacks the field */
    PICK_BAD,
} PickKind;

typedef struct {
    PickKind kind;
    const char *problem; /* of PICK_BAD */
    double value;
    bool has_time;
    int64_t time_ms;
} Pick;

/* Whether the text is one message however many lines it has, as JSON and w1_slave are. */
bool message_spans_lines(const char *text, size_t size);

/* Any bytes; they need not end with a zero. */
Message message_parse(const char *text, size_t size);
void message_free(Message *message);

/* Of a message without a problem. */
Pick message_pick(const Message *message, const Selector *selector);

/* Gives each value, at any depth, as the text that a match compares with. */
void message_each_text(const Message *message, void (*visit)(void *context, const char *text), void *context);
