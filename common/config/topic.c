#include "common/config/topic.h"

#include <stdint.h>
#include <string.h>

bool topic_valid(const char *filter)
{
    for (const char *at = filter; *at; at++) {
        bool alone = (at == filter || at[-1] == '/') && (!at[1] || (at[1] == '/' && *at == '+'));
        if (((*at == '+' || *at == '#') && !alone) || (unsigned char)*at < ' ')
            return false;
    }
    return filter[0] && strlen(filter) <= UINT16_MAX;
}

bool topic_covers(const char *filter, const char *topic)
{
    if (topic[0] == '$' && filter[0] != '$')
        return false;
    while (*filter != '#') {
        size_t wanted = strcspn(filter, "/"), found = strcspn(topic, "/");
        if (*filter == '+' ? *topic == '#' : wanted != found || memcmp(filter, topic, found) != 0)
            return false;
        filter += wanted;
        topic += found;
        if (!*filter || !*topic)
            return !*topic && (!*filter || strcmp(filter, "/#") == 0);
        filter++;
        topic++;
    }
    return true;
}
