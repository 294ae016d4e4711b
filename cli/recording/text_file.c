#include "cli/recording/text_file.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/recording/limits.h"
#include "common/base/memory.h"

enum {
    CHUNK_BYTES = MAX_LINE_BYTES + 1,
};

static bool read_chunks(gzFile file, const char *name, char **bytes, size_t *size, Error *error)
{
    for (size_t capacity = 0;;) {
        if (capacity - *size < CHUNK_BYTES) {
            capacity += capacity / 4 + CHUNK_BYTES;
            *bytes = memory_resize(*bytes, capacity, 1);
        }
        char *chunk = *bytes + *size;
        int count = gzread(file, chunk, CHUNK_BYTES), status;
        gzerror(file, &status);
        if (count < 0 || status != Z_OK)
            return error_set(error, ERROR_INPUT, "%s: %s", name,
                             status == Z_ERRNO ? strerror(errno) : "the gzip file is damaged or cut short");
        *size += (size_t)count;
        /* A chunk without a line end is refused later, so do not read on. */
        if (count < CHUNK_BYTES || (!memchr(chunk, '\n', CHUNK_BYTES) && !memchr(chunk, '\r', CHUNK_BYTES)))
            return true;
        if ((uint64_t)*size >> 30 >= MAX_FILE_GIB)
            return error_set(error, ERROR_INPUT, "%s: larger than the limit of %d GiB", name, MAX_FILE_GIB);
    }
}

char *text_file_read(const char *path, const char *name, size_t *size, Error *error)
{
    gzFile file = strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    if (!file) {
        error_set(error, ERROR_INPUT, "%s: %s", name, strerror(errno));
        return NULL;
    }
    char *bytes = NULL;
    *size = 0;
    bool read = read_chunks(file, name, &bytes, size, error);
    gzclose(file);
    if (read)
        return memory_resize(bytes, *size, 1);
    free(bytes);
    return NULL;
}

static uint64_t line_number_at(Cell text, size_t offset)
{
    uint64_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text.text[i] == '\n';
    return line;
}

static bool check_line_lengths(Cell text, const char *name, Error *error)
{
    for (size_t start = 0; text.length - start > MAX_LINE_BYTES;) {
        const char *end = memrchr(text.text + start, '\n', MAX_LINE_BYTES + 1);
        if (!end)
            return error_set(error, ERROR_INPUT,
                             "%s:%" PRIu64 ": the line is longer than the limit of %d MiB", name,
                             line_number_at(text, start), MAX_LINE_BYTES >> 20);
        start = (size_t)(end + 1 - text.text);
    }
    return true;
}

bool text_file_prepare(char *bytes, size_t size, const char *name, Cell *text, Error *error)
{
    if (memchr(bytes, '\0', size < 8 ? size : 8))
        return error_set(error, ERROR_INPUT,
                         "%s:1: not UTF-8 text; save a workbook or a UTF-16 file as \"CSV UTF-8\"", name);
    char *end = bytes + size;
    for (char *at = bytes; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at + 1 < end && at[1] != '\n' && at[1] != '\r')
            *at = '\n';
    *text = (Cell){bytes, size};
    cell_take(text, "\xef\xbb\xbf");
    Cell start = *text;
    if (cell_take(&start, "{") || cell_take(&start, "[{") || cell_take(&start, "[\n") ||
        cell_take(&start, "<?xml"))
        return error_set(error, ERROR_INPUT, "%s:1: this looks like JSON or XML; export the readings as CSV",
                         name);
    return check_line_lengths(*text, name, error);
}
