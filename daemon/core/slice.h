/* Putting a range of a timeline into a report. */
#pragma once

#include "daemon/monitor/engine.h"
#include "proto/report.pb-c.h"

enum {
    MAX_SLICES = 48,
    MAX_RUNS = MAX_PAYLOAD / 2,
    MAX_DOUBTS = 64,
};

/* A report and all that it points into. */
typedef struct {
    Wire__Report report;
    Wire__Slice slices[MAX_SLICES], *slice_pointers[MAX_SLICES];
    Wire__Doubt doubts[MAX_DOUBTS], *doubt_pointers[MAX_DOUBTS];
    double values[MAX_SLICES][MAX_QUANTITIES];
    float bounds[MAX_SLICES][2 * MAX_QUANTITIES];
    uint64_t lengths[MAX_RUNS];
    uint32_t codes[MAX_RUNS];
    uint32_t run_count, doubt_count;
    size_t room;
} ReportDraft;

void draft_begin(ReportDraft *draft);

/* Adds the subject's timeline from `first` towards the present, as far as it fits, and returns the last
 * epoch added: less than `first` if the report is full. */
Epoch draft_add_slice(ReportDraft *draft, const Engine *engine, const Subject *subject, Epoch first);
