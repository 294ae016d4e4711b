#include "daemon/core/credit.h"

enum {
    CREDIT = 24,
    BETWEEN_FAILED_TESTS = 64,
};

void credit_heartbeat_due(Credit *credit, const Timing *timing, int64_t sent_ms)
{
    if (credit->left > 0 || credit->hold_ms)
        return;
    if (credit->until_test > 0) {
        credit->until_test--;
        return;
    }
    credit->until_test = BETWEEN_FAILED_TESTS;
    credit->hold_ms = sent_ms + timing->overdue_ms + 3 * timing->retry_ms;
}

void credit_asked(Credit *credit)
{
    /* Unless we held it back, one was lost, and more may be. */
    *credit = credit->hold_ms ? (Credit){.left = CREDIT} : (Credit){.until_test = BETWEEN_FAILED_TESTS};
}

bool credit_spend(Credit *credit, bool is_heartbeat)
{
    credit->hold_ms = 0;
    if (!is_heartbeat || credit->left == 0)
        return false;
    credit->left--;
    return true;
}
