#include "daemon/monitor/judgment.h"

#include <math.h>

static Reason why_missing(const Sensor *sensor, uint32_t position)
{
    const Session *session = sensor->links[position].peer->session;
    return session->boot && !session_shares_monitor(session, sensor->monitor) ? REASON_SETTINGS_DIFFER
                                                                              : REASON_CUT_LINK;
}

static Verdict doubt(const Sensor *sensor, const LinkView *views, uint32_t similar, uint32_t usable)
{
    Verdict verdict = {STATE_UNKNOWN, REASON_CUT_LINK, .in_doubt = true};
    verdict.similar = (uint16_t)similar;
    verdict.usable = (uint16_t)usable;
    for (uint32_t i = 0; i < sensor->link_count; i++) {
        if (views[i].color != COLOR_MISSING)
            continue;
        neighbor_set_put(&verdict.links, i, true);
        if (why_missing(sensor, i) == REASON_SETTINGS_DIFFER)
            verdict.reason = REASON_SETTINGS_DIFFER;
    }
    return verdict;
}

Verdict judge_outlier(const Sensor *sensor, Epoch epoch, const LinkView *views)
{
    Reason reason = history_reason(&sensor->history, epoch);
    if (reason)
        return (Verdict){(uint8_t)reason_state(reason), (uint8_t)reason};

    uint32_t count[COLOR_DISSIMILAR + 1] = {0};
    for (uint32_t i = 0; i < sensor->link_count; i++)
        count[views[i].color]++;
    uint32_t similar = count[COLOR_SIMILAR], usable = similar + count[COLOR_DISSIMILAR];
    State state = state_from_support(sensor->member->min_support, similar, usable,
                                     count[COLOR_OPEN] + count[COLOR_MISSING]);
    if (state == STATE_UNKNOWN)
        return count[COLOR_OPEN] ? (Verdict){STATE_UNKNOWN, REASON_WAITING}
                                 : doubt(sensor, views, similar, usable);

    Verdict verdict = {(uint8_t)state};
    for (uint32_t i = 0; i < sensor->link_count; i++) {
        bool counted = state == STATE_AGREES ? views[i].color == COLOR_SIMILAR : views[i].color >= COLOR_VOID;
        if (counted && sensor->links[i].peer)
            neighbor_set_put(&verdict.links, i, true);
    }
    return verdict;
}

Verdict judge_pair(const Sensor *sensor, Epoch epoch, uint32_t position, const LinkView *view)
{
    Reason reason = history_reason(&sensor->history, epoch);
    if (reason)
        return (Verdict){STATE_UNKNOWN,
                         reason == REASON_WARMING_UP ? REASON_WARMING_UP : REASON_END_WITHOUT_VOTE};
    if (view->color == COLOR_OPEN)
        return (Verdict){STATE_UNKNOWN, REASON_WAITING};

    Verdict verdict = {STATE_UNKNOWN, REASON_END_WITHOUT_VOTE};
    if (view->color == COLOR_MISSING)
        verdict = (Verdict){STATE_UNKNOWN, (uint8_t)why_missing(sensor, position), .in_doubt = true};
    else if (view->color != COLOR_VOID)
        verdict = (Verdict){view->color == COLOR_SIMILAR ? STATE_AGREES : STATE_DISAGREES};
    neighbor_set_put(&verdict.links, position, sensor->links[position].peer != NULL);
    return verdict;
}

void subject_record(Engine *engine, Subject *subject, Epoch epoch, const Verdict *verdict)
{
    Timeline *timeline = &subject->timeline;
    const Verdict *was = timeline_at(timeline, epoch);
    if (verdict_equal(was, verdict) || was->certainty == CERTAINTY_CONFIRMED)
        return;
    /* A doubt that was vouched for stays true when more neighbors go missing; only a return improves on it.
     */
    NeighborSet missing = verdict->links;
    if (was->certainty == CERTAINTY_UNLESS_RETURN && verdict->in_doubt &&
        !neighbor_set_add_all(&missing, &was->links))
        return;
    engine->restated |= !verdict_says_same(was, verdict);
    engine->confirmable |= was->certainty == CERTAINTY_UNLESS_RETURN;
    subject->changed = earlier(subject->changed, epoch);
    timeline_set(timeline, epoch, epoch == engine->epoch ? EPOCH_NEVER : epoch, verdict);
}

static void add_neighbor(const Sensor *sensor, const double *y, Evidence *evidence)
{
    const Geometry *geometry = &sensor->geometry;
    for (uint32_t q = 0; q < geometry->quantities; q++) {
        double value = history_unscale(&sensor->history, y[geometry->dimensions - geometry->quantities + q]);
        evidence->low[q] = evidence->compared ? fmin(evidence->low[q], value) : value;
        evidence->high[q] = evidence->compared ? fmax(evidence->high[q], value) : value;
    }
    evidence->compared++;
}

void subject_evidence(const Engine *engine, const Subject *subject, Evidence *evidence)
{
    const Sensor *sensor = subject->sensor;
    Epoch epoch = engine->epoch;
    *evidence = (Evidence){.epoch = epoch, .has_values = sensor->history.first_valid <= epoch};
    if (!evidence->has_values)
        return;
    memcpy(evidence->values, sensor->history.latest, sizeof evidence->values);
    const double *x = history_vector(&sensor->history, &sensor->geometry, epoch);
    uint32_t first = sensor->pairs ? subject->link : 0, end = sensor->pairs ? first + 1 : sensor->link_count;
    for (uint32_t i = first; i < end; i++) {
        LinkView view;
        References scratch;
        link_view(sensor, i, epoch, x, &view);
        const double *y =
            view.watched ? link_estimate(sensor, &sensor->links[i], &view, epoch, &scratch) : NULL;
        if (y)
            add_neighbor(sensor, y, evidence);
        if (view.color == COLOR_SIMILAR)
            evidence->similar++;
    }
}
