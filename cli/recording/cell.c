#include "cli/recording/cell.h"

#include "cli/recording/limits.h"
#include "common/base/memory.h"
#include "common/io/printable.h"

enum {
    LISTING_BYTES = 70,
};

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
    return cell.length == 0 ||
           cell_among(cell, "nan|na|n/a|#n/a|null|none|undefined|nil|-|--|---|?|\\n") >= 0;
}

char *cell_printable(Cell cell)
{
    size_t length = cell.length < MAX_NAME_BYTES ? cell.length : MAX_NAME_BYTES;
    while (length && length < cell.length && (cell.text[length] & 0xc0) == 0x80)
        length--;
    char *text = memory_format("%.*s%s", (int)length, cell.text, length < cell.length ? "..." : "");
    char *printable = printable_copy(text);
    free(text);
    return printable;
}

Cell list_take(const char **list, char separator)
{
    const char *start = *list, *end = strchrnul(start, separator);
    *list = end + (*end != '\0');
    return cell_trim((Cell){start, (size_t)(end - start)});
}

void listing_add(char **listing, const char *item)
{
    char *old = *listing;
    size_t length = old ? strlen(old) : 0;
    bool full = length > LISTING_BYTES;
    if (full && strcmp(old + length - 3, "...") == 0)
        return;
    *listing = memory_format("%s%s%s", old ? old : "", old ? ", " : "", full ? "..." : item);
    free(old);
}

Cell word_take(const char **text)
{
    while (**text && !is_letter(**text))
        ++*text;
    const char *start = *text;
    while (is_letter(**text))
        ++*text;
    return (Cell){start, (size_t)(*text - start)};
}
