#include "cli/commands.h"

#include <csv.h>
#include <time.h>
#include <unistd.h>

#include "cli/operate/call.h"
#include "cli/operate/columns.h"
#include "common/base/memory.h"
#include "coordinator/desk/forms.h"
#include "coordinator/store/history.h"

static const char summary[] =
    "Lists incidents, oldest first. While the coordinator is down, it reads the store itself.\n"
    "A TIME is like 2027-03-01T03:00, or 2d for two days ago.";

typedef struct {
    const char *sensor, *since, *until, *limit, *json, *csv, *store;
} Flags;

typedef struct {
    Call *call;
    const char *store;  /* to fall back on; may be NULL */
    bool ask;           /* the coordinator */
    Database *database; /* once it is needed */
} Archive;

static json_t *iso_time(int64_t time_ms)
{
    char date[32];
    strftime(date, sizeof date, "%FT%T", gmtime_r(&(time_t){time_ms / SECOND_MS}, &(struct tm){0}));
    return json_sprintf("%s.%03dZ", date, (int)(time_ms % SECOND_MS));
}

static json_t *ask_for_page(Call *call, const HistoryFilter *filter, Error *error)
{
    json_t *arguments = json_pack("{sI}", "limit", filter->limit);
    if (filter->first_ms > 0)
        json_object_set_new(arguments, "from", iso_time(filter->first_ms));
    if (filter->last_ms != TIME_NEVER)
        json_object_set_new(arguments, "to", iso_time(filter->last_ms));
    if (filter->before_id != INT64_MAX)
        json_object_set_new(arguments, "before", json_integer(filter->before_id));
    if (filter->name)
        json_object_set_new(arguments, "sensor", json_string_nocheck(filter->name));
    json_t *answer = call_json(call, "GET", "/api/incidents", arguments, error);
    json_t *page = answer ? json_array() : NULL;
    json_array_extend(page, json_object_get(answer, "incidents"));
    json_decref(answer);
    return page;
}

static json_t *fetch_page(Archive *archive, const HistoryFilter *filter, Error *error)
{
    if (archive->ask) {
        json_t *page = ask_for_page(archive->call, filter, error);
        if (page || !archive->call->unanswered || !archive->store || access(archive->store, F_OK) != 0)
            return page;
        archive->ask = false;
        if (archive->call->http->host)
            print_line(stderr, "The coordinator is down; this is what %s held when it ended.",
                       archive->store);
    }
    if (!archive->database)
        archive->database = database_open(archive->store, false, error);
    return archive->database ? history_find(archive->database, archive->call->fleet, filter, error) : NULL;
}

/* The latest first. NULL on failure. */
static json_t *fetch(Archive *archive, HistoryFilter filter, int64_t wanted, Error *error)
{
    json_t *incidents = json_array();
    for (bool more = true; more;) {
        filter.limit = earlier(HISTORY_PAGE, wanted - (int64_t)json_array_size(incidents));
        json_t *page = fetch_page(archive, &filter, error);
        if (!page) {
            json_decref(incidents);
            return NULL;
        }
        json_array_extend(incidents, page);
        more = json_array_size(page) == HISTORY_PAGE && (int64_t)json_array_size(incidents) < wanted;
        filter.before_id = field_integer(json_array_get(page, HISTORY_PAGE - 1), "incident");
        json_decref(page);
    }
    return incidents;
}

static ScalarText date_text(const json_t *incident, const char *key, bool utc)
{
    ScalarText out = {""};
    time_t time = field_integer(incident, key) / SECOND_MS;
    if (json_is_integer(json_object_get(incident, key)))
        strftime(out.text, sizeof out.text, utc ? "%FT%TZ" : "%F %T",
                 (utc ? gmtime_r : localtime_r)(&time, &(struct tm){0}));
    return out;
}

static void print_table(const json_t *incidents)
{
    if (json_array_size(incidents) == 0) {
        puts("No incidents");
        return;
    }
    Columns table = {0};
    COLUMNS_ROW(&table, "#", "SINCE", "LASTED", "STANDING", "INCIDENT");
    for (size_t i = json_array_size(incidents); i-- > 0;) {
        const json_t *incident = json_array_get(incidents, i);
        int64_t until_ms = field_integer(incident, "until_ms");
        COLUMNS_ROW(&table, count_text(field_integer(incident, "incident")).text,
                    date_text(incident, "since_ms", false).text,
                    until_ms ? span_text(until_ms - field_integer(incident, "since_ms")).text : "open",
                    field_text(incident, "standing"), field_text(incident, "text"));
    }
    columns_print(&table, stdout);
}

/* A spreadsheet would run a cell that starts like a formula, unless an apostrophe marks it as text. */
static void print_cell(const char *text)
{
    char *cell = memory_format("%s%s", *text && strchr("=+-@\t\r", *text) ? "'" : "", text);
    putchar(',');
    csv_fwrite(stdout, cell, strlen(cell));
    free(cell);
}

static void print_csv(const json_t *incidents)
{
    static const char *const texts[] = {"kind", "standing", "monitor", "sensor",
                                        "peer", "node",     "reason",  "text"};
    fputs("incident,since,until", stdout);
    for (size_t column = 0; column < COUNT_OF(texts); column++)
        printf(",%s", texts[column]);
    putchar('\n');
    for (size_t i = json_array_size(incidents); i-- > 0;) {
        const json_t *incident = json_array_get(incidents, i);
        printf("%s,%s,%s", count_text(field_integer(incident, "incident")).text,
               date_text(incident, "since_ms", true).text, date_text(incident, "until_ms", true).text);
        for (size_t column = 0; column < COUNT_OF(texts); column++)
            print_cell(field_text(incident, texts[column]));
        putchar('\n');
    }
}

static void print_json(const json_t *incidents)
{
    fputs("{\"incidents\":[", stdout);
    for (size_t i = json_array_size(incidents); i-- > 0;) {
        json_dumpf(json_array_get(incidents, i), stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
        fputs(i ? "," : "", stdout);
    }
    puts("]}");
}

static bool read_filter(const Flags *flags, HistoryFilter *filter, int64_t *wanted, Error *error)
{
    double limit = 0x1p53;
    if (flags->limit && (!scalar_parse_number(flags->limit, &limit) || limit < 1 || limit > 0x1p53))
        return error_set(error, ERROR_INPUT, "--limit needs a number above 0, not '%s'", flags->limit);
    if (flags->json && flags->csv)
        return error_set(error, ERROR_INPUT, "choose --json or --csv");
    *wanted = (int64_t)limit;
    filter->name = flags->sensor;
    return call_time_flag("since", flags->since, -1, &filter->first_ms, error) &&
           call_time_flag("until", flags->until, -1, &filter->last_ms, error) &&
           (filter->first_ms <= filter->last_ms || error_set(error, ERROR_INPUT, "--since is after --until"));
}

static bool run(Call *call, void *context, Error *error)
{
    const Flags *flags = context;
    HistoryFilter filter = HISTORY_EVERYTHING;
    int64_t wanted = 0;
    if (!read_filter(flags, &filter, &wanted, error))
        return false;
    Archive archive = {call, flags->store ? flags->store : call->fleet->coordinator.store, !flags->store};
    json_t *incidents = fetch(&archive, filter, wanted, error);
    database_close(archive.database);
    if (!incidents)
        return false;
    /* A sensor that has left the fleet still has a history; a name without either is a slip. */
    bool known = !flags->sensor || json_array_size(incidents) > 0 ||
                 sensor_by_name(call->fleet, flags->sensor) != FLEET_NONE ||
                 fleet_node_by_name(call->fleet, flags->sensor) != FLEET_NONE;
    if (known)
        (flags->json ? print_json : flags->csv ? print_csv : print_table)(incidents);
    json_decref(incidents);
    return known || error_set(error, ERROR_INPUT, "the fleet has no sensor or node '%s'", flags->sensor);
}

int command_history(int argc, char **argv)
{
    Flags flags = {0};
    const ProgramFlag known[] = {
        {"sensor", "NAME", "Only those of this sensor or node", &flags.sensor},
        {"since", "TIME", "Only those still going on then, or later", &flags.since},
        {"until", "TIME", "Only those that had begun by then", &flags.until},
        {"limit", "N", "Only the latest N", &flags.limit},
        {"json", NULL, "One JSON object", &flags.json},
        {"csv", NULL, "For a spreadsheet", &flags.csv},
        {"store", "PATH", "Read this store, and do not ask the coordinator", &flags.store},
        {NULL},
    };
    return call_main(argc, argv, &(CallSyntax){"oddout history", summary, known}, run, &flags);
}
