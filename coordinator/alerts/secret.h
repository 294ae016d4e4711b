#pragma once

#include "common/base/error.h"

/* The first line of a password or token file, without its line end. The caller frees it. NULL on failure. */
char *secret_read(const char *path, Error *error);
