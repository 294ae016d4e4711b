#include "coordinator/incidents/closing.h"

#include <stdlib.h>

#include "coordinator/incidents/raising.h"

static Epoch close_incident(Incidents *incidents, Track *track, Standing standing, Epoch until, Epoch closed)
{
    track->open->standing = standing;
    track->open->until_ms = until * incidents->fleet->epoch_ms;
    track->open->closed_ms = closed * incidents->fleet->epoch_ms;
    cases_tell(incidents, NEWS_CLOSED, track->open);
    free(track->open);
    *track = (Track){.resume = closed + 1, .closed = closed};
    return incidents->now;
}

static bool is_narrow(const Incidents *incidents, const Signs *signs, Epoch epoch)
{
    if (signs->kind > INCIDENT_DISPUTE)
        return false;
    Evidence evidence = cases_evidence(incidents, signs->subject, epoch);
    return agreement_is_narrow(monitor_of(incidents, signs->subject), &evidence);
}

static Held find_clear(const Incidents *incidents, const Signs *signs, bool confirmed_only)
{
    int64_t epochs = hold_epochs(incidents->fleet, monitor_of(incidents, signs->subject)->clear_after_ms);
    Hold once = {.sign = SIGN_GOOD, .epochs = epochs, .confirmed_only = confirmed_only};
    Held held = signs_hold(signs, track_of(incidents, signs)->resume, once);
    for (int holds = 1;
         held.met <= incidents->now && holds < NARROW_HOLDS && is_narrow(incidents, signs, held.met);) {
        Hold longer = {SIGN_GOOD, ++holds * (epochs - 1) + 1, confirmed_only, .one_try = true};
        Held extended = signs_hold(signs, held.first, longer);
        if (extended.met != EPOCH_NEVER) {
            held.met = extended.met;
            continue;
        }
        /* That good spell ended too soon. The next is judged afresh. */
        bool ended_for_good = held.resume == held.first && extended.resume > held.met;
        Epoch resume = held.resume;
        held = signs_hold(signs, held.met + 1, once);
        held.resume = ended_for_good ? held.resume : resume;
        holds = 1;
    }
    return held;
}

/* What has become of the epochs that raised an incident. */
typedef struct {
    bool doubted;  /* some are good now, provisionally */
    Epoch refuted; /* the first that is confirmed as good, or EPOCH_NEVER */
} Grounds;

static Grounds review_grounds(const Incidents *incidents, const Signs *signs)
{
    Track *track = track_of(incidents, signs);
    Grounds grounds = {.refuted = EPOCH_NEVER};
    Epoch last = track->open->raised_ms / incidents->fleet->epoch_ms;
    bool confirmed = true;
    for (Epoch first = track->open->since_ms / incidents->fleet->epoch_ms; !track->upheld && first <= last;) {
        Stretch stretch = signs_from(signs, first);
        confirmed &= stretch.confirmed;
        grounds.doubted |= stretch.sign == SIGN_GOOD && !stretch.confirmed;
        if (stretch.sign == SIGN_GOOD && stretch.confirmed)
            grounds.refuted = earlier(grounds.refuted, first);
        first = stretch.last + 1;
    }
    track->upheld = confirmed && grounds.refuted == EPOCH_NEVER;
    return grounds;
}

/* The incident goes on if later epochs raise it as well, so that a revision by one epoch wakes nobody. */
static Epoch step_refuted(Incidents *incidents, const Signs *signs, Epoch refuted, Epoch cleared)
{
    Track *track = track_of(incidents, signs);
    Held again = raising_find(incidents, signs, refuted);
    if (again.met == EPOCH_NEVER || again.met > cleared) {
        Epoch raised = track->open->raised_ms / incidents->fleet->epoch_ms;
        return close_incident(incidents, track, STANDING_WITHDRAWN, refuted, raised);
    }
    if (again.met > incidents->now)
        return again.met;
    track->open->since_ms = again.first * incidents->fleet->epoch_ms;
    track->open->raised_ms = again.met * incidents->fleet->epoch_ms;
    track->resume = later(track->resume, again.met + 1);
    cases_tell(incidents, NEWS_UPDATED, track->open);
    return incidents->now;
}

static Epoch ask_for_confirmation(Incidents *incidents, uint32_t subject)
{
    Epoch *asked = &incidents->cases[subject].asked;
    int64_t pause =
        later(1, hold_epochs(incidents->fleet, monitor_of(incidents, subject)->clear_after_ms) - 1);
    if (*asked + pause <= incidents->now && incidents->hooks.confirm)
        incidents->hooks.confirm(incidents->hooks.context, subject);
    if (*asked + pause <= incidents->now)
        *asked = incidents->now;
    return *asked + pause;
}

static Epoch update_standing(Incidents *incidents, const Signs *signs)
{
    static const Standing standings[] = {
        [SIGN_NONE] = STANDING_UNCONFIRMED,
        [SIGN_BAD] = STANDING_ONGOING,
        [SIGN_GOOD] = STANDING_RECOVERING,
    };
    Incident *incident = track_of(incidents, signs)->open;
    Stretch stretch = signs_from(signs, incidents->now);
    if (incident->standing != standings[stretch.sign]) {
        incident->standing = standings[stretch.sign];
        cases_tell(incidents, NEWS_UPDATED, incident);
    }
    return earlier(stretch.last + 1, EPOCH_NEVER);
}

Epoch closing_step(Incidents *incidents, const Signs *signs)
{
    Track *track = track_of(incidents, signs);
    Held clear = find_clear(incidents, signs, true);
    Grounds grounds = review_grounds(incidents, signs);
    if (grounds.refuted != EPOCH_NEVER)
        return step_refuted(incidents, signs, grounds.refuted, clear.met);
    if (clear.met <= incidents->now)
        return close_incident(incidents, track, STANDING_CLEARED, clear.first, clear.met);
    track->resume = clear.resume;

    Epoch hoped = find_clear(incidents, signs, false).met;
    if (grounds.doubted || hoped <= incidents->now)
        hoped = ask_for_confirmation(incidents, signs->subject);
    return earlier(earlier(clear.met, hoped), update_standing(incidents, signs));
}
