/* A fleet for the coordinator's tests: a reading a minute, and five minutes to raise or to clear. */
#pragma once

#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/config/scalar.h"
#include "tests/unit/suite.h"

#define START ((Epoch)30000000) /* in 2027, with epochs of a minute */

/* `nodes` is like "a: {}, b: {}"; each node has one sensor of its own name. */
static inline Fleet *room_of(const char *nodes, const char *epoch, const char *monitor)
{
    char *text =
        memory_format("epoch: %s\nraise_after: 5m\nclear_after: 5m\ngossip: off\ndefaults: {unit: C}\n"
                      "coordinator: {retention: 3h}\nnodes: {%s}\nmonitors: {heat: {threshold: 2, %s}}\n",
                      epoch, nodes, monitor);
    Error error;
    Fleet *fleet = config_parse("/room.yaml", text, strlen(text),
                                (ConfigOptions){.without_keys = true, .offline = true}, &error);
    ck_assert_msg(fleet, "%s", error.message);
    fleet->key_count = 1;
    free(text);
    return fleet;
}

static inline Fleet *room_of_four(void)
{
    return room_of("a: {}, b: {}, c: {}, d: {}", "1m", "");
}
