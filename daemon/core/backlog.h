/* What the coordinator has of this node's timelines, and what it has yet to be told. */
#pragma once

#include "daemon/core/slice.h"

/* The coordinator's copy of one subject. */
typedef struct {
    Timeline told;   /* including the report in flight */
    Epoch in_flight; /* where that report's range begins, or EPOCH_NEVER */
    bool due;        /* it must be reported without waiting for anything else */
    bool is_news;    /* and that is because a state has changed */
    bool flew_as_news;
} Copy;

typedef struct {
    Engine *engine;
    const Session *session;
    Copy *copies;    /* one for each of the engine's subjects */
    uint32_t cursor; /* where the next report starts looking, so that no subject starves */
    bool due;        /* some copy is, or a report is wanted even without any */
} Backlog;

void backlog_init(Backlog *backlog, Engine *engine, const Session *session);
void backlog_free(Backlog *backlog);

/* Makes the subjects due whose states the coordinator would not assume. True if there are any. */
bool backlog_find_news(Backlog *backlog);
void backlog_make_all_due(Backlog *backlog);
/* A new boot of the coordinator has only what it had stored, and keeps no doubts there. */
void backlog_rewind(Backlog *backlog);

typedef struct {
    bool has_news;
    bool has_all; /* every subject, so it is as good as a heartbeat */
} Contents;

/* Fills a report, with news first. What it holds is in flight until backlog_land. */
Contents backlog_fill(Backlog *backlog, ReportDraft *draft);

typedef enum {
    LANDING_STORED,
    LANDING_UNKNOWN, /* the next report covers the same ranges again */
    LANDING_FAILED,  /* and is due at once */
} Landing;

void backlog_land(Backlog *backlog, Landing landing);

/* Forgets what is confirmed and stored. While the coordinator is away, twice the history in changes of
 * verdict is kept; beyond that the oldest go, and the coordinator shows a gap. */
void backlog_trim(Backlog *backlog);
