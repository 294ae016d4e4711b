#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "common/base/error.h"

typedef struct {
    const char *name, *arguments, *summary;
    int (*run)(int argc, char **argv);
} Command;

static const Command commands[] = {
    {"replay", "FILE...", "Run recorded readings through the protocol", command_replay},
    {"suggest", "FILE...", "Write a fleet file from recorded readings", command_suggest},
    {"init", "DIR", "Write a small working fleet and its key", command_init},
    {"keygen", "[FILE]", "Make a fleet key", command_keygen},
    {"check", "FLEET.yaml", "Validate a fleet file and print its effective settings", command_check},
    {"up", "FLEET.yaml", "Run the coordinator and every node on this host", command_up},
    {"compose", "FLEET.yaml", "Print a Docker Compose file for the fleet", command_compose},
    {"status", "FLEET.yaml", "Show the state of every sensor and node", command_status},
    {"history", "FLEET.yaml", "List past incidents", command_history},
    {"mute", "FLEET.yaml", "Hold back a sensor's alerts for a while", command_mute},
    {"test-alert", "FLEET.yaml", "Send a test alert", command_test_alert},
    {"doctor", "FLEET.yaml", "Check reachability, keys, settings and clocks", command_doctor},
    {"gossip", "FILE", "Gossip over a snapshot, on a simulated network", command_gossip},
    {NULL},
};

static void print_usage(FILE *out)
{
    fputs("oddout finds the sensor that stops agreeing with its neighbors.\n\n", out);
    for (const Command *command = commands; command->name; command++)
        fprintf(out, "  oddout %-10s %-11s %s\n", command->name, command->arguments, command->summary);
    fputs("\n'oddout COMMAND --help' lists a command's flags.\n", out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return ERROR_INPUT;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
        print_usage(stdout);
        return 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("oddout " ODDOUT_VERSION);
        return 0;
    }
    for (const Command *command = commands; command->name; command++)
        if (strcmp(argv[1], command->name) == 0)
            return command->run(argc - 1, argv + 1);
    fprintf(stderr, "oddout: there is no command '%s'; see 'oddout --help'\n", argv[1]);
    return ERROR_INPUT;
}
