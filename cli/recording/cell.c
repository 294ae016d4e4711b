#include "cli/recording/cell.h"

#include <stdio.h>
#include <unicase.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

#include "cli/recording/limits.h"
#include "common/base/memory.h"

bool cell_take(Cell *cell, const char *prefix)
{
    size_t length = strlen(prefix);
    if (cell->length < length || memcmp(cell->text, prefix, length) != 0)
        return false;
    *cell = (Cell){cell->text + length, cell->length - length};
    return true;
}

bool cell_take_space(Cell *cell)
{
    return cell_take(cell, " ") || cell_take(cell, "\u00a0") || cell_take(cell, "\u202f") ||
           cell_take(cell, "\u2009");
}

int cell_among(Cell cell, const char *words)
{
    for (int position = 0; *words; position++) {
        size_t length = strcspn(words, "|");
        if (length == cell.length && strncasecmp(words, cell.text, length) == 0)
            return position;
        words += length + (words[length] == '|');
    }
    return -1;
}

bool cell_is_missing(Cell cell)
{
    return cell.length == 0 || cell_among(cell, "nan|na|n/a|#n/a|null|none|nil|-|--|---|?|\\n") >= 0;
}

char *cell_printable(Cell cell)
{
    const uint8_t *bytes = (const uint8_t *)cell.text;
    char *text = memory_new(4 * (MAX_NAME_BYTES + 1), 1), *end = text;
    size_t at = 0;
    while (at < cell.length && at < MAX_NAME_BYTES) {
        ucs4_t letter;
        int length = u8_mbtoucr(&letter, bytes + at, cell.length - at);
        if (length < 0 || uc_is_cntrl(letter) || uc_is_property_bidi_control(letter)) {
            end += sprintf(end, "\\x%02x", bytes[at++]);
        } else {
            end = mempcpy(end, bytes + at, (size_t)length);
            at += (size_t)length;
        }
    }
    char *printable = memory_format("%s%s", text, at < cell.length ? "..." : "");
    free(text);
    return printable;
}

char *name_folded(const char *name)
{
    size_t length;
    uint8_t *folded = u8_casefold((const uint8_t *)name, strlen(name) + 1, NULL, UNINORM_NFKC, NULL, &length);
    return folded ? (char *)folded : memory_copy_text(name);
}
