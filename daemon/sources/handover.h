/* Carries live readings over a reload, which closes all sources and opens them again. Otherwise a sensor
 * that speaks once an hour would go stale, and a stuck one would get its vote back. */
#pragma once

#include "daemon/sources/stream.h"

/* Replaces what the process kept before. */
void handover_keep(const Feed *feeds, uint32_t count);

/* To each feed that has the same name and source as a kept one. Its own settings judge the reading anew. */
void handover_restore(Feed *feeds, uint32_t count);
