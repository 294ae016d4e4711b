/* The parsers: messages, lines and tables. */
#include <string.h>

#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/config/topic.h"
#include "daemon/sources/lines.h"
#include "daemon/sources/routes.h"
#include "daemon/sources/sheet.h"
#include "tests/unit/suite.h"

#define W1 "dc fe 4b 46 7f ff 04 10 35 : crc=35 "
#define W1_VALUE "\ndc fe 4b 46 7f ff 04 10 35 t="
#define ZEROS "00 00 00 00 00 00 00 00 00 "
#define TASMOTA                                                                                              \
    "{\"DS18B20-1\":{\"Id\":\"0A\",\"T\":-18.3},\"DS18B20-2\":{\"Id\":\"0B\",\"T\":null},\"U\":\"C\"}"
#define INFLUX                                                                                               \
    "air,room=Cold\\ Room\\ 2,probe=p3 temp=-18.25,note=\"a \\\"b\\\", c=1\",rh=81i 1772359200000000000"

static const struct {
    const char *text, *field; /* no field: a bare number will do */
    const char *match_field, *match_text;
    PickKind kind;
    double value;
    int64_t time_ms;
} cases[] = {
    {"21.5", .value = 21.5},
    {"\xef\xbb\xbf -1e2 \r\n", .value = -100},
    {"21.5", "temperature", .kind = PICK_BAD},
    {"???", .kind = PICK_BAD},
    {"nan", .kind = PICK_BAD},
    {"None", .kind = PICK_BAD},
    {"", .kind = PICK_BAD},
    {"21,5", .kind = PICK_BAD},
    {"21.5 C", .kind = PICK_BAD},
    {"1e999", .kind = PICK_BAD},
    {W1 "YES" W1_VALUE "-18250\n", .value = -18.25},
    {W1 "YES" W1_VALUE "-312\n", .value = -0.312},
    {"00 00 4b 46 7f ff 10 10 c1 : crc=c1 YES" W1_VALUE "0\n", .value = 0},
    {W1 "YES\n", .kind = PICK_BAD},
    {W1 "YES" W1_VALUE, .kind = PICK_BAD},
    {W1 "NO" W1_VALUE "-18250\n", .kind = PICK_BAD},
    {ZEROS ": crc=00 YES\n" ZEROS "t=0\n", .kind = PICK_BAD},
    {"{\"t\":18.62,\"last_seen\":1772359200000}", "t", .value = 18.62, .time_ms = 1772359200000},
    {"{\"t\":\"7\",\"last_seen\":\"2026-03-01T11:00:00+01:00\"}", "t", .value = 7, .time_ms = 1772359200000},
    {"{\"t\":7,\"last_seen\":\"N/A\"}", "t", .kind = PICK_BAD},
    {"{\"battery\":90}", "t", .kind = PICK_NO_FIELD},
    {"{\"t\":true}", "t", .kind = PICK_BAD},
    {"{\"t\":\"21,5\"}", "t", .kind = PICK_BAD},
    {"{\"t\":1e999}", "t", .kind = PICK_BAD},
    {"{\"t\":1,\"t\":2}", "t", .kind = PICK_BAD},
    {"{\"t\":21", "t", .kind = PICK_BAD},
    {"{\"sds\":{\"pm2.5\":4}}", "sds.pm2.5", .value = 4},
    {"{\"list\":[3,4]}", "list.1", .value = 4},
    {"[{\"k\":\"P1\",\"v\":\"9.5\"},{\"k\":\"P2\",\"v\":\"4.5\"}]", "*.v", "k", "P2", .value = 4.5},
    {TASMOTA, "DS18B20*.T", "Id", "0A", .value = -18.3},
    {TASMOTA, "DS18B20-1.T", "U", "C", .value = -18.3},
    {TASMOTA, "*.T", "Id", "0B", PICK_BAD},
    {TASMOTA, "*.T", "Id", "0C", PICK_OTHER},
    {"{\"a\":{\"T\":1},\"b\":{\"T\":2},\"c\":{\"T\":3}}", "*.T", .kind = PICK_BAD},
    {"{\"id\" : 41, \"t\" : 4.3}", "t", "id", "41", .value = 4.3},
    {"{\"id\" : \"41\", \"t\" : 4.3}", "t", "id", "41", .value = 4.3},
    {"{\"id\" : 410, \"t\" : 4.3}", "t", "id", "41", PICK_OTHER},
    {"{\"device\":{\"name\":\"x\"},\"up\":{\"t\":2}}", "up.t", "device.name", "x", .value = 2},
    {INFLUX, "temp", "room", "Cold Room 2", .value = -18.25, .time_ms = 1772359200000},
    {INFLUX, "rh", "measurement", "air", .value = 81, .time_ms = 1772359200000},
    {INFLUX, "temp", "probe", "p4", PICK_OTHER},
    {INFLUX, "note", .kind = PICK_BAD},
    {"air temp=3", "temp", .value = 3},
    {"air temp=21,5", "temp", .kind = PICK_BAD},
    {"air temp=", "temp", .kind = PICK_BAD},
    {"air note=\"open", "temp", .kind = PICK_BAD},
};

START_TEST(a_selector_picks_the_right_value_or_none)
{
    FieldMatch match = {(char *)cases[_i].match_field, (char *)cases[_i].match_text};
    Selector selector = {(char *)(cases[_i].field ? cases[_i].field : "value"), !cases[_i].field,
                         (char *)"last_seen", &match, match.field != NULL};
    Message message = message_parse(cases[_i].text, strlen(cases[_i].text));
    Pick pick = message.problem ? (Pick){PICK_BAD} : message_pick(&message, &selector);
    ck_assert_msg(pick.kind == cases[_i].kind, "%s gave kind %d", cases[_i].text, pick.kind);
    if (pick.kind == PICK_VALUE) {
        ck_assert_double_eq(pick.value, cases[_i].value);
        ck_assert_int_eq(pick.has_time ? pick.time_ms : 0, cases[_i].time_ms);
    }
    message_free(&message);
}
END_TEST

START_TEST(routes_lose_no_source_that_wants_the_message)
{
    const char *topics[] = {"t/1", "t/2", "t/+", "#"}, *texts[] = {"1", "2.5", "t/1", "true", ""};
    const char *values[] = {"1", "\"1\"", "2.5", "\"t/1\"", "true", "null"};
    Random random = {(uint64_t)_i};
    SourceSettings sources[24];
    const SourceSettings *list[COUNT_OF(sources)];
    FieldMatch matches[COUNT_OF(sources)][2];
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        matches[i][0] = (FieldMatch){(char *)"a", (char *)texts[random_below(&random, COUNT_OF(texts))]};
        matches[i][1] = (FieldMatch){(char *)"in.b", (char *)texts[random_below(&random, COUNT_OF(texts))]};
        sources[i] =
            (SourceSettings){SOURCE_MQTT, .location = (char *)topics[random_below(&random, COUNT_OF(topics))],
                             .selector = {(char *)"v", false, NULL, matches[i], random_below(&random, 3)}};
        list[i] = &sources[i];
    }
    Routes *routes = routes_new(list, COUNT_OF(list));
    uint32_t wanted = 0, found = 0, count;
    for (int trial = 0; trial < 100; trial++) {
        const char *topic = trial % 3 == 2 ? "u" : topics[trial % 3],
                   *a = values[random_below(&random, COUNT_OF(values))];
        char *text = memory_format("{\"v\":1,\"a\":%s,\"in\":{\"b\":%s}}", a,
                                   values[random_below(&random, COUNT_OF(values))]);
        Message message = message_parse(text, strlen(text));
        for (size_t i = 0; i < COUNT_OF(sources); i++)
            wanted += topic_covers(sources[i].location, topic) &&
                      message_pick(&message, &sources[i].selector).kind == PICK_VALUE;
        const uint32_t *positions = routes_find(routes, topic, &message, &count);
        for (uint32_t i = 0; routes_want_topic(routes, topic) && i < count; i++)
            found += message_pick(&message, &sources[positions[i]].selector).kind == PICK_VALUE;
        message_free(&message);
        free(text);
    }
    ck_assert(wanted > 0 && found == wanted);
    routes_free(routes);
}
END_TEST

static void collect(void *context, const char *line, size_t size)
{
    strncat(context, size > MAX_MESSAGE ? "(long)" : line, size);
    strncat(context, "|", 2);
}

START_TEST(lines_are_the_same_however_the_bytes_arrive)
{
    static Lines lines;
    char *text =
        memory_format("1\r\n\n{\n  \"t\": 2\n}\n{\n  \"cut\n3\n%0*d\n{\n%*d\n4\n5", 200000, 7, 70000, 7);
    char seen[256] = "";
    Random random = {(uint64_t)_i};
    for (size_t at = 0, size = strlen(text), step; at < size; at += step) {
        step = 1 + random_below(&random, 1U << _i);
        lines_feed(&lines, text + at, step < size - at ? step : size - at, collect, seen);
    }
    lines_finish(&lines, collect, seen);
    ck_assert_str_eq(seen, "1\r||{\n  \"t\": 2\n}|{\n  \"cut|3|(long)|(long)|4|5|");
    free(text);
}
END_TEST

static SheetLine take(Sheet *sheet, const char *line)
{
    return sheet_take(sheet, line, strlen(line));
}

START_TEST(a_table_is_the_same_however_it_was_saved)
{
    const char *spellings[][2] = {
        {"time,a,b c", "1,1.5,-2"},
        {"\xef\xbb\xbf\"b c\";a;time\r", "-2;1,5;1\r"},
        {"time\tA\tB C", "\t1,5\t-2"},
        {"\"time\", \"a\", \"b c\",", "\"1, 2\", \"1,5\", -2,,"},
    };
    Sheet *sheet = sheet_new((const char *[]){"a", "b c"}, 2, true);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        sheet_forget_header(sheet);
        ck_assert_int_eq(take(sheet, "Logger 7, \"cellar"), SHEET_NO_HEADER);
        ck_assert_int_eq(take(sheet, spellings[i][0]), SHEET_HEADER);
        ck_assert_int_eq(take(sheet, "\r"), SHEET_BLANK);
        ck_assert_int_eq(take(sheet, spellings[i][1]), SHEET_ROW);
        ck_assert_str_eq(sheet_cell(sheet, 0), "1.5");
        ck_assert_str_eq(sheet_cell(sheet, 1), "-2");
    }
    sheet_free(sheet);
}
END_TEST

START_TEST(a_row_that_could_be_misread_is_refused)
{
    Sheet *sheet = sheet_new((const char *[]){"a", "7"}, 2, true);
    take(sheet, "a,7");
    ck_assert_int_eq(take(sheet, "21,5,3"), SHEET_MALFORMED);
    ck_assert_int_eq(take(sheet, "21"), SHEET_MALFORMED);
    ck_assert_int_eq(take(sheet, "\"21,3"), SHEET_MALFORMED);
    ck_assert_int_eq(take(sheet, "\"1,234\",7"), SHEET_ROW);
    ck_assert_str_eq(sheet_cell(sheet, 0), "1,234");
    ck_assert_int_eq(take(sheet, "a,7,a"), SHEET_HEADER);
    ck_assert(!sheet_has_column(sheet, 0) && sheet_has_column(sheet, 1));
    sheet_free(sheet);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_selector_picks_the_right_value_or_none, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, routes_lose_no_source_that_wants_the_message, 0, 10);
    tcase_add_loop_test(tests, lines_are_the_same_however_the_bytes_arrive, 0, 19);
    tcase_add_test(tests, a_table_is_the_same_however_it_was_saved);
    tcase_add_test(tests, a_row_that_could_be_misread_is_refused);
}
