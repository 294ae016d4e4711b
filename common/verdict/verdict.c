#include "common/verdict/verdict.h"

_Static_assert(sizeof(Verdict) == 8 + sizeof(NeighborSet), "verdict_equal needs a Verdict without padding");

static const struct {
    State state;
    const char *name;
} reasons[REASON_COUNT] = {
    [REASON_NONE] = {STATE_UNKNOWN, ""},
    [REASON_ERROR_CODE] = {STATE_INVALID, "error code"},
    [REASON_OUT_OF_RANGE] = {STATE_INVALID, "out of range"},
    [REASON_STUCK] = {STATE_INVALID, "stuck"},
    [REASON_UNDEFINED] = {STATE_INVALID, "undefined for the measure"},
    [REASON_TOO_OLD] = {STATE_STALE, "no recent reading"},
    [REASON_NEVER_READ] = {STATE_STALE, "no reading yet"},
    [REASON_SILENT] = {STATE_UNREACHABLE, "node is silent"},
    [REASON_STOPPED] = {STATE_UNREACHABLE, "node was stopped"},
    [REASON_WRONG_CLOCK] = {STATE_UNREACHABLE, "wrong clock"},
    [REASON_NO_RECORD] = {STATE_UNKNOWN, "no report yet"},
    [REASON_WARMING_UP] = {STATE_UNKNOWN, "warming up"},
    [REASON_WAITING] = {STATE_UNKNOWN, "waiting for a neighbor"},
    [REASON_HISTORY_GAP] = {STATE_UNKNOWN, "gap in history"},
    [REASON_CUT_LINK] = {STATE_UNKNOWN, "cut link"},
    [REASON_SETTINGS_DIFFER] = {STATE_UNKNOWN, "different settings"},
    [REASON_END_WITHOUT_VOTE] = {STATE_UNKNOWN, "an end has no vote"},
};

State reason_state(Reason reason)
{
    return reasons[reason].state;
}

const char *reason_name(Reason reason)
{
    return reasons[reason].name;
}

const char *state_name(State state, bool pair)
{
    static const char *const names[STATE_COUNT] = {
        "unknown", "agrees", "disagrees", "unjudged", "invalid", "stale", "unreachable",
    };
    if (pair && state == STATE_AGREES)
        return "similar";
    return pair && state == STATE_DISAGREES ? "dissimilar" : names[state];
}
