#include "cli/commands.h"

#include <stdio.h>

int command_keygen(int argc, char **argv)
{
    (void)argc;
    fprintf(stderr, "oddout %s: not implemented\n", argv[0]);
    return 1;
}
