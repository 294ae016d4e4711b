#include "cli/commands.h"

#include <errno.h>

#include "cli/replay/csv_files.h"
#include "cli/replay/report.h"

static void print_result(const Result *result, const Request *request)
{
    if (request->json) {
        report_json(stdout, result);
        return;
    }
    putchar('\n');
    report_incidents(stdout, result, request->all);
    report_offsets(stdout, result->plan);
    putchar('\n');
    report_traffic(stdout, result);
}

static bool replay(Plan *plan, const Request *request, Error *error)
{
    if (request->readings_path && !csv_write_readings(request->readings_path, plan, error))
        return false;
    /* Shown before a long run, so that a misread file can be interrupted. */
    if (!request->json) {
        report_reading(stdout, plan);
        report_settings(stdout, plan);
        fflush(stdout);
    }
    Result result;
    if (!result_run(&result, plan, request, error))
        return false;
    bool written = !request->verdicts_path ||
                   csv_write_verdicts(request->verdicts_path, &result, request->reasons, error);
    if (written)
        print_result(&result, request);
    result_free(&result);
    return written &&
           (fflush(stdout) == 0 || error_set(error, ERROR_SYSTEM, "standard output: %s", strerror(errno)));
}

int command_replay(int argc, char **argv)
{
    Request request;
    int status;
    if (!request_read(&request, FOR_REPLAY, argc, argv, &status))
        return status;
    Plan plan = {0};
    Error error;
    bool done = (!request.verdicts_path || csv_file_check(request.verdicts_path, &request, &error)) &&
                (!request.readings_path || csv_file_check(request.readings_path, &request, &error)) &&
                plan_make(&plan, &request, &error) && replay(&plan, &request, &error);
    plan_free(&plan);
    request_free(&request);
    return done ? 0 : error_report(&error);
}
