#include "cli/simulation/timeliness.h"

#include "common/base/memory.h"

void timeliness_note(Timeliness *timeliness, const RunJob *job, const Change *change, int64_t now_ms)
{
    Epoch first = later(change->first, job->first_epoch);
    Epoch last = earlier(change->last,
                         earlier(now_ms / job->fleet->epoch_ms, job->first_epoch + job->epoch_count) - 1);
    Revision revision = {change->subject, first, last, timeliness->count, now_ms, change->was.state};
    if (change->was.state != change->is.state && first <= last)
        *APPEND(timeliness->revisions, timeliness->count) = revision;
}

/* One epoch of one revision. */
typedef struct {
    Epoch epoch;
    const Revision *revision;
} Touch;

static int compare_revisions(const void *a, const void *b)
{
    const Revision *x = a, *y = b;
    return x->subject != y->subject ? (x->subject > y->subject) - (x->subject < y->subject)
                                    : (x->order > y->order) - (x->order < y->order);
}

static int compare_touches(const void *a, const void *b)
{
    const Touch *x = a, *y = b;
    return x->epoch != y->epoch ? (x->epoch > y->epoch) - (x->epoch < y->epoch)
                                : (x->revision > y->revision) - (x->revision < y->revision);
}

/* An epoch's first revision shows what stood when it ended; its last, when it was put right. */
static void count_subject(const Revision *revisions, size_t count, int64_t epoch_ms, RunOutcome *outcome)
{
    Touch *touches = NULL;
    size_t touch_count = 0;
    for (const Revision *revision = revisions; revision < revisions + count; revision++)
        for (Epoch epoch = revision->first; epoch <= revision->last; epoch++)
            *APPEND(touches, touch_count) = (Touch){epoch, revision};
    if (touches)
        qsort(touches, touch_count, sizeof *touches, compare_touches);
    for (size_t first = 0, end = 0; first < touch_count; first = end) {
        Epoch epoch = touches[first].epoch;
        while (end < touch_count && touches[end].epoch == epoch)
            end++;
        if (touches[first].revision->was ==
            timeline_at(&outcome->timelines[revisions->subject], epoch)->state)
            continue;
        double repair =
            (double)(touches[end - 1].revision->at_ms - (epoch + 1) * epoch_ms) / (double)epoch_ms;
        outcome->late_verdicts++;
        outcome->mean_repair_epochs +=
            (repair - outcome->mean_repair_epochs) / (double)outcome->late_verdicts;
        outcome->longest_repair_epochs = fmax(outcome->longest_repair_epochs, repair);
    }
    free(touches);
}

void timeliness_conclude(Timeliness *timeliness, const RunJob *job, RunOutcome *outcome)
{
    Revision *revisions = timeliness->revisions;
    outcome->has_timeliness = true;
    if (!revisions)
        return;
    qsort(revisions, timeliness->count, sizeof *revisions, compare_revisions);
    for (size_t first = 0, end = 0; first < timeliness->count; first = end) {
        while (end < timeliness->count && revisions[end].subject == revisions[first].subject)
            end++;
        count_subject(revisions + first, end - first, job->fleet->epoch_ms, outcome);
    }
    free(revisions);
}
