#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/io/line_queue.h"
#include "common/io/log.h"
#include "common/io/printable.h"
#include "tests/unit/suite.h"

typedef struct {
    Log *log;
    FILE *reader;
    int writer;
} Piped;

static Piped open_piped(bool json)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    return (Piped){log_open(ends[1], "gw1", json), fdopen(ends[0], "r"), ends[1]};
}

static void close_piped(Piped *piped)
{
    log_close(piped->log);
    close(piped->writer);
    fclose(piped->reader);
}

static json_t *next_line(const Piped *piped)
{
    char line[4096];
    ck_assert_ptr_nonnull(fgets(line, sizeof line, piped->reader));
    json_t *object = json_loads(line, 0, NULL);
    ck_assert_msg(object != NULL, "not JSON: %s", line);
    return object;
}

static const char *const printables[][2] = {
    {"K\xc3\xbchlraum 2", "K\xc3\xbchlraum 2"},
    {"a\nb\x1b[2J\x7f", "a\\x0ab\\x1b[2J\\x7f"},
    {"\xc2\x9b\xc2\xb0", "\\xc2\\x9b\xc2\xb0"},
    {"K\xfchl", "K\\xfchl"},
};

START_TEST(escapes_what_a_terminal_would_obey)
{
    char *copy = printable_copy(printables[_i][0]);
    ck_assert_str_eq(copy, printables[_i][1]);
    free(copy);
}
END_TEST

START_TEST(writes_a_line_at_once_and_keeps_it_one_line)
{
    Piped piped = open_piped(false);
    log_event(piped.log, LEVEL_WARNING, "rejected", json_object(), "cannot read '%s'", "1\n2");
    char line[256];
    ck_assert_ptr_nonnull(fgets(line, sizeof line, piped.reader));
    ck_assert_str_eq(line + strlen("2027-03-01 03:12:00.004 "), "gw1: warning: cannot read '1\\x0a2'\n");
    close_piped(&piped);
}
END_TEST

START_TEST(accounts_for_every_line_after_a_stall)
{
    Piped piped = open_piped(true);
    fcntl(piped.writer, F_SETFL, _i ? O_NONBLOCK : 0);
    const json_int_t stalled = 3 * LINE_QUEUE_BYTES / 1000;
    json_int_t written = 0, accounted = 0, dropped = 0;
    while (written < stalled)
        log_event(piped.log, LEVEL_INFO, "line", json_pack("{sI}", "number", written++), "%1000s", "");
    /* This may fit where the notice of the drops does not, and must not overtake it. */
    log_event(piped.log, LEVEL_INFO, "", json_pack("{sI}", "number", written++), "%s", "");
    for (json_int_t latest = -1; latest <= stalled;) {
        json_t *line = next_line(&piped);
        json_int_t lost = json_integer_value(json_object_get(line, "lines"));
        if (lost == 0) {
            latest = json_integer_value(json_object_get(line, "number"));
            ck_assert_int_eq(latest, accounted);
        }
        dropped += lost;
        accounted += lost ? lost : 1;
        json_decref(line);
        log_event(piped.log, LEVEL_INFO, "line", json_pack("{sI}", "number", written++), "%1000s", "");
    }
    ck_assert_int_gt(dropped, 0);
    close_piped(&piped); /* with a reader that has stalled again */
}
END_TEST

START_TEST(limits_a_flood_and_says_so)
{
    Piped piped = open_piped(true);
    RateLimit limit = {0};
    for (int i = 0; i < 1000; i++)
        log_limited(piped.log, &limit, LEVEL_WARNING, "junk", json_object(), "junk");
    limit.paid_ms -= 60000;
    log_limited(piped.log, &limit, LEVEL_WARNING, "junk", NULL, "junk");
    for (int i = 0; i < 6; i++) {
        json_t *line = next_line(&piped);
        ck_assert_int_eq(json_integer_value(json_object_get(line, "suppressed")), i < 5 ? 0 : 995);
        json_decref(line);
    }
    close_piped(&piped);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, escapes_what_a_terminal_would_obey, 0, 4);
    tcase_add_test(tests, writes_a_line_at_once_and_keeps_it_one_line);
    tcase_add_loop_test(tests, accounts_for_every_line_after_a_stall, 0, 2);
    tcase_add_test(tests, limits_a_flood_and_says_so);
}
