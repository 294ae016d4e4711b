/* The command line of a command that has one operand and no flag but --help. */
#pragma once

/* NULL if the command is to end with `*status`. Without a `fallback`, the operand is required. */
const char *arguments_operand(int argc, char **argv, const char *usage, const char *fallback, int *status);
