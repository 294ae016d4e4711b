/* A verdict is confirmed, and frozen, once every link that it rests on is vouched for. */
#pragma once

#include "daemon/monitor/engine.h"

/* Only when no sensor is dirty. Moves the engine's `floor` and `settled`. */
void confirmation_update(Engine *engine);

/* Forgets the announcements that neither end of their links can need again. */
void confirmation_trim(Engine *engine);
