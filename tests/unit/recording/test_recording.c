#include "cli/recording/recording.h"
#include "common/base/memory.h"
#include "common/base/random.h"
#include "tests/unit/suite.h"

static const char *const tables[] = {
    "Title\n\ntime;a;b\n;°C;°F\n13.03.2024 10:00;1,5;\"2\"\n13.03.2024 10:01;NaN;3\n",
    "sensor,value,time\nb,1.5,1710324000\nb,unavailable,1710324060\nA,2,1710324000\n\"a\",3,1710324060\n",
    "2024-03-13 10:00:00.5 7 20.5 \n2024-03-13 10:00:31 7  3\n2024-03-13 10:00:00.5 8 21 4\n",
    "epoch,1,2\n5,1e3,(2)\n6,\"1,000.5\",3\n",
};

static void check_sound(const Recording *recording)
{
    ck_assert(recording->series_count > 0 && recording->quantity_count > 0);
    for (const Series *series = recording->series; series < recording_end(recording); series++) {
        bool sound = series->count > 0 && series->samples[0].time >= recording->first &&
                     series->samples[series->count - 1].time <= recording->last &&
                     !strpbrk(series->sensor, "\n\033");
        for (size_t i = 1; i < series->count; i++)
            sound &= series->samples[i - 1].time < series->samples[i].time;
        ck_assert(sound);
    }
}

START_TEST(damaged_tables_are_read_or_refused)
{
    static const char alphabet[] = "\n\r\",; \t.:-/0129aZ#(\033\xff";
    Random random = {(uint64_t)_i};
    int read = 0;
    for (int trial = 0; trial < 300; trial++) {
        char *text = memory_copy_text(tables[_i]);
        uint32_t size = (uint32_t)strlen(text);
        for (int changes = trial % 8; changes > 0; changes--)
            text[random_below(&random, size)] = alphabet[random_below(&random, sizeof alphabet)];
        Error error = {0};
        Recording *recording = recording_from_memory(text, trial % 5 ? size : random_below(&random, size),
                                                     &(ReadOptions){0}, &error);
        if (recording)
            check_sound(recording);
        else
            ck_assert(error.kind == ERROR_INPUT && error.message[0]);
        read += recording != NULL;
        recording_free(recording);
        free(text);
    }
    ck_assert_int_gt(read, 60);
}
END_TEST

START_TEST(one_column_keeps_its_name_above_a_missing_value)
{
    const char *texts[] = {"a\nNaN\n1.5\n2.5\n3.5\n", "a\n#DIV/0!\n1.5\n2.5\n3.5\n",
                           "a,\n1.5,\n2.5,\n3.5,\n"};
    Error error;
    Table *table = table_from_memory("table", texts[_i], strlen(texts[_i]), &(TableOptions){0}, &error);
    ck_assert_str_eq(table->columns[0].name, "a");
    ck_assert_int_eq(table->columns[0].numbers, 3);
    table_free(table);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, damaged_tables_are_read_or_refused, 0, COUNT_OF(tables));
    tcase_add_loop_test(tests, one_column_keeps_its_name_above_a_missing_value, 0, 3);
}
