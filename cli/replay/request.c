#include "cli/replay/request.h"

#include <math.h>

#include "cli/recording/flag_values.h"
#include "cli/recording/stamp.h"
#include "cli/replay/cadence.h"
#include "common/base/memory.h"
#include "common/config/monitor_rules.h"
#include "common/io/flags.h"

#define MAX_SPAN_EPOCHS 1e6

/* The flags as they were typed. */
typedef struct {
    TableFlags table;
    const char *shape, *zone;
    const char *measure, *threshold, *tolerance, *window, *min_support, *pairs, *nearest, *radius,
        *most_alike;
    const char *epoch, *max_age, *valid, *error_codes, *stuck_after, *raise_after, *clear_after;
    const char *mode, *transport, *heartbeat, *one_node, *ds18b20;
    const char *loss, *duplicate, *late, *seed, *live, *gossip, *reasons, *all, *json;
} Typed;

static bool read_share(const char *flag, const char *text, double high, double *share, Error *error)
{
    if (!text)
        return true;
    size_t length = strlen(text);
    bool percent = length && text[length - 1] == '%';
    char *digits = memory_format("%.*s", (int)(length - percent), text);
    bool good = scalar_parse_number(digits, share);
    free(digits);
    *share /= percent ? 100 : 1;
    return (good && *share >= 0 && *share <= high) ||
           flag_refuse(error, flag, text,
                       high < 1 ? "a share below 1, such as 0.3 or 30%" : "a share such as 0.3 or 30%");
}

static bool read_span(const char *flag, const char *text, Span *span, Error *error)
{
    double epochs = 0;
    span->given = text != NULL;
    if (!text || scalar_parse_duration(text, &span->ms))
        return true;
    const char *expected = "a duration such as 15m, or a number of epochs";
    if (!flag_number(flag, text, 0, MAX_SPAN_EPOCHS, expected, &epochs, error))
        return false;
    span->epochs = (int64_t)epochs;
    return epochs == floor(epochs) || flag_refuse(error, flag, text, expected);
}

static bool read_list(const char *flag, const char *text, NumberList *list, Error *error)
{
    bool good = true;
    for (const char *rest = text; good && rest && *rest;) {
        char *item = cell_printable(list_take(&rest, ','));
        good = scalar_parse_number(item, APPEND(list->items, list->count));
        free(item);
    }
    return good || flag_refuse(error, flag, text, "numbers with commas between them");
}

static bool read_range(const char *text, Request *request, Error *error)
{
    NumberList ends = {0};
    bool good = read_list("valid", text, &ends, error) && ends.count == 2 && ends.items[0] <= ends.items[1];
    request->valid_min = good ? fmax(ends.items[0], -MAX_MAGNITUDE) : -MAX_MAGNITUDE;
    request->valid_max = good ? fmin(ends.items[1], MAX_MAGNITUDE) : MAX_MAGNITUDE;
    free(ends.items);
    return good || !text ||
           flag_refuse(error, "valid", text, "the lowest and the highest reading, such as -40,85");
}

static bool read_files(const Typed *typed, ReadOptions *options, Error *error)
{
    int shape;
    if (!flag_word("shape", typed->shape, "wide|long|files", &shape, error) ||
        !flag_table_options(&typed->table, &options->table, error))
        return false;
    options->shape = (Shape)(shape + 1);
    options->has_zone = typed->zone != NULL;
    return !typed->zone || zone_parse(cell_of(typed->zone), &options->zone_ms) ||
           flag_refuse(error, "zone", typed->zone, "a distance from UTC, such as +02:00");
}

static bool read_comparison(const Typed *typed, Request *request, Error *error)
{
    FleetMonitor *monitor = &request->monitor;
    *monitor = (FleetMonitor){.pairs = typed->pairs, .measure = {MEASURE_LINF}, .window = 1};
    request->has_threshold = typed->threshold != NULL;
    bool by_position = typed->nearest || typed->radius;
    if (typed->pairs && typed->min_support)
        return error_set(error, ERROR_INPUT, "--min-support belongs to the outlier query, not to --pairs");
    if (by_position && !request->positions_path)
        return error_set(error, ERROR_INPUT,
                         "--nearest and --radius need --positions FILE; without one, see --most-alike");
    return (!typed->measure || measure_parse(typed->measure, &monitor->measure, error)) &&
           flag_number("threshold", typed->threshold, -INFINITY, INFINITY, "a number", &monitor->threshold,
                       error) &&
           read_share("tolerance", typed->tolerance, nextafter(1, 0), &monitor->tolerance, error) &&
           flag_count("window", typed->window, &monitor->window, error) &&
           flag_count("min-support", typed->min_support, &request->min_support, error) &&
           flag_count("most-alike", typed->most_alike, &request->most_alike, error) &&
           flag_count("nearest", typed->nearest, &request->nearest, error) &&
           flag_number("radius", typed->radius, 1e-300, MAX_MAGNITUDE, "a distance above 0", &request->radius,
                       error);
}

static bool read_timing(const Typed *typed, Request *request, Error *error)
{
    request->ds18b20 = typed->ds18b20;
    if (typed->epoch && !(scalar_parse_duration(typed->epoch, &request->epoch_ms) &&
                          request->epoch_ms >= MIN_EPOCH_MS && request->epoch_ms <= DAY_MS))
        return flag_refuse(error, "epoch", typed->epoch, "a duration from 10ms to 1d, such as 30s");
    return read_span("max-age", typed->max_age, &request->max_age, error) &&
           read_span("stuck-after", typed->stuck_after, &request->stuck_after, error) &&
           read_span("raise-after", typed->raise_after, &request->raise_after, error) &&
           read_span("clear-after", typed->clear_after, &request->clear_after, error) &&
           read_range(typed->valid, request, error) &&
           read_list("error-codes", typed->error_codes, &request->error_codes, error);
}

static bool read_protocol(const Typed *typed, Request *request, Error *error)
{
    int transport;
    request->one_node = typed->one_node;
    request->heartbeat_off = typed->heartbeat && strcasecmp(typed->heartbeat, "off") == 0;
    if ((typed->mode && !mode_parse(typed->mode, &request->monitor.mode, error)) ||
        !flag_word("transport", typed->transport, "unicast|multicast", &transport, error) ||
        (!request->heartbeat_off && !read_span("heartbeat", typed->heartbeat, &request->heartbeat, error)))
        return false;
    request->multicast = transport == 1 || request->monitor.mode == MODE_BROADCAST;
    return !typed->heartbeat || request->heartbeat_off || request->heartbeat.ms ||
           request->heartbeat.epochs ||
           flag_refuse(error, "heartbeat", typed->heartbeat, "1 epoch or more, or off");
}

static bool read_run(const Typed *typed, Request *request, Error *error)
{
    Faults *faults = &request->faults;
    request->live = typed->live;
    request->gossip = typed->gossip;
    request->json = typed->json;
    request->reasons = typed->reasons;
    request->all = typed->all;
    char *end = NULL;
    faults->seed = typed->seed ? strtoull(typed->seed, &end, 10) : 1;
    if (typed->seed && (*end || !is_digit(*typed->seed)))
        return flag_refuse(error, "seed", typed->seed, "a whole number");

    if (typed->reasons && !request->verdicts_path)
        return error_set(error, ERROR_INPUT, "--reasons adds to the file of --verdicts, which is not given");
    return read_share("loss", typed->loss, nextafter(1, 0), &faults->loss, error) &&
           read_share("duplicate", typed->duplicate, 1, &faults->duplicate, error) &&
           read_share("late", typed->late, 1, &faults->late, error);
}

static bool check_no_settings(const ProgramFlag *flags, Error *error)
{
    for (const ProgramFlag *flag = flags; flag->name; flag++)
        if (flag->value && *flag->value)
            return error_set(error, ERROR_INPUT, "--%s cannot go with --fleet: set it in the fleet file",
                             flag->name);
    return true;
}

static Usage usage_of(Purpose purpose)
{
    if (purpose == FOR_SUGGEST)
        return (Usage){
            "oddout suggest", "FILE...",
            "Prints a commented fleet file that suits recorded readings: epoch, neighborhoods,\n"
            "offsets and threshold, with the incidents and the traffic that they would have given.",
            ONE_OR_MORE};
    return (Usage){"oddout replay", "FILE...",
                   "Runs recorded readings through the protocol, and prints the incidents and the traffic.\n"
                   "A file may be wide, long or one sensor's; - is standard input.\n"
                   "A SPAN is a duration such as 15m, or a number of epochs.",
                   ONE_OR_MORE};
}

bool request_read(Request *request, Purpose purpose, int argc, char **argv, int *status)
{
    *request = (Request){0};
    Typed typed = {0};
    ReadOptions *read = &request->read;
    const ProgramFlag settings[] = {
        {"", NULL, "What to compare"},
        {"measure", "M", "l1, l2, linf (default), l3 or any order, cosine, jaccard, correlation",
         &typed.measure},
        {"threshold", "T", "Largest distance or least similarity (default: from the readings)",
         &typed.threshold},
        {"tolerance", "SHARE", "Also allow this share of the reading, such as 30%", &typed.tolerance},
        {"window", "W", "Readings in a vector (default: 1)", &typed.window},
        {"min-support", "N", "Similar neighbors needed (default: a third of them)", &typed.min_support},
        {"pairs", NULL, "Judge each pair of neighbors, not each sensor", &typed.pairs},
        {"groups", "'A,B;C,D*'", "Compare within these groups (default: all with all)", &request->groups},
        {"positions", "FILE", "Compare by place; each row is a sensor, x, y and perhaps z",
         &request->positions_path},
        {"nearest", "K", "With the K nearest (default with --positions: 8)", &typed.nearest},
        {"radius", "R", "With those at most R away", &typed.radius},
        {"most-alike", "K", "Compare each with the K that usually read most like it", &typed.most_alike},
        {"epoch", "DURATION", "Length of an epoch (default: from the readings)", &typed.epoch},
        {"max-age", "SPAN", "How long a reading is held (default: 15m or more)", &typed.max_age},
        {"valid", "MIN,MAX", "Readings outside are invalid", &typed.valid},
        {"error-codes", "LIST", "Readings that are invalid, such as -127,85", &typed.error_codes},
        {"ds18b20", NULL, "-127 and a sudden 85 are invalid (default for temperatures)", &typed.ds18b20},
        {"stuck-after", "SPAN", "A reading that stays the same this long is invalid", &typed.stuck_after},
        {"raise-after", "SPAN", "Hold time before an incident (default: 5m, or 3 epochs)",
         &typed.raise_after},
        {"clear-after", "SPAN", "Hold time before it clears (default: the same)", &typed.clear_after},
        {"", NULL, "Protocol"},
        {"mode", "M", "witness (default), simple, convex, autobalance, convex-autobalance, broadcast",
         &typed.mode},
        {"transport", "T", "unicast (default) or multicast", &typed.transport},
        {"one-node", NULL, "All sensors are on one gateway (default: each is a node)", &typed.one_node},
        {"heartbeat", "SPAN|off", "Default: 60 epochs or 10m, whichever is shorter", &typed.heartbeat},
        {NULL},
    };
    const ProgramFlag running[] = {
        {"", NULL, "Running"},
        {"fleet", "FLEET.yaml", "Take all of the above from a fleet file", &request->fleet_path},
        {"gossip", NULL, "Also run gossip, and count its traffic", &typed.gossip},
        {"loss", "P", "Share of datagrams that are lost", &typed.loss},
        {"duplicate", "P", "Share that arrive twice", &typed.duplicate},
        {"late", "P", "Share that arrive up to 8 epochs late", &typed.late},
        {"seed", "N", "Of those faults (default: 1)", &typed.seed},
        {"live", NULL, "Run real daemons over loopback UDP, not a simulation", &typed.live},
        {"", NULL, "Output"},
        {"all", NULL, "List every incident", &typed.all},
        {"json", NULL, "Print one JSON object, not the report", &typed.json},
        {"verdicts", "OUT.csv", "Write the exact timeline", &request->verdicts_path},
        {"reasons", NULL, "Add reasons, confirmation and the warm-up to that file", &typed.reasons},
        {"readings", "OUT.csv", "Write the readings as the nodes get them, a row an epoch",
         &request->readings_path},
        {NULL},
    };
    const ProgramFlag suggesting[] = {
        {"", NULL, "Output"},
        {"output", "FLEET.yaml", "Write this new file, and a key beside it", &request->output_path},
        {NULL},
    };
    const ProgramFlag reading[] = {
        {"", NULL, "Reading the files (a COLUMN is a name, or a number from 1)"},
        {"sensors", "A,B,C*", "Only these sensors", &read->sensors},
        {"quantity", "A,B", "These quantities, as columns or as parts of names", &read->quantities},
        {"from", "TIME", "Nothing earlier", &read->from},
        {"to", "TIME", "Nothing later", &read->to},
        {"date-format", "F", "dmy, mdy, ymd, unix, excel, seconds, epochs, or as for strptime",
         &read->date_format},
        {"zone", "+HH:MM", "Of times that name none", &typed.zone},
        {"decimal", "point|comma", "The decimal mark", &typed.table.decimal},
        {"delimiter", "C", "One character, tab or space", &typed.table.delimiter},
        {"header-line", "N|none", "The line that names the columns", &typed.table.header_line},
        {"columns", "A,B,C", "Names for the columns, from the first on", &read->table.names},
        {"shape", "wide|long|files", "A column, a name in each row, or a file for each sensor", &typed.shape},
        {"time-column", "COLUMNS", "Several are read as one, such as date,time", &read->time_columns},
        {"sensor-column", "COLUMNS", "Several are joined with /", &read->sensor_columns},
        {"quantity-column", "COLUMN", "Says which quantity a row is of", &read->quantity_column},
        {"value-column", "COLUMNS", "The readings", &read->value_columns},
        {NULL},
    };
    Usage usage = usage_of(purpose);
    usage.flags[0] = settings;
    usage.flags[1] = purpose == FOR_REPLAY ? running : suggesting;
    usage.flags[2] = reading;
    request->paths = flags_read(&usage, argc, argv, status);
    if (!request->paths)
        return false;
    Error error;
    if ((!request->fleet_path || check_no_settings(settings, &error)) && read_files(&typed, read, &error) &&
        read_comparison(&typed, request, &error) && read_timing(&typed, request, &error) &&
        read_protocol(&typed, request, &error) && read_run(&typed, request, &error))
        return true;
    request_free(request);
    *status = error_report(&error);
    return false;
}

void request_free(Request *request)
{
    free(request->error_codes.items);
}
