/* What the commands that talk to a running coordinator share: their command line, and the request. */
#pragma once

#include <jansson.h>

#include "common/fleet/fleet.h"
#include "common/io/flags.h"
#include "coordinator/http/token.h"

typedef struct {
    const char *program, *summary;
    const ProgramFlag *flags; /* besides --http; may be NULL */
    const char **name;        /* receives the operand after the fleet file, if the command has one */
} CallSyntax;

typedef struct {
    Fleet *fleet;
    const HostPort *http; /* no host: off */
    HostPort http_flag;
    Tokens tokens;
    Error without_token; /* why there is none; reading on loopback needs none */
    bool unanswered;     /* the last request found no coordinator */
} Call;

typedef bool (*CallBody)(Call *call, void *context, Error *error);

/* Reads the command line and the fleet file, runs the body, and returns the exit status. */
int call_main(int argc, char **argv, const CallSyntax *syntax, CallBody body, void *context);

/* `arguments` is an object of texts and whole numbers for the query string, or NULL; it is taken over.
 * Both give NULL on failure. */
char *call_text(Call *call, const char *method, const char *path, json_t *arguments, Error *error);
json_t *call_json(Call *call, const char *method, const char *path, json_t *arguments, Error *error);

/* A time, or a duration that counts from now in the given direction (1 or -1). */
bool call_time_flag(const char *flag, const char *text, int direction, int64_t *time_ms, Error *error);
