/* Like flags_read, for a command with many flags and one or more operands. A flag named "" is a heading. */
#pragma once

#include "common/io/flags.h"

#define ONE_OR_MORE (-1)

char **command_line_read(const Usage *usage, int argc, char **argv, int *status);
