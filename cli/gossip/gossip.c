/* `oddout gossip`: one generation over a snapshot. */
#include "cli/commands.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/gossip/report.h"
#include "cli/recording/flag_values.h"
#include "common/config/neighborhood.h"
#include "common/config/scalar.h"
#include "common/fleet/gossip_plan.h"
#include "common/io/flags.h"
#include "common/mixture/codec.h"

typedef struct {
    const char *clusters, *rounds, *sigmas, *resolution, *radius;
    TableFlags table;
    const char *loss, *duplicate, *crash, *seed;
} Words;

typedef struct {
    const char *path, *json;
    SnapshotOptions snapshot;
    GossipSettings settings;
    Faults faults;
    double crash, radius;
} Call;

/* These two leave the result alone if the flag was not given. */
static bool read_real(const char *flag, const char *text, double least, double most, double *real,
                      Error *error)
{
    return !text || (scalar_parse_number(text, real) && *real >= least && *real <= most) ||
           error_set(error, ERROR_INPUT, "--%s takes a number from %.10g to %.10g", flag, least, most);
}

static bool read_whole(const char *flag, const char *text, double least, double most, uint32_t *whole,
                       Error *error)
{
    double real = *whole;
    if (!read_real(flag, text, least, most, &real, error))
        return false;
    *whole = (uint32_t)real;
    return *whole == real || error_set(error, ERROR_INPUT, "--%s takes a whole number", flag);
}

static bool read_words(const Words *words, Call *call, Error *error)
{
    if (!words->radius != !call->snapshot.position)
        return error_set(error, ERROR_INPUT, "--position and --radius go together");
    GossipSettings *settings = &call->settings;
    settings->neighbors_only = words->radius != NULL;
    uint32_t seed = 1;
    bool read = read_whole("clusters", words->clusters, 1, UINT32_MAX, &settings->clusters, error) &&
                read_whole("rounds", words->rounds, 1, MAX_GOSSIP_ROUNDS, &settings->rounds, error) &&
                read_real("sigmas", words->sigmas, LEAST_SIGMAS, MOST_SIGMAS, &settings->sigmas, error) &&
                read_real("resolution", words->resolution, 0, MAX_MAGNITUDE, &settings->resolution, error) &&
                read_real("radius", words->radius, 0, MAX_MAGNITUDE, &call->radius, error) &&
                read_real("loss", words->loss, 0, 1, &call->faults.loss, error) &&
                read_real("duplicate", words->duplicate, 0, 1, &call->faults.duplicate, error) &&
                read_real("crash", words->crash, 0, 1, &call->crash, error) &&
                read_whole("seed", words->seed, 0, UINT32_MAX, &seed, error) &&
                flag_table_options(&words->table, &call->snapshot.table, error);
    call->faults.seed = seed;
    return read;
}

/* False if the command is to end with `*status`. */
static bool read_call(Call *call, int argc, char **argv, int *status)
{
    Words words = {0};
    const ProgramFlag flags[] = {
        {"clusters", "K", "The most clusters in a picture (default 8)", &words.clusters},
        {"rounds", "R", "Default: enough for the nodes and their links", &words.rounds},
        {"sigmas", "Z", "How far out a reading is unusual (default 4)", &words.sigmas},
        {"resolution", "D", "A reading this close to the fleet's is never unusual", &words.resolution},
        {"dimensions", "A,B", "Default: all numeric columns but the position", &call->snapshot.columns},
        {"position", "X,Y", "The columns that place the nodes, for --radius", &call->snapshot.position},
        {"radius", "D", "Gossip only between nodes at most this far apart", &words.radius},
        {"loss", "P", "The share of datagrams that are lost", &words.loss},
        {"duplicate", "P", "The share of datagrams that arrive twice", &words.duplicate},
        {"crash", "P", "The chance that a node crashes, after each round", &words.crash},
        {"seed", "N", "Of the partners and the faults (default 1)", &words.seed},
        {"decimal", "MARK", "point or comma; by default found out from the file", &words.table.decimal},
        {"delimiter", "C", "The character between cells; likewise", &words.table.delimiter},
        {"header-line", "N", "The line that names the columns; likewise", &words.table.header_line},
        {"json", NULL, "Print every surviving node's picture as one JSON object", &call->json},
        {0},
    };
    const char *summary =
        "Runs one generation of gossip on a simulated network, and prints what the nodes learn.\n"
        "FILE has a header, one row a node, and one numeric column a dimension (up to 8).";
    char **operands = flags_read(&(Usage){"oddout gossip", "FILE", summary, 1, {flags}}, argc, argv, status);
    if (!operands)
        return false;
    call->path = operands[0];
    Error error;
    *status = read_words(&words, call, &error) ? 0 : error_report(&error);
    return *status == 0;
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
                "%s:%" PRIu64 ": a reading is missing or beyond ±%g, so this node adds no sample "
                "(%u of %u nodes)\n",
                call->path, snapshot->first_unread_line, MAX_MAGNITUDE, snapshot->unread,
                snapshot->fleet->node_count);
    Swarm *swarm = swarm_run(snapshot->fleet, snapshot->readings, &call->faults, call->crash);
    (call->json ? gossip_print_json : gossip_print_report)(snapshot, swarm);
    swarm_free(swarm);
}

int command_gossip(int argc, char **argv)
{
    Call call = {.settings = gossip_settings_default()};
    int status;
    if (!read_call(&call, argc, argv, &status))
        return status;
    Error error;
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
