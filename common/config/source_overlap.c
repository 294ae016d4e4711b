/* Two sensors that read one value would always agree, and vouch for each other whatever it is. */
#include "common/config/loader.h"

#include <string.h>

#include "common/base/memory.h"

static int compare_selectors(const Selector *a, const Selector *b)
{
    int order = a->match_count != b->match_count ? (int)a->match_count - (int)b->match_count
                                                 : strcmp(a->field, b->field);
    for (uint32_t i = 0; order == 0 && i < a->match_count; i++) {
        order = strcmp(a->matches[i].field, b->matches[i].field);
        order = order != 0 ? order : strcmp(a->matches[i].text, b->matches[i].text);
    }
    return order;
}

static int compare_messages(const SourceSettings *a, const SourceSettings *b)
{
    int order = source_compare_streams(a, b);
    return order != 0 ? order : strcmp(a->location, b->location);
}

static int compare_inputs(const void *a, const void *b)
{
    const FleetInput *one = *(const FleetInput *const *)a, *other = *(const FleetInput *const *)b;
    int order = compare_messages(one->settings.source, other->settings.source);
    if (order == 0)
        order = compare_selectors(&one->settings.source->selector, &other->settings.source->selector);
    return order != 0 ? order : (one > other) - (one < other);
}

static bool check_pair(const Loader *loader, const FleetInput *first, const FleetInput *second)
{
    SourceSettings *a = first->settings.source, *b = second->settings.source;
    if (compare_messages(a, b) != 0)
        return true;
    /* Nothing in a bare number says which of the two it is for. */
    a->selector.takes_bare_number = b->selector.takes_bare_number = false;
    if (first->sensor == second->sensor || compare_selectors(&a->selector, &b->selector) != 0)
        return true;
    const Value *name = loader->sensors[second->sensor].name;
    return value_fail(name,
                      "'%s' would read the same value as '%s': put {sensor} or {id} in the source, its "
                      "'field' or its 'match'",
                      name->text, loader->sensors[first->sensor].name->text);
}

bool sources_check_distinct(const Loader *loader, uint32_t first_input, uint32_t count)
{
    const FleetInput **sorted = memory_new(count, sizeof *sorted);
    uint32_t sorted_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const FleetInput *input = &loader->fleet->inputs[first_input + i];
        if (input->settings.source && input->settings.source->kind != SOURCE_GENERATOR)
            sorted[sorted_count++] = input;
    }
    qsort(sorted, sorted_count, sizeof *sorted, compare_inputs);
    bool good = true;
    for (uint32_t i = 1; good && i < sorted_count; i++)
        good = check_pair(loader, sorted[i - 1], sorted[i]);
    free(sorted);
    return good;
}
