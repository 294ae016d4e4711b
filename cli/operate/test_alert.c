#include "cli/commands.h"

#include <unistd.h>

#include "cli/operate/call.h"
#include "cli/operate/columns.h"
#include "common/io/clock.h"
#include "coordinator/desk/forms.h"

enum {
    POLL_US = 50000,
    SPARE_MS = 5000,
};

static const char summary[] =
    "Has the running coordinator give a test alert to its command, and says how that went.";

static bool await_outcome(Call *call, const char *id, Error *error)
{
    int64_t limit_ms = clock_elapsed_ms() + call->fleet->coordinator.alert.timeout_ms + SPARE_MS;
    for (; clock_elapsed_ms() < limit_ms; usleep(POLL_US)) {
        json_t *alerts = call_json(call, "GET", "/api/alerts", NULL, error);
        if (!alerts)
            return false;
        const json_t *test = json_object_get(alerts, "last_test");
        bool ended = strcmp(field_text(test, "id"), id) == 0;
        bool delivered =
            !*field_text(test, "error") ||
            error_set(error, ERROR_SYSTEM, "the alert command failed: %s", field_text(test, "error"));
        json_decref(alerts);
        if (ended)
            return delivered;
    }
    return error_set(error, ERROR_SYSTEM, "the coordinator did not say how the alert %s went; see its log",
                     id);
}

static bool run(Call *call, void *context, Error *error)
{
    (void)context;
    json_t *sent = call_json(call, "POST", "/api/test-alert", NULL, error);
    bool delivered = sent && await_outcome(call, field_text(sent, "id"), error);
    if (delivered)
        print_line(stdout, "The alert command took the test alert %s.", field_text(sent, "id"));
    json_decref(sent);
    return delivered;
}

int command_test_alert(int argc, char **argv)
{
    return call_main(argc, argv, &(CallSyntax){"oddout test-alert", summary}, run, NULL);
}
