/* `oddout up`: the part of a fleet that belongs on this host. The children write whole lines to one output.
 */
#include "cli/commands.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/run/child.h"
#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/io/flags.h"
#include "common/io/log.h"
#include "common/io/udp.h"

typedef struct {
    const char *path, *json;
    Log *log;
    bool on_terminal;
    Child coordinator;
    Fleet *fleet;
    Child *nodes; /* one for each of the fleet's */
} Cluster;

static const HostPort *coordinator_place(const Fleet *fleet)
{
    return fleet->coordinator.listen.host ? &fleet->coordinator.listen : &fleet->coordinator.address;
}

static Fleet *load(const Cluster *cluster, Error *error)
{
    Fleet *fleet = config_load(cluster->path, (ConfigOptions){0}, error);
    /* All children inherit standard input, and two readers would each get a part of it. */
    const FleetNode *reader = NULL;
    for (uint32_t i = 0; fleet && i < fleet->input_count; i++) {
        const FleetNode *node = &fleet->nodes[fleet->sensors[fleet->inputs[i].sensor].node];
        if (fleet->inputs[i].settings.source->kind != SOURCE_STDIN || address_is_elsewhere(&node->address))
            continue;
        if (reader && reader != node) {
            error_set(error, ERROR_INPUT,
                      "%s: the nodes %s and %s both read standard input; start each with oddout-node",
                      cluster->path, reader->name, node->name);
            fleet_free(fleet);
            return NULL;
        }
        reader = node;
    }
    return fleet;
}

/* `node` is NULL for the coordinator. */
static bool start(const Cluster *cluster, Child *child, const char *node, Error *error)
{
    const char *arguments[7] = {node ? "oddout-node" : "oddout-coordinator"}, **next = arguments + 1;
    if (cluster->json)
        *next++ = "--json";
    if (node)
        *next++ = "--quiet"; /* the coordinator says who joins and stops */
    *next++ = "--";
    *next++ = cluster->path;
    *next = node;
    return child_start(child, arguments, STDOUT_FILENO, error);
}

static bool start_if_here(const Cluster *cluster, Child *child, const char *node, const HostPort *address,
                          Error *error)
{
    if (child->pid)
        return true;
    if (!address_is_elsewhere(address))
        return start(cluster, child, node, error);
    const char *name = node ? node : "coordinator";
    log_event(cluster->log, LEVEL_INFO, "elsewhere", json_pack("{ss}", "party", name),
              "%s is not started here: run it on %s, with the same fleet file and key", name, address->host);
    return true;
}

static bool start_missing(Cluster *cluster, Error *error)
{
    const Fleet *fleet = cluster->fleet;
    if (!start_if_here(cluster, &cluster->coordinator, NULL, coordinator_place(fleet), error))
        return false;
    bool any = cluster->coordinator.pid != 0;
    for (uint32_t i = 0; i < fleet->node_count; i++) {
        if (!start_if_here(cluster, &cluster->nodes[i], fleet->nodes[i].name, &fleet->nodes[i].address,
                           error))
            return false;
        any |= cluster->nodes[i].pid != 0;
    }
    return any ||
           error_set(error, ERROR_INPUT, "%s: this host has none of the fleet's addresses", cluster->path);
}

/* Nodes that the file has lost are stopped; those that it has gained, and those that died, are started. */
static bool reload(Cluster *cluster, Error *error)
{
    Fleet *fleet = load(cluster, error);
    if (!fleet) {
        log_event(cluster->log, LEVEL_ERROR, "reload_failed", NULL, "not reloaded, running as before: %s",
                  error->message);
        return true;
    }
    Child *kept = memory_new(fleet->node_count, sizeof *kept);
    for (uint32_t i = 0; i < cluster->fleet->node_count; i++) {
        uint32_t position = fleet_node_by_id(fleet, cluster->fleet->nodes[i].id);
        if (position != FLEET_NONE) {
            kept[position] = cluster->nodes[i];
            cluster->nodes[i] = (Child){0};
        }
    }
    children_stop(cluster->nodes, cluster->fleet->node_count);
    free(cluster->nodes);
    fleet_free(cluster->fleet);
    cluster->nodes = kept;
    cluster->fleet = fleet;
    for (uint32_t i = 0; i < fleet->node_count; i++)
        child_signal(&kept[i], SIGHUP);
    child_signal(&cluster->coordinator, SIGHUP);
    return start_missing(cluster, error);
}

/* Ending a node by hand is a way to see an alert, so only a failure stops the rest. */
static bool reap(Cluster *cluster, Error *error)
{
    for (uint32_t i = 0; i < cluster->fleet->node_count; i++) {
        Child *node = &cluster->nodes[i];
        const char *name = cluster->fleet->nodes[i].name;
        if (!child_reap(node))
            continue;
        if (child_failed(node))
            return error_set(error, WEXITSTATUS(node->status) == ERROR_INPUT ? ERROR_INPUT : ERROR_SYSTEM,
                             "oddout up: the node %s has failed", name);
        log_event(cluster->log, LEVEL_WARNING, "exited", json_pack("{ss}", "party", name),
                  "the process of %s has ended; 'kill -HUP %d' starts it again", name, getpid());
    }
    return !child_reap(&cluster->coordinator) ||
           error_set(error, ERROR_SYSTEM, "oddout up: the coordinator has ended");
}

static bool supervise(Cluster *cluster, Error *error)
{
    sigset_t signals;
    sigemptyset(&signals);
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, children would end unannounced */

    bool good = start_missing(cluster, error);
    for (int number; good && sigwait(&signals, &number) == 0;) {
        bool terminal_closed = cluster->on_terminal && !isatty(STDOUT_FILENO);
        if (number == SIGCHLD)
            good = reap(cluster, error);
        else if (number == SIGHUP && !terminal_closed)
            good = reload(cluster, error);
        else
            break;
    }
    children_stop(cluster->nodes, cluster->fleet->node_count);
    children_stop(&cluster->coordinator, 1);
    return good;
}

int command_up(int argc, char **argv)
{
    Cluster cluster = {.on_terminal = isatty(STDOUT_FILENO)};
    const ProgramFlag flags[] = {{"json", NULL, "Log JSON lines", &cluster.json}, {NULL}};
    const Usage usage = {
        "oddout up",
        "FLEET.yaml",
        "Runs the coordinator and every node on this host, with one log, until Ctrl-C.\n"
        "Those with the IP address of another host are left to it. SIGHUP reloads the fleet file.",
        1,
        {flags}};
    int status;
    char **operands = flags_read(&usage, argc, argv, &status);
    if (!operands)
        return status;
    Error error;
    cluster.path = operands[0];
    cluster.fleet = load(&cluster, &error);
    if (!cluster.fleet)
        return error_report(&error);
    cluster.nodes = memory_new(cluster.fleet->node_count, sizeof *cluster.nodes);
    cluster.log = log_open(STDOUT_FILENO, "up", cluster.json);
    bool good = supervise(&cluster, &error);
    log_close(cluster.log);
    free(cluster.nodes);
    fleet_free(cluster.fleet);
    return good ? 0 : error_report(&error);
}
