/* MQTT topic filters, for programs that do not load libmosquitto. */
#pragma once

#include <stdbool.h>

/* Not empty; `+` only as a whole level, and `#` only as the whole last one. */
bool topic_valid(const char *filter);

/* Whether a valid filter takes everything that `topic` stands for, which may be a filter itself. */
bool topic_covers(const char *filter, const char *topic);
