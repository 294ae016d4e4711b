#include "daemon/sources/routes.h"

#include <string.h>

#include "common/base/memory.h"
#include "common/config/topic.h"

#define ANY "" /* the key of a source that every message may be for */

typedef struct {
    const char *key;
    uint32_t position;
} Route;

typedef struct {
    Route *items;
    uint32_t count;
} Index;

struct Routes {
    Index by_key, by_topic; /* the second has wildcards under ANY */
    bool any_match;
    const char **topics;
    const char *topic; /* of the message at hand */
    uint32_t *found, found_count;
    bool *is_found;
};

static int compare_routes(const void *a, const void *b)
{
    return strcmp(((const Route *)a)->key, ((const Route *)b)->key);
}

static void index_add(Index *index, const char *key, uint32_t position)
{
    *APPEND(index->items, index->count) = (Route){key, position};
}

static void index_sort(Index *index)
{
    if (index->count > 1)
        qsort(index->items, index->count, sizeof *index->items, compare_routes);
}

/* The number of routes that sort before the key, or with `inclusive` not after it. */
static uint32_t index_rank(const Index *index, const char *key, bool inclusive)
{
    uint32_t low = 0, high = index->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(index->items[middle].key, key) < inclusive)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t index_count(const Index *index, const char *key)
{
    return index_rank(index, key, true) - index_rank(index, key, false);
}

/* Number 0 is the topic, and the others are the matches. */
static const char *key_of(const SourceSettings *source, uint32_t number)
{
    if (number > 0)
        return source->selector.matches[number - 1].text;
    return source->kind == SOURCE_MQTT && !strpbrk(source->location, "+#") ? source->location : ANY;
}

static const char *rarest_key(const SourceSettings *source, const Index *all)
{
    const char *best = ANY;
    for (uint32_t number = 0; number <= source->selector.match_count; number++) {
        const char *key = key_of(source, number);
        if (key[0] && (!best[0] || index_count(all, key) < index_count(all, best)))
            best = key;
    }
    return best;
}

Routes *routes_new(const SourceSettings *const *sources, uint32_t count)
{
    Routes *routes = memory_new(1, sizeof *routes);
    routes->topics = memory_new(count, sizeof *routes->topics);
    routes->found = memory_new(count, sizeof *routes->found);
    routes->is_found = memory_new(count, sizeof *routes->is_found);
    Index all = {0};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t number = 0; number <= sources[i]->selector.match_count; number++)
            index_add(&all, key_of(sources[i], number), i);
    index_sort(&all);
    for (uint32_t i = 0; i < count; i++) {
        routes->topics[i] = sources[i]->location;
        routes->any_match |= sources[i]->selector.match_count > 0;
        index_add(&routes->by_key, rarest_key(sources[i], &all), i);
        index_add(&routes->by_topic, key_of(sources[i], 0), i);
    }
    index_sort(&routes->by_key);
    index_sort(&routes->by_topic);
    free(all.items);
    return routes;
}

void routes_free(Routes *routes)
{
    free(routes->by_key.items);
    free(routes->by_topic.items);
    free(routes->topics);
    free(routes->found);
    free(routes->is_found);
    free(routes);
}

bool routes_want_topic(const Routes *routes, const char *topic)
{
    const Index *index = &routes->by_topic;
    if (!topic || index_count(index, topic) > 0)
        return true;
    for (uint32_t i = 0; i < index->count && !index->items[i].key[0]; i++)
        if (topic_covers(routes->topics[index->items[i].position], topic))
            return true;
    return false;
}

static void find_key(void *context, const char *key)
{
    Routes *routes = context;
    const Index *index = &routes->by_key;
    for (uint32_t i = index_rank(index, key, false);
         i < index->count && strcmp(index->items[i].key, key) == 0; i++) {
        uint32_t position = index->items[i].position;
        if (routes->is_found[position])
            return; /* the message holds this text twice */
        if (!routes->topic || topic_covers(routes->topics[position], routes->topic)) {
            routes->is_found[position] = true;
            routes->found[routes->found_count++] = position;
        }
    }
}

const uint32_t *routes_find(Routes *routes, const char *topic, const Message *message, uint32_t *count)
{
    while (routes->found_count > 0)
        routes->is_found[routes->found[--routes->found_count]] = false;
    routes->topic = topic;
    find_key(routes, ANY);
    if (topic)
        find_key(routes, topic);
    if (routes->any_match)
        message_each_text(message, find_key, routes);
    *count = routes->found_count;
    return routes->found;
}
