/* The limits of reading a file. docs/replay.md lists them. */
#pragma once

enum {
    MAX_LINE_BYTES = 1 << 20,
    MAX_FILE_GIB = 4, /* unpacked */
    MAX_COLUMNS = 20000,
    MAX_SERIES = 20000, /* sensors times quantities */
    MAX_NAME_BYTES = 200,
};
