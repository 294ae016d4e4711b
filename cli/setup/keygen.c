#include "cli/commands.h"

#include <stdio.h>

#include "common/config/key_file.h"
#include "common/io/flags.h"

int command_keygen(int argc, char **argv)
{
    int status;
    Usage usage = {"oddout keygen", "[FILE]",
                   "Writes a new fleet key to FILE (default: fleet.key), readable only by you. It never "
                   "overwrites a file.",
                   .operand_count = argc > 1};
    char **operands = flags_read(&usage, argc, argv, &status);
    if (!operands)
        return status;
    const char *path = usage.operand_count ? operands[0] : "fleet.key";
    Error error;
    if (!key_file_create(path, &error))
        return error_report(&error);
    printf("Wrote %s. Copy it to every host of the fleet, and keep it secret.\n", path);
    return 0;
}
