#include "cli/recording/names.h"

#include <fnmatch.h>
#include <unicase.h>
#include <uninorm.h>

#include "common/base/memory.h"

/* One side's spellings of a name. */
typedef struct {
    uint32_t count, last;
} Spellings;

char *name_folded(const char *name)
{
    size_t length;
    uint8_t *folded = u8_casefold((const uint8_t *)name, strlen(name) + 1, NULL, UNINORM_NFKC, NULL, &length);
    return folded ? (char *)folded : memory_copy_text(name);
}

bool name_matches(const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

/* Files each name that the other side lacks under the number of its folded form. */
static Spellings *spellings_left(const Dictionary *side, const Dictionary *other, Dictionary *forms)
{
    Spellings *spellings = memory_new(side->count + other->count, sizeof *spellings);
    for (uint32_t i = 0; i < side->count; i++) {
        if (dictionary_find(other, side->keys[i]) != NOT_FOUND)
            continue;
        char *folded = name_folded(side->keys[i].text);
        Spellings *of_name = &spellings[dictionary_add(forms, cell_of(folded))];
        *of_name = (Spellings){of_name->count + 1, i};
        free(folded);
    }
    return spellings;
}

uint32_t *names_pair_up(const Dictionary *ours, const Dictionary *theirs)
{
    uint32_t *partners = memory_new(ours->count, sizeof *partners);
    for (uint32_t i = 0; i < ours->count; i++)
        partners[i] = dictionary_find(theirs, ours->keys[i]);
    Dictionary forms = {0};
    Spellings *here = spellings_left(ours, theirs, &forms), *there = spellings_left(theirs, ours, &forms);
    for (uint32_t form = 0; form < forms.count; form++)
        if (here[form].count == 1 && there[form].count == 1)
            partners[here[form].last] = there[form].last;
    free(here);
    free(there);
    dictionary_free(&forms);
    return partners;
}
