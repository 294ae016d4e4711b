/* One run of the alert command. The alert is its standard input, and never part of its arguments. */
#pragma once

#include <jansson.h>
#include <uv.h>

#include "common/fleet/coordinator_settings.h"

typedef struct CommandRun CommandRun;

/* `failure` is NULL if the command succeeded. The run is gone afterwards. */
typedef void (*CommandDone)(void *context, const char *failure);

/* `done` is called later, from the loop, even if the command cannot start. */
CommandRun *command_run(uv_loop_t *loop, const AlertSettings *settings, const json_t *alert, CommandDone done,
                        void *context);

/* Kills it, with all that it has started. `done` is not called. */
void command_cancel(CommandRun *run);
