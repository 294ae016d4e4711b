/* The command line of a daemon. */
#pragma once

#include "common/base/epoch.h"
#include "common/base/error.h"
#include "common/wire/party.h"

/* A flag of one program's own, with a value. */
typedef struct {
    const char *name, *value_name, *help;
    const char **value;
} ProgramFlag;

typedef struct {
    const char *name, *summary;
    bool is_node;             /* it takes a node's name after the fleet file */
    const ProgramFlag *flags; /* up to 8, ended by one without a name; may be NULL */
} Program;

typedef struct {
    const char *fleet_path, *node_name;
    bool json, help;
    Origin listen;
    /* For a live replay. */
    const char *journal_path;
    Origin group_relay;
    Epoch first_epoch, last_epoch; /* EPOCH_DAWN and EPOCH_NEVER by default */
} Options;

/* For --help it prints the help, and sets `help`. */
bool options_parse(Options *options, const Program *program, int argc, char **argv, Error *error);
