/* Adding this node's own announcements to the log. */
#pragma once

#include "daemon/monitor/engine.h"

/* Announces the sensor's vector for an epoch, unless that has been done, and keeps the flags in force.
 * `needed` is false for a heartbeat. */
Announcement *voice_announce(Engine *engine, Voice *voice, Epoch epoch, bool needed);

/* From this epoch on, the sensor needs its link at `position` watched. */
void voice_raise(Engine *engine, Voice *voice, Epoch epoch, uint32_t position);
