#include "common/io/printable.h"

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

#include "common/base/memory.h"

/* U+0080 to U+009F, which terminals obey like escape sequences. */
static bool is_wide_control(const unsigned char *at)
{
    return at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
}

char *printable_copy(const char *text)
{
    json_t *string = json_string(text);
    bool is_utf8 = string != NULL;
    json_decref(string);

    const unsigned char *bytes = (const unsigned char *)text;
    char *copy = memory_new(4 * strlen(text) + 1, 1), *out = copy;
    for (const unsigned char *at = bytes; *at; at++) {
        bool wide = is_wide_control(at) || (at > bytes && is_wide_control(at - 1));
        if (*at < 0x20 || *at == 0x7f || wide || (*at > 0x7f && !is_utf8))
            out += sprintf(out, "\\x%02x", *at);
        else
            *out++ = (char)*at;
    }
    return copy;
}
