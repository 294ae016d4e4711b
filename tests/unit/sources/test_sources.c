/* Sources on a real loop, with real files and processes. */
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/io/clock.h"
#include "daemon/sources/sources.h"
#include "tests/unit/suite.h"

#define W1(verdict) "fb ff 4b 46 7f ff 05 10 35 : crc=35 " verdict "\n"
#define W1_VALUE "fb ff 4b 46 7f ff 05 10 35 t=-312\n"
#define ZEROS "00 00 00 00 00 00 00 00 00 "

/* Samples until the condition holds. */
#define AWAIT(condition)                                                                                     \
    for (int64_t limit_ms = clock_elapsed_ms() + 60000; step(), !(condition);)                               \
    ck_assert_msg(clock_elapsed_ms() < limit_ms, "waited in vain for %s", #condition)

enum {
    EPOCH_MS = 10,
};

static char folder[32];
static uv_loop_t loop;
static Fleet *fleet;
static Sources *sources;
static Error error;
static Reading readings[16];

static void enter_folder(void)
{
    snprintf(folder, sizeof folder, "/tmp/oddout-test-XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && uv_loop_init(&loop) == 0);
}

static void stop(void)
{
    sources_close(sources);
    uv_run(&loop, UV_RUN_DEFAULT);
    fleet_free(fleet);
    sources = NULL;
    fleet = NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void leave_folder(void)
{
    stop();
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static bool start(const char *node)
{
    char *text =
        memory_format("epoch: %dms\nmonitors: {m: {threshold: 2}}\nnodes: {n: {%s}}", EPOCH_MS, node);
    fleet = config_parse("fleet.yaml", text, strlen(text), (ConfigOptions){.without_keys = true}, &error);
    free(text);
    ck_assert_msg(fleet, "%s", error.message);
    sources = sources_open(&loop, fleet, 0, NULL, &error);
    return sources != NULL;
}

static void step(void)
{
    for (int turn = 0; turn < EPOCH_MS; turn++) {
        usleep(1000);
        uv_run(&loop, UV_RUN_NOWAIT);
    }
    sources_sample(sources, clock_utc_ms() / EPOCH_MS, readings);
}

static bool reads(uint32_t input, double value)
{
    return readings[input].reason == REASON_NONE && readings[input].value == value;
}

static void write_file(const char *path, const char *mode, const char *text)
{
    FILE *file = fopen(path, mode);
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void replace_file(const char *path, const char *text)
{
    write_file("draft", "w", text);
    ck_assert_int_eq(rename("draft", path), 0);
}

START_TEST(a_generator_depends_on_the_epoch_alone)
{
    const char *node = "generator: {swing: 2, period: 1s, noise: 0.1, seed: 3}, sensors: [a, b]";
    ck_assert(start(node));
    double sum = 0, squares = 0;
    for (Epoch epoch = 0; epoch < 1000; epoch++) {
        sources_sample(sources, epoch, readings);
        sum += readings[0].value;
        squares += pow(readings[0].value - readings[1].value, 2);
    }
    ck_assert_double_eq_tol(sum / 1000, 20, 0.02);
    ck_assert_double_eq_tol(sqrt(squares / 2000), 0.1, 0.01);
    double last = readings[0].value;
    stop();
    ck_assert(start(node));
    sources_sample(sources, 999, readings);
    ck_assert(reads(0, last));
}
END_TEST

START_TEST(faults_come_when_they_are_due)
{
    ck_assert(start("max_age: 10ms, unit: C, sensors: {a: {generator: {faults: [{drift: 1, after: 20ms}]}},"
                    "b: {generator: {faults: [{step: 5, for: 10ms, every: 30ms}]}},"
                    "c: {generator: {faults: [{value: -127, after: 10ms, for: 20ms}]}},"
                    "d: {generator: {faults: [{silence: true, after: 20ms}]}}}"));
    for (int i = 0; i < 8; i++) {
        sources_sample(sources, 100 + i, readings);
        ck_assert(reads(0, i < 2 ? 20 : 19 + i) && reads(1, (100 + i) % 3 ? 20 : 25));
        ck_assert_int_eq(readings[2].reason, i == 1 || i == 2 ? REASON_ERROR_CODE : REASON_NONE);
        ck_assert_int_eq(readings[3].reason, i > 2 ? REASON_TOO_OLD : REASON_NONE);
    }
}
END_TEST

START_TEST(a_trace_gives_each_epoch_its_own_row)
{
    replace_file("t.csv", "b,a\n85,0.30000000000000004\nstuck,\n,\n\nstale,x\n1,2,3\n4,5");
    ck_assert(start("trace: {file: t.csv, start: 1772359200000}, unit: C, sensors: [a, b]"));
    const Reading expected[][2] = {
        {{0, REASON_NEVER_READ}, {0, REASON_NEVER_READ}},
        {{0.1 + 0.2}, {85}},
        {{0.1 + 0.2}, {0, REASON_STUCK}},
        {{0.1 + 0.2}, {0, REASON_STUCK}},
        {{0.1 + 0.2}, {0, REASON_TOO_OLD}},
        {{0.1 + 0.2}, {0, REASON_TOO_OLD}},
        {{5}, {4}},
    };
    for (size_t row = 0; row < COUNT_OF(expected); row++) {
        ck_assert(!sources_ended(sources));
        sources_sample(sources, 1772359200000 / EPOCH_MS - 1 + (Epoch)row, readings);
        for (int i = 0; i < 2; i++)
            ck_assert(readings[i].value == expected[row][i].value &&
                      readings[i].reason == expected[row][i].reason);
    }
    ck_assert(sources_ended(sources) && sources_rejected(sources) == 2);
    stop();
    ck_assert(!start("trace: t.csv, sensors: [a, c]") && strstr(error.message, "column 'c'"));
}
END_TEST

START_TEST(a_failing_probe_never_reads_zero)
{
    ck_assert(start("file: '{sensor}', max_age: 2s, sensors: [w1_slave, other]"));
    const char *faults[] = {"", W1("YES"), W1("NO") W1_VALUE, ZEROS ": crc=00 YES\n" ZEROS "t=0\n", NULL};
    replace_file("other", "1");
    AWAIT(reads(1, 1));
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (faults[i])
            replace_file("w1_slave", faults[i]);
        else
            unlink("w1_slave");
        uint64_t before = sources_rejected(sources);
        AWAIT(sources_rejected(sources) >= before + 3);
        ck_assert_int_eq(readings[0].reason, REASON_NEVER_READ);
    }
    replace_file("w1_slave", W1("YES") W1_VALUE);
    AWAIT(reads(0, -0.312));
}
END_TEST

START_TEST(hung_reads_starve_neither_other_sensors_nor_the_exit)
{
    for (char name[] = "a"; name[0] <= 'h'; name[0]++)
        ck_assert_int_eq(mkfifo(name, 0600), 0);
    ck_assert(start("file: '{sensor}', max_age: 2s, sensors: [live, a, b, c, d, e, f, g, h]"));
    replace_file("live", "7");
    AWAIT(reads(0, 7));
    /* Nothing will ever end the read of the old file, so it has to be interrupted. */
    AWAIT((replace_file("a", "8"), reads(1, 8)));
}
END_TEST

START_TEST(a_glob_follows_a_device_that_is_renumbered)
{
    ck_assert_int_eq(mkdir("hwmon2", 0700), 0);
    replace_file("hwmon2/temp1_input", "41500\n");
    ck_assert(start("sensors: {a: {file: 'hwmon*/temp1_input'}, b: {generator: }}"));
    AWAIT(reads(0, 41.5));
    ck_assert_int_eq(rename("hwmon2", "hwmon5"), 0);
    replace_file("hwmon5/temp1_input", "-2000\n");
    AWAIT(reads(0, -2));
}
END_TEST

START_TEST(a_stored_file_is_as_old_as_its_last_write_and_a_kernel_file_is_not)
{
    replace_file("old", "3");
    ck_assert_int_eq(utimensat(AT_FDCWD, "old", (struct timespec[]){{1000}, {1000}}, 0), 0);
    ck_assert_int_eq(link("old", "same"), 0);
    ck_assert(start("max_age: 1s, sensors: {a: {file: old}, b: {file: same, time_field: off},"
                    "c: {file: /proc/sys/kernel/pid_max}}"));
    AWAIT(readings[0].reason == REASON_TOO_OLD && reads(1, 3) && readings[2].value > 0);
}
END_TEST

START_TEST(a_followed_csv_survives_half_lines_truncation_and_rotation)
{
    replace_file("log.csv", "time,a,b\n0,98,99\n1,1,");
    ck_assert(start("sensors: {a: {csv: log.csv}, b: {csv: log.csv}}"));
    AWAIT((write_file("log.csv", "a", "\n1,1,"), reads(0, 1)));
    write_file("log.csv", "a", "2");
    for (int i = 0; i < 10; i++) {
        step();
        ck_assert_int_eq(readings[1].reason, REASON_NEVER_READ);
    }
    write_file("log.csv", "a", "1.5\n");
    AWAIT(reads(1, 21.5));

    /* Rewritten in place, and longer than before, so that its size tells nothing. */
    char *longer = memory_format("time,b,a\n%0*d,3,4\n", 5000, 2);
    write_file("log.csv", "r+", longer);
    free(longer);
    AWAIT(reads(0, 4) && reads(1, 3));
    write_file("log.csv", "w", "a;b\n5,5;6\n");
    AWAIT(reads(0, 5.5) && reads(1, 6));

    write_file("log.csv", "a", "7;\n");
    ck_assert_int_eq(rename("log.csv", "log.csv.1"), 0);
    replace_file("log.csv", "b,a\n8,\n");
    AWAIT(reads(0, 7) && reads(1, 8));
}
END_TEST

START_TEST(a_long_csv_is_picked_by_its_columns)
{
    ck_assert(
        start("csv: log.csv, field: state, match: {entity: '{sensor}'}, time_field: time, sensors: [a, b]"));
    replace_file("log.csv", "entity,state,time\n");
    AWAIT((write_file("log.csv", "a", "b,9,2020-01-01T00:00:00Z\na,4,\nc,5,\n"), reads(0, 4)));
    ck_assert_int_eq(readings[1].reason, REASON_TOO_OLD);
}
END_TEST

START_TEST(commands_print_once_or_keep_printing)
{
    ck_assert(start("sensors: {'7; touch x': {command: [sh, -c, 'printf ${#1}', sh, '{sensor}']},"
                    "b: {command: 'printf \"{\\n  \\\"t\\\": 2\\n}\\n\"; sleep 600', field: t},"
                    "c: {command: 'echo 0; exit 1'}, d: {command: [no-such-program]}}"));
    AWAIT(reads(0, 10) && reads(1, 2) && sources_rejected(sources) > 5);
    ck_assert(readings[2].reason == REASON_NEVER_READ && readings[3].reason == REASON_NEVER_READ);
    ck_assert_int_ne(access("x", F_OK), 0);
}
END_TEST

START_TEST(a_silent_command_is_started_again)
{
    ck_assert(
        start("max_age: 1s, sensors: {a: {command: 'mkdir once && sleep 600; echo 5'}, b: {generator: }}"));
    AWAIT(reads(0, 5));
}
END_TEST

START_TEST(half_a_line_on_standard_input_outlasts_a_reload)
{
    int ends[2];
    ck_assert(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    const char *node = "sensors: {a: {stdin: true}, b: {generator: }}";
    ck_assert(start(node) && write(ends[1], "3\n21.", 5) == 5);
    AWAIT(reads(0, 3));
    stop();
    ck_assert(start(node) && write(ends[1], "5", 1) == 1 && close(ends[1]) == 0);
    AWAIT(!reads(0, 3));
    ck_assert(reads(0, 21.5));
}
END_TEST

START_TEST(a_reload_keeps_the_readings_whose_source_is_the_same)
{
    int ends[2];
    ck_assert(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    ck_assert(start("stdin: true, field: '{sensor}', stuck_after: 20ms, sensors: [a, b, c]"));
    dprintf(ends[1], "m a=1,b=2\n");
    AWAIT((dprintf(ends[1], "m c=3\n"), readings[2].reason == REASON_STUCK));
    stop();
    ck_assert(!start("trace: missing.csv, sensors: [a, b]"));
    stop();
    ck_assert(start("stdin: true, field: '{sensor}', stuck_after: 20ms,"
                    "sensors: {c: , b: {field: other}, a: {offset: 10}}"));
    step();
    ck_assert(readings[0].reason == REASON_STUCK && readings[1].reason == REASON_NEVER_READ && reads(2, 11));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_test(tests, a_generator_depends_on_the_epoch_alone);
    tcase_add_test(tests, faults_come_when_they_are_due);
    tcase_add_test(tests, a_trace_gives_each_epoch_its_own_row);
    tcase_add_test(tests, a_failing_probe_never_reads_zero);
    tcase_add_test(tests, hung_reads_starve_neither_other_sensors_nor_the_exit);
    tcase_add_test(tests, a_glob_follows_a_device_that_is_renumbered);
    tcase_add_test(tests, a_stored_file_is_as_old_as_its_last_write_and_a_kernel_file_is_not);
    tcase_add_test(tests, a_followed_csv_survives_half_lines_truncation_and_rotation);
    tcase_add_test(tests, a_long_csv_is_picked_by_its_columns);
    tcase_add_test(tests, commands_print_once_or_keep_printing);
    tcase_add_test(tests, a_silent_command_is_started_again);
    tcase_add_test(tests, half_a_line_on_standard_input_outlasts_a_reload);
    tcase_add_test(tests, a_reload_keeps_the_readings_whose_source_is_the_same);
}
