/* The typed getters of document.h. */
#include "common/config/document.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/base/epoch.h"
#include "common/base/memory.h"

enum {
    MAX_LISTED = 14, /* of the words that would have been right */
};

/* The length of the C0 or C1 control character at `text`, or 0. */
static size_t control_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0)
        return 2;
    return bytes[0] < 0x20 || bytes[0] == 0x7f;
}

bool value_fail(const Value *value, const char *format, ...)
{
    char cause[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    for (char *at = cause; *at; at++)
        memset(at, '?', control_length(at));
    const Document *document = value->document;
    char note[96] = "";
    if (document->no_break_line)
        snprintf(note, sizeof note, " (line %u has a no-break space, which YAML does not take for a space)",
                 document->no_break_line);
    return error_set(document->error, ERROR_INPUT, "%s:%u:%u: %s%s", document->path, value->line,
                     value->column, cause, note);
}

/* Levenshtein's, blind to letter case. */
static int64_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, MAX_NAME), b_length = strnlen(b, MAX_NAME);
    int64_t row[MAX_NAME + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = (int64_t)j;
    for (size_t i = 0; i < a_length; i++) {
        int64_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            int64_t replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = earlier(replaced, earlier(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

bool value_fail_unknown(const Value *value, const char *what, const char *const *known)
{
    const char *nearest = NULL;
    int64_t best = earlier(3, ((int64_t)strlen(value->text) + 1) / 3) + 1;
    size_t count = 0;
    for (; known[count]; count++) {
        int64_t distance = edit_distance(value->text, known[count]);
        if (distance < best) {
            best = distance;
            nearest = known[count];
        }
    }
    if (nearest)
        return value_fail(value, "unknown %s '%.128s'; did you mean '%s'?", what, value->text, nearest);
    char list[512] = "";
    for (size_t i = 0; count <= MAX_LISTED && i < count; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? ", " : "; expected one of ",
                 known[i]);
    return value_fail(value, "unknown %s '%.128s'%s", what, value->text, list);
}

static bool fail_type(const Value *value, const char *expected)
{
    static const char *const kinds[] = {
        [VALUE_EMPTY] = "nothing", [VALUE_LIST] = "a list", [VALUE_MAPPING] = "a mapping"};
    const char *key = value->key ? value->key->text : "", *colon = value->key ? ": " : "";
    if (value->kind == VALUE_SCALAR)
        return value_fail(value, "%.128s%sexpected %s, found '%.128s'", key, colon, expected, value->text);
    bool placeholder =
        value->kind == VALUE_MAPPING && value->count == 1 && value->items[0]->kind == VALUE_EMPTY;
    return value_fail(value, "%.128s%sexpected %s, found %s%s", key, colon, expected, kinds[value->kind],
                      placeholder ? "; quote text that starts with '{'" : "");
}

static bool fail_range(const Value *value, const char *least, const char *most)
{
    char expected[2 * sizeof(ScalarText) + 8];
    snprintf(expected, sizeof expected, "%s to %s", least, most);
    return fail_type(value, expected);
}

const Value *value_get(const Value *mapping, const char *key)
{
    for (uint32_t i = 0; mapping && mapping->kind == VALUE_MAPPING && i < mapping->count; i++)
        if (strcmp(mapping->items[i]->key->text, key) == 0)
            return mapping->items[i];
    return NULL;
}

bool value_require(const Value *mapping, const char *key)
{
    if (value_get(mapping, key))
        return true;
    if (mapping->key)
        return value_fail(mapping->key, "'%.128s' needs the key '%s'", mapping->key->text, key);
    return value_fail(mapping, "the key '%s' is missing", key);
}

bool value_mapping(const Value *value)
{
    return !value || value->kind == VALUE_MAPPING || value->kind == VALUE_EMPTY ||
           fail_type(value, "a mapping (key: value)");
}

static bool find_word(const char *const *words, const char *word, uint32_t *position)
{
    for (uint32_t i = 0; words[i]; i++) {
        if (strcmp(words[i], word) == 0) {
            *position = i;
            return true;
        }
    }
    return false;
}

bool value_keys(const Value *value, const char *const *known)
{
    if (!value_mapping(value))
        return false;
    for (uint32_t i = 0, position; value && i < value->count; i++)
        if (!find_word(known, value->items[i]->key->text, &position))
            return value_fail_unknown(value->items[i]->key, "key", known);
    return true;
}

bool value_list(const Value *value)
{
    return !value || value->kind != VALUE_MAPPING || fail_type(value, "a list");
}

uint32_t value_count(const Value *value)
{
    return !value ? 0 : value->kind == VALUE_SCALAR ? 1 : value->count;
}

const Value *value_item(const Value *value, uint32_t position)
{
    return value->kind == VALUE_SCALAR ? value : value->items[position];
}

bool value_is(const Value *value, const char *word)
{
    return value && value->kind == VALUE_SCALAR && strcasecmp(value->text, word) == 0;
}

bool value_scalar(const Value *value)
{
    return !value || value->kind == VALUE_SCALAR || fail_type(value, "text");
}

bool value_name(const Value *value)
{
    if (!value)
        return true;
    if (!value->text[0])
        return fail_type(value, "a name");
    if (strlen(value->text) > MAX_NAME)
        return value_fail(value, "a name has at most %d bytes", MAX_NAME);
    for (const char *at = value->text; *at; at++)
        if (control_length(at))
            return value_fail(value, "the name '%s' has a control character", value->text);
    return true;
}

bool value_text(const Value *value, char **text)
{
    if (!value || !value_scalar(value))
        return !value;
    free(*text);
    *text = memory_copy_text(value->text);
    return true;
}

bool value_path(const Value *value, char **path)
{
    if (!value || !value->text[0])
        return !value || fail_type(value, "a path");
    free(*path);
    *path = value->text[0] == '/' ? memory_copy_text(value->text)
                                  : memory_format("%s/%s", value->document->folder, value->text);
    return true;
}

bool value_host_port(const Value *value, uint16_t default_port, HostPort *address)
{
    return !value || scalar_parse_host_port(value->text, default_port, address) ||
           fail_type(value, "an address such as 192.0.2.1:7400, gateway:7400 or \"[2001:db8::1]:7400\"");
}

bool value_bool(const Value *value, bool *flag)
{
    if (!value)
        return true;
    bool yes = value_is(value, "true") || value_is(value, "yes") || value_is(value, "on");
    if (!yes && !value_is(value, "false") && !value_is(value, "no") && !value_is(value, "off"))
        return fail_type(value, "true or false");
    *flag = yes;
    return true;
}

bool value_number(const Value *value, double least, double most, double *number)
{
    double parsed;
    if (!value)
        return true;
    if (!scalar_parse_number(value->text, &parsed))
        return fail_type(value, strchr(value->text, ',') ? "a number with a decimal point" : "a number");
    if (parsed < least || parsed > most)
        return fail_range(value, scalar_format_number(least).text, scalar_format_number(most).text);
    *number = parsed;
    return true;
}

bool value_integer(const Value *value, int64_t least, int64_t most, int64_t *integer)
{
    double parsed;
    if (!value)
        return true;
    if (!scalar_parse_number(value->text, &parsed) || parsed != floor(parsed))
        return fail_type(value, "a whole number");
    /* Beyond this a double no longer holds every integer. */
    if (!value_number(value, fmax((double)least, -0x1p53), fmin((double)most, 0x1p53), &parsed))
        return false;
    *integer = (int64_t)parsed;
    return true;
}

bool value_unsigned(const Value *value, uint32_t least, uint32_t most, uint32_t *integer)
{
    int64_t wide = *integer;
    bool valid = value_integer(value, least, most, &wide);
    *integer = (uint32_t)wide;
    return valid;
}

bool value_duration(const Value *value, int64_t least_ms, int64_t most_ms, int64_t *duration_ms)
{
    int64_t parsed;
    if (!value)
        return true;
    if (!scalar_parse_duration(value->text, &parsed))
        return fail_type(value, "a duration with its unit, such as 250ms, 30s, 5m, 2h or 7d");
    if (parsed < least_ms || parsed > most_ms)
        return fail_range(value, scalar_format_duration(least_ms).text, scalar_format_duration(most_ms).text);
    *duration_ms = parsed;
    return true;
}

bool value_time(const Value *value, int64_t *time_ms)
{
    return !value || scalar_parse_time(value->text, time_ms) ||
           fail_type(value, "a time such as 2026-03-01T10:00:00Z, or Unix time");
}

bool value_choice(const Value *value, const char *const *words, uint32_t *position)
{
    return !value || (value_scalar(value) &&
                      (find_word(words, value->text, position) ||
                       value_fail_unknown(value, value->key ? value->key->text : "word", words)));
}
