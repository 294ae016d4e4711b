/* The dashboard's files, which embed.py compiles into the program. */
#pragma once

typedef struct {
    const char *path, *type;
    const unsigned char *text;
} Asset;

/* Ended by one without a path. */
extern const Asset assets[];
