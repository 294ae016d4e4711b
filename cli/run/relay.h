/* A faulty network between the daemons of a live replay.
 *
 * Each party has a stand-in here, whose address is the one in the fleet file. A datagram for a stand-in goes
 * on to its party from the sender's stand-in, so that the answer comes back the same way. */
#pragma once

#include <uv.h>

#include "cli/run/stage.h"

typedef struct Relay Relay;

Relay *relay_new(uv_loop_t *loop, Stage *stage);
/* Puts the stand-ins' addresses into the stage. */
bool relay_open(Relay *relay, Error *error);
/* Where nodes send what is meant for their group. Each listener's copy meets its own fate. */
const Origin *relay_group_address(const Relay *relay);

/* Run the loop to its end between these two. */
void relay_close(Relay *relay);
void relay_free(Relay *relay);
