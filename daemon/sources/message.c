#include "daemon/sources/message.h"

#include <ctype.h>
#include <string.h>

#include "common/config/scalar.h"
#include "daemon/sources/influx.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MAX_SHORT_TEXT = 256, /* a number, or a w1_slave file */
};

static void trim(const char **text, size_t *size)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    size_t skipped = *size >= mark && memcmp(*text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    while (skipped < *size && isspace((unsigned char)(*text)[skipped]))
        skipped++;
    *text += skipped;
    *size -= skipped;
    while (*size > 0 && isspace((unsigned char)(*text)[*size - 1]))
        --*size;
}

static bool is_json(const char *text, size_t size)
{
    return size > 0 && (text[0] == '{' || text[0] == '[');
}

static bool is_w1_slave(const char *text, size_t size)
{
    return size > 0 && size < MAX_SHORT_TEXT && isxdigit((unsigned char)text[0]) &&
           memmem(text, size, " : crc=", strlen(" : crc="));
}

bool message_spans_lines(const char *text, size_t size)
{
    trim(&text, &size);
    return is_json(text, size) || is_w1_slave(text, size);
}

/* 72 01 4b 46 7f ff 0e 10 57 : crc=57 YES
 * 72 01 4b 46 7f ff 0e 10 57 t=23125 */
static Message parse_w1_slave(const char *text)
{
    const char *verdict = strstr(text, " YES"), *value = verdict ? strstr(verdict, " t=") : NULL;
    if (!verdict)
        return (Message){"the probe's checksum is wrong"};
    if (text[strspn(text, "0 ")] == ':')
        return (Message){"the probe's answer is all zeros"};
    double thousandths;
    if (!value || !scalar_parse_number(value + strlen(" t="), &thousandths))
        return (Message){"the probe's answer has no temperature"};
    return (Message){.number = thousandths / 1000};
}

Message message_parse(const char *text, size_t size)
{
    if (size > MAX_MESSAGE)
        return (Message){"longer than 64 KiB"};
    trim(&text, &size);
    if (size == 0)
        return (Message){"empty"};
    if (memchr(text, '\0', size))
        return (Message){"not text"};
    if (is_json(text, size)) {
        json_t *fields = json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL);
        return (Message){fields ? NULL : "not valid JSON", fields};
    }
    if (size < MAX_SHORT_TEXT) {
        char copy[MAX_SHORT_TEXT];
        memcpy(copy, text, size);
        copy[size] = '\0';
        double number;
        if (scalar_parse_number(copy, &number))
            return (Message){.number = number};
        if (is_w1_slave(text, size))
            return parse_w1_slave(copy);
    }
    return influx_parse(text, size);
}

void message_free(Message *message)
{
    json_decref(message->fields);
}
