#include "coordinator/alerts/secret.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "common/base/memory.h"

char *secret_read(const char *path, Error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        error_set(error, ERROR_INPUT, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    char line[1024];
    size_t length = fgets(line, sizeof line, file) ? strcspn(line, "\r\n") : 0;
    fclose(file);
    if (length > 0 && length < sizeof line - 1)
        return memory_format("%.*s", (int)length, line);
    error_set(error, ERROR_INPUT, "%s:1: the line is %s", path, length ? "too long" : "empty");
    return NULL;
}
