#include "cli/commands.h"

#include <stdio.h>

#include "cli/setup/arguments.h"
#include "common/config/key_file.h"

static const char usage[] = "Usage: oddout keygen [FILE]\n\n"
                            "Writes a new fleet key to FILE (default: fleet.key), readable only by you.\n"
                            "It never overwrites a file.\n";

int command_keygen(int argc, char **argv)
{
    int status;
    const char *path = arguments_operand(argc, argv, usage, "fleet.key", &status);
    if (!path)
        return status;
    Error error;
    if (!key_file_create(path, &error))
        return error_report(&error);
    printf("Wrote %s. Copy it to every host of the fleet, and keep it secret.\n", path);
    return 0;
}
