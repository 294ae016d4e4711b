/* The file through which a daemon tells a live replay what it did. Its head is shared memory, so the counts
 * survive a kill; changes of verdicts follow it. Writer and reader are the same build on the same host. */
#pragma once

#include <stdio.h>

#include "common/base/error.h"
#include "common/verdict/verdict.h"
#include "common/wire/traffic.h"

typedef struct {
    Traffic traffic;
    _Atomic bool finished; /* a node has left; the coordinator has concluded */
} JournalHead;

typedef struct {
    uint32_t subject;
    Epoch first, last;
    Verdict verdict;
} JournalChange;

typedef struct {
    JournalHead *head; /* NULL if there is no journal */
    FILE *changes;
} Journal;

/* Makes the file if it is missing. */
bool journal_open(Journal *journal, const char *path, Error *error);
void journal_close(Journal *journal);

/* These two do nothing without a journal. */
void journal_change(Journal *journal, const JournalChange *change);
/* Stores the changes and, if that succeeds, marks the journal as finished. */
void journal_finish(Journal *journal);

/* False at the end. */
bool journal_read(Journal *journal, JournalChange *change);
