#include "cli/recording/date_order.h"

#include <inttypes.h>

#include "common/base/epoch.h"
#include "common/base/memory.h"

typedef struct {
    uint64_t valid[ORDER_COUNT];
    uint64_t alone[ORDER_COUNT]; /* dates that exist with the day first or the month first, but not both */
    int64_t first[ORDER_COUNT], last[ORDER_COUNT];
    bool swap_matters; /* some date differs between day first and month first */
    bool undotted;     /* some date is not written like 01.12.2026 */
    char *doubtful;    /* the first such one, or else the first date, with its file and line */
} DateSurvey;

static bool has_year_first(const Table *table, const Times *times)
{
    uint32_t count = 0;
    Stamp stamp;
    for (uint32_t r = 0; r < table->sample_count; r++)
        count += times_stamp(times, &table->sample[r], &stamp) && stamp.digits[0] == 4;
    return 10 * count >= 9 * table->sample_count;
}

static void survey_stamp(DateSurvey *survey, const Stamp *stamp, bool *swap_matters)
{
    int64_t ms[ORDER_COUNT];
    bool valid[ORDER_COUNT];
    for (DateOrder order = 0; order < ORDER_COUNT; order++)
        valid[order] = stamp_local_ms(stamp, order, &ms[order]);
    for (DateOrder order = 0; order < ORDER_COUNT; order++) {
        if (!valid[order])
            continue;
        bool is_first = survey->valid[order]++ == 0;
        survey->first[order] = is_first ? ms[order] : earlier(survey->first[order], ms[order]);
        survey->last[order] = later(survey->last[order], ms[order]);
    }
    survey->alone[ORDER_DMY] += valid[ORDER_DMY] && !valid[ORDER_MDY];
    survey->alone[ORDER_MDY] += valid[ORDER_MDY] && !valid[ORDER_DMY];
    *swap_matters = valid[ORDER_DMY] && valid[ORDER_MDY] && ms[ORDER_DMY] != ms[ORDER_MDY];
}

static void survey_table(DateSurvey *survey, const Table *table, const Times *times)
{
    Rows rows;
    table_rows(table, &rows);
    for (const Row *row; (row = rows_next(&rows));) {
        Stamp stamp;
        bool swap_matters;
        if (!table_row_is_whole(table, row) || !times_stamp(times, row, &stamp) || stamp.digits[0] == 4)
            continue;
        survey_stamp(survey, &stamp, &swap_matters);
        if (!survey->doubtful || (swap_matters && !survey->swap_matters)) {
            char *text = cell_printable(row->cells[times->columns[0]]);
            free(survey->doubtful);
            survey->doubtful = memory_format("%s:%" PRIu64 ": '%s'", table->name, row->line, text);
            free(text);
        }
        survey->swap_matters |= swap_matters;
        Cell cell = row->cells[times->columns[0]];
        survey->undotted |= cell.length < 3 || !memchr(cell.text, '.', 3);
    }
    rows_close(&rows);
}

static int64_t span_ms(const DateSurvey *survey, DateOrder order)
{
    return survey->last[order] - survey->first[order];
}

/* Read the wrong way round, the next day is a month or a year later. */
static bool runs_on(const DateSurvey *survey, DateOrder order, DateOrder other)
{
    return span_ms(survey, other) > 5 * span_ms(survey, order) + 20 * DAY_MS;
}

static bool refuse_swap(const DateSurvey *survey, Error *error)
{
    const char *hint = runs_on(survey, ORDER_DMY, ORDER_MDY) ? " (only dmy gives days that follow each other)"
                       : runs_on(survey, ORDER_MDY, ORDER_DMY)
                           ? " (only mdy gives days that follow each other)"
                           : "";
    return error_set(
        error, ERROR_INPUT,
        "%s could have the day or the month first; give --date-format dmy or --date-format mdy%s",
        survey->doubtful, hint);
}

static bool choose(const DateSurvey *survey, DateOrder *order, Error *error)
{
    uint64_t day_first = survey->alone[ORDER_DMY], month_first = survey->alone[ORDER_MDY];
    *order = month_first > day_first ? ORDER_MDY : ORDER_DMY;
    uint64_t most = *order == ORDER_MDY ? month_first : day_first, fewest = day_first + month_first - most;
    /* One mistyped date among many must not decide for them all. */
    bool decided = most > 10 * fewest && (most > 1 || survey->valid[*order] <= 10);
    /* With dots the day comes first by custom; that is enough if the days then follow each other. */
    decided |= most == 0 && !survey->undotted && runs_on(survey, ORDER_DMY, ORDER_MDY);
    if (survey->valid[ORDER_YMD] > survey->valid[*order]) {
        *order = ORDER_YMD;
        return true;
    }
    if (!decided && (survey->swap_matters || fewest))
        return refuse_swap(survey, error);
    if (survey->valid[ORDER_YMD] < survey->valid[*order] || runs_on(survey, *order, ORDER_YMD))
        return true;
    bool year_first = runs_on(survey, ORDER_YMD, *order);
    *order = ORDER_YMD;
    return year_first || error_set(error, ERROR_INPUT,
                                   "%s could have the year first or last; give --date-format ymd, dmy or mdy",
                                   survey->doubtful);
}

static bool is_of_same_make(const Layout *a, const Layout *b)
{
    const Table *one = a->table, *other = b->table;
    return b->times.kind == TIME_DATE && b->times.order == ORDER_COUNT && !has_year_first(other, &b->times) &&
           one->dialect.delimiter == other->dialect.delimiter && one->column_count == other->column_count &&
           strcmp(one->columns[a->times.columns[0]].name, other->columns[b->times.columns[0]].name) == 0;
}

static bool has_date_in_order(const Table *table, const Times *times)
{
    int64_t time;
    for (uint32_t r = 0; r < table->sample_count; r++)
        if (times_read(times, &table->sample[r], &time))
            return true;
    return false;
}

bool date_order_settle(Layout *layouts, uint32_t count, Error *error)
{
    Times *times = &layouts->times;
    /* Among several files, --date-format may be meant for another. */
    if (times->kind != TIME_DATE || (times->order != ORDER_COUNT && has_date_in_order(layouts->table, times)))
        return true;
    times->order = has_year_first(layouts->table, times) ? ORDER_YMD : ORDER_COUNT;
    if (times->order == ORDER_YMD)
        return true;
    DateSurvey survey = {0};
    for (uint32_t i = 0; i < count; i++)
        if (is_of_same_make(layouts, &layouts[i]))
            survey_table(&survey, layouts[i].table, &layouts[i].times);
    DateOrder order = ORDER_YMD;
    bool chosen = !survey.doubtful || choose(&survey, &order, error);
    free(survey.doubtful);
    for (uint32_t i = 0; i < count; i++)
        if (is_of_same_make(layouts, &layouts[i]))
            layouts[i].times.order = order;
    return chosen;
}
