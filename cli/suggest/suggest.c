#include "cli/commands.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "cli/replay/neighbors.h"
#include "cli/replay/threshold.h"
#include "cli/suggest/fleet_file.h"
#include "common/base/memory.h"
#include "common/config/document.h"
#include "common/config/key_file.h"

/* Corrects what looks like an error of calibration. An offset beyond the threshold is left to be noticed.
 * Gives the measured offsets in the order of the inputs. */
static Offset *correct_offsets(Plan *plan)
{
    FleetMonitor *monitor = plan->fleet->monitors;
    size_t count;
    Offset *measured = offsets_measure(&plan->player, monitor, &count),
           *offsets = memory_new(count, sizeof *offsets);
    for (const Offset *offset = measured; offset < measured + count; offset++) {
        offsets[offset->input] = *offset;
        if (offset->uniform && fabs(offset->size) <= monitor->threshold)
            plan->fleet->inputs[offset->input].settings.offset = -offset->size;
    }
    free(measured);
    if (plan->threshold_suggested)
        monitor->threshold = threshold_suggest(&plan->player, monitor);
    return offsets;
}

static bool check_sensors(const Fleet *fleet, Error *error)
{
    for (uint32_t i = 0; i < fleet->sensor_count; i++)
        if (strlen(fleet->sensors[i].name) > MAX_NAME)
            return error_set(error, ERROR_INPUT, "the name '%s' is longer than a fleet's limit of %d bytes",
                             fleet->sensors[i].name, MAX_NAME);
    return fleet->sensor_count > 1 ||
           error_set(error, ERROR_INPUT, "'%s' is the only sensor, so there is nothing to compare",
                     fleet->sensors->name);
}

/* A key that is there already may be the fleet's. */
static bool provide_key(const char *fleet_path, Error *error)
{
    char *path = memory_format("%.*sfleet.key", (int)(basename(fleet_path) - fleet_path), fleet_path);
    bool provided = access(path, F_OK) == 0 || key_file_create(path, error);
    free(path);
    return provided;
}

static bool write_result(const Result *result, const Request *request, const Offset *offsets, Error *error)
{
    const char *path = request->output_path;
    FILE *out = path ? fopen(path, "wx") : stdout;
    if (!out)
        return error_set(error, ERROR_INPUT, "%s: %s", path,
                         errno == EEXIST ? "exists, and is left as it is" : strerror(errno));
    fleet_file_write(out, result, request, offsets);
    if ((path ? fclose(out) : fflush(out)) != 0)
        return error_set(error, ERROR_SYSTEM, "%s: %s", path ? path : "standard output", strerror(errno));
    return !path || provide_key(path, error);
}

static bool suggest(Plan *plan, const Request *request, Error *error)
{
    Offset *offsets = correct_offsets(plan);
    Result result;
    bool ran = result_run(&result, plan, request, error),
         written = ran && write_result(&result, request, offsets, error);
    if (ran)
        result_free(&result);
    free(offsets);
    return written;
}

int command_suggest(int argc, char **argv)
{
    Request request;
    int status;
    if (!request_read(&request, FOR_SUGGEST, argc, argv, &status))
        return status;
    request.one_node = true;
    request.usual_most_alike = DEFAULT_NEAREST;
    Plan plan;
    Error error;
    bool done = plan_make(&plan, &request, &error) && check_sensors(plan.fleet, &error) &&
                suggest(&plan, &request, &error);
    plan_free(&plan);
    request_free(&request);
    return done ? 0 : error_report(&error);
}
