/* The command line of a daemon. */
#pragma once

#include "common/base/epoch.h"
#include "common/io/flags.h"
#include "common/wire/party.h"

typedef struct {
    const char *name, *summary;
    bool is_node;             /* it takes a node's name after the fleet file */
    const ProgramFlag *flags; /* its own; may be NULL */
} Program;

typedef struct {
    const char *fleet_path, *node_name;
    bool json, quiet;
    Origin listen;
    /* For a live replay. */
    const char *journal_path;
    Origin group_relay;
    Epoch first_epoch, last_epoch; /* EPOCH_DAWN and EPOCH_NEVER by default */
} Options;

/* False, with an exit status, after --help or a wrong call. */
bool options_parse(Options *options, const Program *program, int argc, char **argv, int *status);
