/* `oddout gossip`: one generation over a snapshot. */
#include "cli/commands.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "cli/gossip/report.h"
#include "common/config/neighborhood.h"
#include "common/config/scalar.h"
#include "common/fleet/gossip_plan.h"
#include "common/mixture/codec.h"

static const char help[] =
    "Usage: oddout gossip FILE [FLAG...]\n"
    "\n"
    "Runs one generation of gossip on a simulated network, and prints what the nodes have learned.\n"
    "FILE has a header, one row a node, and one numeric column a dimension (up to 8).\n"
    "\n"
    "  --clusters K      the most clusters in a node's picture (default 8)\n"
    "  --rounds R        default: enough for the number of nodes and their links\n"
    "  --sigmas Z        how far out a reading is unusual (default 4)\n"
    "  --resolution D    a reading this close to the fleet's is never unusual (default 0)\n"
    "  --columns A,B     the dimensions (default: all numeric columns but the position)\n"
    "  --position X,Y    with --radius: the columns that place the nodes\n"
    "  --radius D        gossip only between nodes at most this far apart\n"
    "  --decimal MARK    point or comma; this and the next two are found out if they are not given\n"
    "  --delimiter C     the character between cells\n"
    "  --header-line N   the line that names the columns\n"
    "  --loss P          the share of datagrams that are lost\n"
    "  --duplicate P     the share of datagrams that arrive twice\n"
    "  --crash P         the chance that a node crashes, after each round\n"
    "  --seed N          of the partners and the faults (default 1)\n"
    "  --json            print every surviving node's picture as one JSON object\n";

typedef struct {
    const char *path;
    SnapshotOptions snapshot;
    GossipSettings settings;
    Faults faults;
    double crash, radius;
    bool json, help;
} Call;

static const struct option flags[] = {
    {"clusters", required_argument, NULL, 'k'},
    {"rounds", required_argument, NULL, 'r'},
    {"sigmas", required_argument, NULL, 'z'},
    {"resolution", required_argument, NULL, 'e'},
    {"columns", required_argument, NULL, 'c'},
    {"position", required_argument, NULL, 'p'},
    {"radius", required_argument, NULL, 'a'},
    {"decimal", required_argument, NULL, 'm'},
    {"delimiter", required_argument, NULL, 't'},
    {"header-line", required_argument, NULL, 'n'},
    {"loss", required_argument, NULL, 'l'},
    {"duplicate", required_argument, NULL, 'd'},
    {"crash", required_argument, NULL, 'x'},
    {"seed", required_argument, NULL, 's'},
    {"json", no_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool read_real(const char *flag, double least, double most, double *real, Error *error)
{
    return (scalar_parse_number(optarg, real) && *real >= least && *real <= most) ||
           error_set(error, ERROR_INPUT, "--%s takes a number from %.10g to %.10g", flag, least, most);
}

static bool read_whole(const char *flag, double least, double most, uint32_t *whole, Error *error)
{
    double real;
    if (!read_real(flag, least, most, &real, error))
        return false;
    *whole = (uint32_t)real;
    return *whole == real || error_set(error, ERROR_INPUT, "--%s takes a whole number", flag);
}

static bool read_flag(Call *call, const struct option *option, Error *error)
{
    const char *flag = option->name;
    TableOptions *table = &call->snapshot.table;
    uint32_t whole = 0;
    switch (option->val) {
    case 'k':
        return read_whole(flag, 1, UINT32_MAX, &call->settings.clusters, error);
    case 'r':
        return read_whole(flag, 1, MAX_GOSSIP_ROUNDS, &call->settings.rounds, error);
    case 'z':
        return read_real(flag, LEAST_SIGMAS, MOST_SIGMAS, &call->settings.sigmas, error);
    case 'e':
        return read_real(flag, 0, MAX_MAGNITUDE, &call->settings.resolution, error);
    case 'a':
        return call->settings.neighbors_only = read_real(flag, 0, MAX_MAGNITUDE, &call->radius, error);
    case 'l':
        return read_real(flag, 0, 1, &call->faults.loss, error);
    case 'd':
        return read_real(flag, 0, 1, &call->faults.duplicate, error);
    case 'x':
        return read_real(flag, 0, 1, &call->crash, error);
    case 's':
        if (!read_whole(flag, 0, UINT32_MAX, &whole, error))
            return false;
        call->faults.seed = whole;
        return true;
    case 'n':
        if (!read_whole(flag, 1, UINT32_MAX, &whole, error))
            return false;
        table->header_line = whole;
        return true;
    case 'm':
        table->decimal_mark = strcmp(optarg, "comma") == 0 ? ',' : '.';
        return strcmp(optarg, "point") == 0 || table->decimal_mark == ',' ||
               error_set(error, ERROR_INPUT, "--decimal takes point or comma");
    case 't':
        table->delimiter = optarg[0];
        return strlen(optarg) == 1 || error_set(error, ERROR_INPUT, "--delimiter takes one character");
    case 'c':
        return (call->snapshot.columns = optarg);
    case 'p':
        return (call->snapshot.position = optarg);
    case 'j':
        return call->json = true;
    default:
        return call->help = true;
    }
}

static bool read_call(Call *call, int argc, char **argv, Error *error)
{
    for (int code, index; (code = getopt_long(argc, argv, "", flags, &index)) != -1;) {
        if (code == '?')
            return error_set(error, ERROR_INPUT, "see 'oddout gossip --help'");
        if (!read_flag(call, &flags[index], error))
            return false;
    }
    if (call->help)
        return true;
    if (argc - optind != 1)
        return error_set(error, ERROR_INPUT, "gossip takes one file; see 'oddout gossip --help'");
    call->path = argv[optind];
    return call->settings.neighbors_only == (call->snapshot.position != NULL) ||
           error_set(error, ERROR_INPUT, "--position and --radius go together");
}

static bool finish_fleet(Fleet *fleet, const Call *call, Error *error)
{
    fleet->gossip = call->settings;
    fleet->gossip.enabled = true;
    fleet->key_count = 1; /* of zeros: these datagrams never leave the process */
    return codec_can_send(call->settings.clusters, gossip_dimensions(fleet), error) &&
           (!call->settings.neighbors_only ||
            neighborhood_radius(fleet, &fleet->monitors[0], call->radius, error)) &&
           fleet_finish(fleet, error);
}

static void run(const Call *call, const Snapshot *snapshot)
{
    if (snapshot->unread)
        fprintf(stderr,
                "oddout: %s:%" PRIu64 ": a reading is missing or beyond ±%g, so this node adds no sample "
                "(%u of %u nodes)\n",
                call->path, snapshot->first_unread_line, MAX_MAGNITUDE, snapshot->unread,
                snapshot->fleet->node_count);
    Swarm *swarm = swarm_run(snapshot->fleet, snapshot->readings, &call->faults, call->crash);
    (call->json ? gossip_print_json : gossip_print_report)(snapshot, swarm);
    swarm_free(swarm);
}

int command_gossip(int argc, char **argv)
{
    Call call = {.settings = gossip_settings_default(), .faults.seed = 1};
    Error error;
    if (!read_call(&call, argc, argv, &error))
        return error_report(&error);
    if (call.help) {
        fputs(help, stdout);
        return 0;
    }
    Snapshot snapshot;
    bool ready = snapshot_read(&snapshot, call.path, &call.snapshot, call.faults.seed, &error) &&
                 finish_fleet(snapshot.fleet, &call, &error);
    if (ready)
        run(&call, &snapshot);
    snapshot_free(&snapshot);
    if (ready && (fflush(stdout) != 0 || ferror(stdout)))
        ready = error_set(&error, ERROR_SYSTEM, "cannot write the report");
    return ready ? 0 : error_report(&error);
}
