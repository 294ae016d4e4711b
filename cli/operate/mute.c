#include "cli/commands.h"

#include "cli/operate/call.h"
#include "cli/operate/columns.h"
#include "common/io/clock.h"
#include "coordinator/desk/forms.h"

static const char summary[] =
    "Holds back the alerts of a sensor, or of a node and all its sensors. Incidents are\n"
    "still recorded, and one that is open when the mute ends is alerted then.";

typedef struct {
    const char *name, *duration, *until, *off;
} Flags;

/* A duration is left to the coordinator, whose clock counts. NULL on failure. */
static json_t *arguments_of(const Flags *flags, Error *error)
{
    int64_t time_ms = 0;
    if (!!flags->duration + !!flags->until + !!flags->off > 1)
        error_set(error, ERROR_INPUT, "choose one of --for, --until and --off");
    else if (flags->duration && !scalar_parse_duration(flags->duration, &time_ms))
        error_set(error, ERROR_INPUT, "--for needs a duration such as 30m or 2d, not '%s'", flags->duration);
    else if (flags->until && (!scalar_parse_time(flags->until, &time_ms) || time_ms <= clock_utc_ms()))
        error_set(error, ERROR_INPUT, "--until needs a time to come, such as 2027-03-01T08:00, not '%s'",
                  flags->until);
    else if (flags->until)
        return json_pack("{so sI}", "name", json_string_nocheck(flags->name), "until", time_ms);
    else
        return json_pack("{so ss}", "name", json_string_nocheck(flags->name), "for",
                         flags->duration ? flags->duration
                         : flags->off    ? "0"
                                         : "1h");
    return NULL;
}

static bool run(Call *call, void *context, Error *error)
{
    const Flags *flags = context;
    json_t *arguments = arguments_of(flags, error);
    json_t *mute = arguments ? call_json(call, "POST", "/api/mute", arguments, error) : NULL;
    int64_t until_ms = field_integer(mute, "until_ms");
    if (until_ms)
        print_line(stdout, "%s is muted until %s", flags->name, time_describe(call->fleet, until_ms, 0).text);
    else if (mute)
        print_line(stdout, "%s is not muted", flags->name);
    json_decref(mute);
    return mute != NULL;
}

int command_mute(int argc, char **argv)
{
    Flags flags = {0};
    const ProgramFlag known[] = {
        {"for", "DURATION", "Such as 30m or 2d; 1h by default", &flags.duration},
        {"until", "TIME", "Such as 2027-03-01T08:00", &flags.until},
        {"off", NULL, "End the mute now", &flags.off},
        {NULL},
    };
    return call_main(argc, argv, &(CallSyntax){"oddout mute", summary, known, &flags.name}, run, &flags);
}
