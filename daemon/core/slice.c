#include "daemon/core/slice.h"

#include <float.h>
#include <math.h>

#include "common/verdict/verdict_wire.h"
#include "daemon/monitor/judgment.h"

/* Upper bounds on packed sizes. */
enum {
    HEADER_ROOM = 64,
    SLICE_ROOM = 40,
    QUANTITY_ROOM = 16,
    RUN_ROOM = 2, /* and a byte for each 7 bits of its length */
    DOUBT_ROOM = 13,
};

void draft_begin(ReportDraft *draft)
{
    draft->report = (Wire__Report)WIRE__REPORT__INIT;
    draft->report.slices = draft->slice_pointers;
    draft->run_count = draft->doubt_count = 0;
    draft->room = MAX_PAYLOAD - HEADER_ROOM;
}

static bool take_room(ReportDraft *draft, size_t size)
{
    if (size > draft->room)
        return false;
    draft->room -= size;
    return true;
}

static void add_doubt(ReportDraft *draft, Wire__Slice *slice, Verdict *verdict)
{
    Wire__Doubt *doubt = draft->doubt_pointers[draft->doubt_count] = &draft->doubts[draft->doubt_count];
    draft->doubt_count++;
    slice->n_doubts++;
    *doubt = (Wire__Doubt)WIRE__DOUBT__INIT;
    doubt->run = (uint32_t)slice->n_lengths;
    doubt->similar = verdict->similar;
    doubt->usable = verdict->usable;
    doubt->missing = (ProtobufCBinaryData){neighbor_set_wire_size(&verdict->links), verdict->links.bytes};
}

static bool add_run(ReportDraft *draft, Wire__Slice *slice, Verdict *verdict, uint64_t length)
{
    size_t size = RUN_ROOM + (size_t)(70 - __builtin_clzll(length)) / 7;
    if (verdict->in_doubt)
        size += DOUBT_ROOM + neighbor_set_wire_size(&verdict->links);
    if ((verdict->in_doubt && draft->doubt_count == MAX_DOUBTS) || !take_room(draft, size))
        return false;
    if (verdict->in_doubt)
        add_doubt(draft, slice, verdict);
    slice->lengths[slice->n_lengths++] = length;
    slice->verdicts[slice->n_verdicts++] = verdict_code(verdict);
    draft->run_count++;
    return true;
}

static Epoch add_runs(ReportDraft *draft, Wire__Slice *slice, const Timeline *timeline, Epoch first,
                      Epoch present)
{
    for (uint32_t run = timeline_find(timeline, first); first <= present; run++) {
        Verdict *verdict = &timeline->runs[run].verdict;
        /* What a verdict rests on is the node's own business. */
        while (run + 1 < timeline->count && verdict_says_same(verdict, &timeline->runs[run + 1].verdict) &&
               verdict->certainty == timeline->runs[run + 1].verdict.certainty)
            run++;
        Epoch last = earlier(timeline_run_last(timeline, run), present);
        if (!add_run(draft, slice, verdict, (uint64_t)(last - first + 1)))
            break;
        first = last + 1;
    }
    return first - 1;
}

static float to_float(double value)
{
    return (float)fmax(-FLT_MAX, fmin(FLT_MAX, value));
}

static void add_evidence(ReportDraft *draft, Wire__Slice *slice, const Engine *engine, const Subject *subject)
{
    Evidence evidence;
    subject_evidence(engine, subject, &evidence);
    size_t quantities = subject->sensor->geometry.quantities;
    slice->values = draft->values[draft->report.n_slices];
    slice->neighbor_bounds = draft->bounds[draft->report.n_slices];
    slice->n_values = evidence.has_values ? quantities : 0;
    slice->n_neighbor_bounds = evidence.compared ? 2 * quantities : 0;
    slice->similar = evidence.similar;
    slice->compared = evidence.compared;
    for (size_t q = 0; q < quantities; q++) {
        slice->values[q] = evidence.values[q];
        slice->neighbor_bounds[2 * q] = to_float(evidence.low[q]);
        slice->neighbor_bounds[2 * q + 1] = to_float(evidence.high[q]);
    }
}

Epoch draft_add_slice(ReportDraft *draft, const Engine *engine, const Subject *subject, Epoch first)
{
    const Sensor *sensor = subject->sensor;
    size_t at = draft->report.n_slices, room = draft->room;
    if (at == MAX_SLICES ||
        !take_room(draft, SLICE_ROOM + (size_t)QUANTITY_ROOM * sensor->geometry.quantities))
        return first - 1;
    Wire__Slice *slice = draft->slice_pointers[at] = &draft->slices[at];
    *slice = (Wire__Slice)WIRE__SLICE__INIT;
    slice->monitor = sensor->monitor;
    slice->subject = subject->index - engine->endpoint->fleet->monitors[sensor->monitor].first_subject;
    slice->age = (uint64_t)(engine->epoch - first);
    slice->oldest = first == subject->timeline.runs[0].first;
    slice->lengths = draft->lengths + draft->run_count;
    slice->verdicts = draft->codes + draft->run_count;
    slice->doubts = draft->doubt_pointers + draft->doubt_count;
    Epoch last = add_runs(draft, slice, &subject->timeline, first, engine->epoch);
    if (last >= first) {
        add_evidence(draft, slice, engine, subject);
        draft->report.n_slices++;
        draft->room = room - wire__slice__get_packed_size(slice) - 3; /* far less than was set aside */
    }
    return last;
}
