#include "daemon/sources/influx.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/config/scalar.h"

/* Cuts a copy of the line into words in place. */
typedef struct {
    char *at;
    char stop; /* what ended the last word; 0 for the end of the line */
} Cursor;

static char *take_word(Cursor *cursor, const char *stops, const char *escapable)
{
    char *word = cursor->at, *from = word, *to = word;
    while (*from && !strchr(stops, *from)) {
        from += from[0] == '\\' && from[1] && strchr(escapable, from[1]);
        *to++ = *from++;
    }
    cursor->stop = *from;
    cursor->at = from + (*from != '\0');
    *to = '\0';
    return word;
}

static char *take_plain(Cursor *cursor, const char *stops)
{
    return take_word(cursor, stops, ",= ");
}

/* NULL if it is malformed. Numbers stay text, without the i or u of an integer. */
static char *take_field_value(Cursor *cursor)
{
    if (*cursor->at == '"') {
        cursor->at++;
        char *text = take_word(cursor, "\"", "\"\\");
        return cursor->stop == '"' && !take_plain(cursor, ", ")[0] ? text : NULL;
    }
    char *text = take_plain(cursor, ", ");
    size_t digits = strspn(text, "-0123456789");
    if (digits > 0 && (strcmp(text + digits, "i") == 0 || strcmp(text + digits, "u") == 0))
        text[digits] = '\0';
    return text[0] ? text : NULL;
}

static bool take_pair(Cursor *cursor, bool is_field, json_t *fields)
{
    const char *key = take_plain(cursor, ",= ");
    if (!key[0] || cursor->stop != '=')
        return false;
    const char *value = is_field ? take_field_value(cursor) : take_plain(cursor, ", ");
    return value && json_object_set_new_nocheck(fields, key, json_string_nocheck(value)) == 0;
}

static bool take_line(Cursor *cursor, Message *message)
{
    json_object_set_new(message->fields, "measurement", json_string_nocheck(take_plain(cursor, ", ")));
    while (cursor->stop == ',')
        if (!take_pair(cursor, false, message->fields))
            return false;
    do {
        if (!take_pair(cursor, true, message->fields))
            return false;
    } while (cursor->stop == ',');
    message->has_time = cursor->stop == ' ';
    return !message->has_time || scalar_parse_time(cursor->at, &message->time_ms);
}

Message influx_parse(const char *text, size_t size)
{
    char *copy = memory_format("%.*s", (int)size, text);
    Message message = {.fields = json_object()};
    if (!take_line(&(Cursor){copy}, &message)) {
        message_free(&message);
        message = (Message){"not a number, JSON or Influx line protocol"};
    }
    free(copy);
    return message;
}
