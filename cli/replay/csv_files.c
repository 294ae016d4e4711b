#include "cli/replay/csv_files.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/memory.h"

static bool is_same_file(const struct stat *output, const char *path)
{
    struct stat input;
    return path && (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input)) == 0 &&
           input.st_dev == output->st_dev && input.st_ino == output->st_ino;
}

bool csv_file_check(const char *path, const Request *request, Error *error)
{
    struct stat output;
    if (stat(path, &output) != 0) {
        char *copy = memory_copy_text(path);
        int cause = access(dirname(copy), W_OK) == 0 ? 0 : errno;
        free(copy);
        return !cause || error_set(error, ERROR_INPUT, "%s: %s", path, strerror(cause));
    }
    bool is_input =
        is_same_file(&output, request->fleet_path) || is_same_file(&output, request->positions_path);
    for (char **input = request->paths; *input; input++)
        is_input |= is_same_file(&output, *input);
    if (is_input && S_ISREG(output.st_mode))
        return error_set(error, ERROR_INPUT, "%s: this is an input, and would be overwritten", path);
    return (!S_ISDIR(output.st_mode) && access(path, W_OK) == 0) ||
           error_set(error, ERROR_INPUT, "%s: %s", path, strerror(S_ISDIR(output.st_mode) ? EISDIR : errno));
}

/* A spreadsheet would run a cell that starts like a formula; behind an apostrophe it is text. */
static void put_name(FILE *file, const char *name)
{
    double number;
    bool is_formula = *name && strchr("=+-@", *name) && !scalar_parse_number(name, &number);
    char *text = memory_format("%s%s", is_formula ? "'" : "", name);
    if (strpbrk(text, ",;\"\t\r\n"))
        csv_fwrite(file, text, strlen(text));
    else
        fputs(text, file);
    free(text);
}

static bool finish(FILE *file, const char *path, Error *error)
{
    bool good = file && !ferror(file);
    good = file && fclose(file) == 0 && good;
    return good || error_set(error, ERROR_SYSTEM, "%s: %s", path, strerror(errno));
}

typedef struct {
    Epoch epoch;
    uint32_t subject;
    const Verdict *verdict;
} Line;

static int compare_lines(const void *a, const void *b)
{
    const Line *x = a, *y = b;
    return x->epoch != y->epoch ? (x->epoch > y->epoch) - (x->epoch < y->epoch)
                                : (x->subject > y->subject) - (x->subject < y->subject);
}

static bool reads_differently(const Verdict *a, const Verdict *b, bool with_reasons)
{
    return a->state != b->state || (with_reasons && (a->reason != b->reason || a->certainty != b->certainty));
}

static Line *gather_lines(const Result *result, bool with_reasons, size_t *count)
{
    const Fleet *fleet = result->plan->fleet;
    Line *lines = memory_new(1, sizeof *lines);
    for (uint32_t subject = 0; subject < fleet->subject_count; subject++) {
        const Timeline *timeline = &result->outcome.timelines[subject];
        Epoch start = result->plan->player.first_epoch;
        start += with_reasons ? 0 : fleet->monitors[fleet->subjects[subject].monitor].window - 1;
        uint32_t first = timeline_find(timeline, start);
        for (uint32_t r = first; r < timeline->count; r++) {
            const Run *run = &timeline->runs[r];
            Epoch epoch = later(run->first, start);
            if (epoch <= result->last_epoch &&
                (r == first || reads_differently(&run->verdict, &run[-1].verdict, with_reasons)))
                *APPEND(lines, *count) = (Line){epoch, subject, &run->verdict};
        }
    }
    qsort(lines, *count, sizeof *lines, compare_lines);
    return lines;
}

static void put_line(FILE *file, const Plan *plan, const Line *line, bool with_reasons)
{
    const Fleet *fleet = plan->fleet;
    const FleetSubject *subject = &fleet->subjects[line->subject];
    bool pair = subject->peer != FLEET_NONE;
    fprintf(file, "%" PRId64 ",", player_epoch_number(&plan->player, line->epoch));
    put_name(file, fleet_member_sensor(fleet, subject->monitor, subject->member)->name);
    fputc(',', file);
    put_name(file, pair ? fleet_member_sensor(fleet, subject->monitor, subject->peer)->name : "");
    fprintf(file, ",%s", state_name(line->verdict->state, pair));
    if (with_reasons)
        fprintf(file, ",%s,%s", reason_name(line->verdict->reason),
                line->verdict->certainty == CERTAINTY_CONFIRMED ? "true" : "false");
    if (fleet->monitor_count > 1) {
        fputc(',', file);
        put_name(file, fleet->monitors[subject->monitor].name);
    }
    fputc('\n', file);
}

bool csv_write_verdicts(const char *path, const Result *result, bool with_reasons, Error *error)
{
    FILE *file = fopen(path, "w");
    if (file) {
        fprintf(file, "epoch,sensor,peer,state%s%s\n", with_reasons ? ",reason,confirmed" : "",
                result->plan->fleet->monitor_count > 1 ? ",monitor" : "");
        size_t count = 0;
        Line *lines = gather_lines(result, with_reasons, &count);
        for (size_t i = 0; i < count; i++)
            put_line(file, result->plan, &lines[i], with_reasons);
        free(lines);
    }
    return finish(file, path, error);
}

static void put_readings_header(FILE *file, const Plan *plan)
{
    const Fleet *fleet = plan->fleet;
    fputs(plan->recording->clock == CLOCK_DATES ? "epoch,time" : "epoch", file);
    for (const FleetInput *input = fleet->inputs; input < fleet->inputs + fleet->input_count; input++) {
        char *name = memory_format(fleet->input_count > fleet->sensor_count ? "%s/%s" : "%s%.0s",
                                   fleet->sensors[input->sensor].name, input->quantity);
        fputc(',', file);
        put_name(file, name);
        free(name);
    }
    fputc('\n', file);
}

static void put_readings_row(FILE *file, Player *player, int64_t row)
{
    Epoch epoch = player->first_epoch + row;
    fprintf(file, "%" PRId64, player_epoch_number(player, epoch));
    if (player->recording->clock == CLOCK_DATES)
        fprintf(file, ",%s", player_time_stamp(player, epoch * player->fleet->epoch_ms).text);
    for (uint32_t i = 0; i < player->fleet->input_count; i++) {
        Reading reading = player_next(player, i, row);
        fprintf(file, ",%s", reading.reason ? "" : scalar_format_number(reading.value).text);
    }
    fputc('\n', file);
}

bool csv_write_readings(const char *path, Plan *plan, Error *error)
{
    FILE *file = fopen(path, "w");
    if (file) {
        put_readings_header(file, plan);
        player_rewind(&plan->player);
        for (int64_t row = 0; row < plan->player.epoch_count; row++)
            put_readings_row(file, &plan->player, row);
    }
    return finish(file, path, error);
}
