#include "coordinator/core/report.h"

#include <math.h>

#include "common/base/memory.h"
#include "common/verdict/verdict_wire.h"
#include "coordinator/core/resolution.h"

/* FLEET_NONE if the slice is about nothing that this node writes. */
static uint32_t subject_of(const Fleet *fleet, const Session *session, const Wire__Slice *slice)
{
    if (slice->monitor >= MAX_MONITORS || session->monitors[slice->monitor] == MONITOR_UNMATCHED)
        return FLEET_NONE;
    const FleetMonitor *monitor = &fleet->monitors[session->monitors[slice->monitor]];
    if (slice->subject >= monitor->subject_count)
        return FLEET_NONE;
    uint32_t subject = monitor->first_subject + slice->subject;
    return subject_node(fleet, subject) == session->party ? subject : FLEET_NONE;
}

static bool runs_well_formed(const Wire__Slice *slice)
{
    uint64_t left = slice->age + 1;
    for (size_t i = 0; i < slice->n_lengths; i++) {
        Verdict verdict;
        if (slice->lengths[i] == 0 || slice->lengths[i] > left ||
            !verdict_from_code(slice->verdicts[i], &verdict))
            return false;
        left -= slice->lengths[i];
    }
    for (size_t i = 0; i < slice->n_doubts; i++) {
        const Wire__Doubt *doubt = slice->doubts[i];
        if (doubt->missing.len > sizeof(NeighborSet) || doubt->similar > doubt->usable ||
            doubt->usable > MAX_NEIGHBORS)
            return false;
    }
    return true;
}

static bool evidence_well_formed(const Wire__Slice *slice, size_t quantities)
{
    for (size_t i = 0; i < slice->n_values; i++)
        if (!isfinite(slice->values[i]))
            return false;
    for (size_t i = 0; i < slice->n_neighbor_bounds; i++)
        if (!isfinite(slice->neighbor_bounds[i]))
            return false;
    return (slice->n_values == 0 || slice->n_values == quantities) &&
           slice->n_neighbor_bounds == (slice->compared ? 2 * quantities : 0) &&
           slice->similar <= MAX_NEIGHBORS && slice->compared <= MAX_NEIGHBORS;
}

bool report_well_formed(const Coordinator *coordinator, const Session *session, const Wire__Report *report)
{
    const Fleet *fleet = coordinator->fleet;
    if (!time_plausible((int64_t)report->epoch) || !time_plausible((int64_t)report->clock_ms))
        return false;
    for (size_t i = 0; i < report->n_slices; i++) {
        const Wire__Slice *slice = report->slices[i];
        uint32_t subject = subject_of(fleet, session, slice);
        if (subject == FLEET_NONE || slice->age > report->epoch ||
            report->epoch > report->clock_ms / (uint64_t)fleet->epoch_ms || slice->n_lengths == 0 ||
            slice->n_lengths != slice->n_verdicts || !runs_well_formed(slice) ||
            !evidence_well_formed(slice, fleet->monitors[fleet->subjects[subject].monitor].quantity_count))
            return false;
    }
    return true;
}

static void take_evidence(Record *record, const Wire__Slice *slice, Epoch epoch)
{
    if (!record->evidence)
        record->evidence = memory_new(1, sizeof(Evidence));
    Evidence *evidence = record->evidence;
    *evidence = (Evidence){epoch, slice->n_values > 0, (uint16_t)slice->similar, (uint16_t)slice->compared};
    for (size_t q = 0; q < slice->n_values; q++)
        evidence->values[q] = slice->values[q];
    for (size_t q = 0; 2 * q < slice->n_neighbor_bounds; q++) {
        evidence->low[q] = slice->neighbor_bounds[2 * q];
        evidence->high[q] = slice->neighbor_bounds[2 * q + 1];
    }
}

static void apply_slice(Coordinator *coordinator, uint32_t subject, const Wire__Slice *slice, Epoch present)
{
    Record *record = &coordinator->records[subject];
    Epoch first = present - (Epoch)slice->age, next = first;
    take_evidence(record, slice, present);
    if (slice->oldest)
        seal_subject(coordinator, subject, first);

    Verdict verdict = {0};
    for (size_t i = 0, d = 0; i < slice->n_lengths; i++) {
        Epoch last = next + (Epoch)slice->lengths[i] - 1;
        verdict_from_code(slice->verdicts[i], &verdict);
        if (d < slice->n_doubts && slice->doubts[d]->run == i) {
            const Wire__Doubt *doubt = slice->doubts[d++];
            verdict.in_doubt = neighbor_set_read(&verdict.links, doubt->missing.data, doubt->missing.len);
            verdict.similar = (uint16_t)doubt->similar;
            verdict.usable = (uint16_t)doubt->usable;
            record->doubted = later(record->doubted, last == present ? EPOCH_NEVER : last);
        }
        timeline_set_open(&record->reported, next, last, &verdict);
        next = last + 1;
    }
    if (next > present) {
        verdict.certainty = CERTAINTY_PROVISIONAL;
        timeline_set_open(&record->reported, next, EPOCH_NEVER, &verdict);
        if (!verdict.in_doubt)
            record->doubted = earlier(record->doubted, present);
    }
    resolve_subject(coordinator, subject, first);
    timeline_trim(&record->reported, earlier(timeline_first_open(&record->resolved),
                                             coordinator_oldest_needed(coordinator, present)));
}

void report_apply(Coordinator *coordinator, const Session *session, const Wire__Report *report)
{
    for (size_t i = 0; i < report->n_slices; i++)
        apply_slice(coordinator, subject_of(coordinator->fleet, session, report->slices[i]),
                    report->slices[i], (Epoch)report->epoch);
}
