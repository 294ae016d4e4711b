/* The new whole lines of a file that grows, and is now and then truncated, rewritten or rotated.
 * tail_read can block, so it is a worker's job. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    TAIL_BYTES = 1 << 20, /* of a larger backlog, only the newest lines are read */
    TAIL_HEAD = 64 << 10, /* in which the header must end */
    TAIL_MARK = 1024,
};

typedef struct {
    char *text; /* whole lines, each with its newline */
    size_t size;
} TailChunk;

typedef struct {
    /* The result, in the order in which it was written. */
    TailChunk rest; /* more of the same file */
    bool restarted; /* then a new file began */
    TailChunk head; /* its first lines if they were skipped: too old for readings, but good for a header */
    TailChunk fresh;
    int64_t written_ms;
    int failure; /* errno */

    char *path;
    int file;
    bool first_read; /* what the file holds at the start is of unknown age, and skipped */
    off_t offset;
    bool mid_line;
    char mark[2 * TAIL_MARK]; /* the first bytes and those before `offset`, by which a rewrite shows */
} Tail;

Tail *tail_new(const char *path);
void tail_read(void *context);
void tail_free(void *context);
