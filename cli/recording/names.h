/* Names that people spell in more than one way: in another letter case, or another Unicode form. */
#pragma once

#include "cli/recording/dictionary.h"

/* A new string that is equal for all spellings of a name. */
char *name_folded(const char *name);

/* Both are folded. The pattern may have * and ?, as in a shell. */
bool name_matches(const char *pattern, const char *name);

/* A new list with, for each of our names, the number of theirs that is the same, or NOT_FOUND. Names that are
 * written alike go together first, and then those that are the only spelling left on both sides. */
uint32_t *names_pair_up(const Dictionary *ours, const Dictionary *theirs);
