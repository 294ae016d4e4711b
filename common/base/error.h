/* A failure, worded for the operator. */
#pragma once

#include <stdbool.h>

/* The values are the programs' exit statuses. */
typedef enum {
    ERROR_NONE = 0,
    ERROR_SYSTEM = 1,
    ERROR_INPUT = 2, /* a wrong call, configuration or input */
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char message[1024];
} Error;

/* Always returns false, so that a caller can `return error_set(...)`. */
bool error_set(Error *error, ErrorKind kind, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Writes the message to standard error and returns the exit status. */
int error_report(const Error *error);
