#include "cli/commands.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/operate/call.h"
#include "cli/operate/columns.h"
#include "cli/operate/node_view.h"
#include "cli/operate/status_text.h"
#include "common/base/memory.h"
#include "common/io/clock.h"
#include "coordinator/desk/forms.h"

enum {
    WATCH_PERIOD_S = 1,
    SURVEY_POLL_US = 200000,
    SURVEY_PATIENCE_MS = 2 * MINUTE_MS,
};

static const char summary[] = "Shows the open incidents, every sensor and node, and the traffic.";

typedef struct {
    const char *json, *watch, *node, *survey, *token;
} Flags;

static bool show_node(Call *call, const Flags *flags, FILE *out, Error *error)
{
    json_t *view = node_view_ask(call->fleet, flags->node, error);
    if (view && flags->json) {
        json_dumpf(view, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
        fputc('\n', out);
    } else if (view) {
        status_print_node(view, out);
    }
    json_decref(view);
    return view != NULL;
}

static bool show_fleet(Call *call, const Flags *flags, FILE *out, Error *error)
{
    if (flags->json) {
        char *text = call_text(call, "GET", "/api/status", NULL, error);
        bool answered = text && fprintf(out, "%s\n", text);
        free(text);
        return answered;
    }
    json_t *status = call_json(call, "GET", "/api/status", NULL, error);
    if (status)
        status_print(call->fleet, status, out);
    json_decref(status);
    return status != NULL;
}

static bool show(Call *call, const Flags *flags, FILE *out, Error *error)
{
    if (flags->node)
        return show_node(call, flags, out, error);
    if (show_fleet(call, flags, out, error))
        return true;
    Error cause = *error;
    if (call->unanswered)
        error_set(error, cause.kind, "%.700s\nNothing is known of the fleet. To ask a node, add --node %s",
                  cause.message, call->fleet->nodes[0].name);
    return false;
}

/* As many lines as fit, in place of the last ones. */
static void paint(const char *text)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    fputs("\033[H\033[J\033[?7l", stdout);
    for (int row = 2; *text && (size.ws_row == 0 || row < size.ws_row); row++) {
        size_t length = strcspn(text, "\n");
        printf("%.*s\n", (int)length, text);
        text += length + (text[length] != '\0');
    }
    printf("%s\033[?7h", *text ? "(more does not fit)\n" : "");
}

/* It goes on while the coordinator is down, and shows that in place of the old states. */
static bool watch(Call *call, const Flags *flags, Error *error)
{
    for (bool going_on = true; going_on; sleep(WATCH_PERIOD_S)) {
        char *text = NULL;
        size_t size;
        FILE *out = open_memstream(&text, &size);
        if (!out)
            abort();
        bool shown = show(call, flags, out, error), wrong_call = !shown && error->kind == ERROR_INPUT;
        if (!shown && !wrong_call)
            fprintf(flags->json ? stderr : out, "%s\n", error->message);
        fclose(out);
        if (!wrong_call && !flags->json && isatty(STDOUT_FILENO))
            paint(text);
        else
            printf("%s%s", text, flags->json || wrong_call ? "" : "\n");
        free(text);
        if (wrong_call)
            return false;
        going_on = fflush(stdout) == 0;
    }
    return true;
}

static bool await_survey(Call *call, Error *error)
{
    json_t *request = call_json(call, "POST", "/api/survey", NULL, error);
    if (!request)
        return false;
    int64_t sampled_ms = field_integer(request, "generation") * call->fleet->epoch_ms;
    json_decref(request);
    fputs("Waiting for the next readings, and for the nodes to gossip about them\n", stderr);
    int64_t limit_ms = clock_elapsed_ms() + 3 * call->fleet->epoch_ms + SURVEY_PATIENCE_MS;
    for (; clock_elapsed_ms() < limit_ms; usleep(SURVEY_POLL_US)) {
        json_t *found = call_json(call, "GET", "/api/pictures", json_pack("{si}", "limit", 1), error);
        bool arrived =
            field_integer(json_array_get(json_object_get(found, "pictures"), 0), "sampled_ms") >= sampled_ms;
        json_decref(found);
        if (!found || arrived)
            return arrived;
    }
    return error_set(error, ERROR_SYSTEM, "no picture came; see whether the nodes are reachable");
}

static bool run(Call *call, void *context, Error *error)
{
    const Flags *flags = context;
    if ((flags->token && !call->tokens.texts[0]) || (flags->node && call->fleet->key_count == 0)) {
        *error = call->without_token;
        return false;
    }
    if (flags->token)
        return puts(call->tokens.texts[0]) != EOF ||
               error_set(error, ERROR_SYSTEM, "cannot write the output");
    if (flags->survey && !await_survey(call, error))
        return false;
    return flags->watch ? watch(call, flags, error) : show(call, flags, stdout, error);
}

int command_status(int argc, char **argv)
{
    Flags flags = {0};
    const ProgramFlag known[] = {
        {"json", NULL, "One JSON object", &flags.json},
        {"watch", NULL, "Again every second, until interrupted", &flags.watch},
        {"node", "NAME", "Ask this node itself; works while the coordinator is down", &flags.node},
        {"survey", NULL, "First have the fleet gossip over fresh readings", &flags.survey},
        {"token", NULL, "Print only the token for the dashboard and the API", &flags.token},
        {NULL},
    };
    return call_main(argc, argv, &(CallSyntax){"oddout status", summary, known}, run, &flags);
}
