/* Narrows a message down to the few sources that could want it, so that its cost does not grow with the
 * number of sensors. Each source is filed under the rarest text that its messages must hold: its topic, or
 * the text of one of its matches. */
#pragma once

#include "daemon/sources/message.h"

typedef struct Routes Routes;

/* The sources must outlive the routes; the array need not. */
Routes *routes_new(const SourceSettings *const *sources, uint32_t count);
void routes_free(Routes *routes);

/* Whether any source's topic covers this one. Without a topic, a message is for all. */
bool routes_want_topic(const Routes *routes, const char *topic);

/* The positions of the sources that take this topic and may match, each once; good until the next call. */
const uint32_t *routes_find(Routes *routes, const char *topic, const Message *message, uint32_t *count);
