#include "cli/recording/stamp.h"

static void skip(Cell *rest, size_t count)
{
    *rest = (Cell){rest->text + count, rest->length - count};
}

static size_t span_of(Cell rest, bool (*belongs)(char))
{
    size_t count = 0;
    while (count < rest.length && belongs(rest.text[count]))
        count++;
    return count;
}

/* The caller has counted at least `digits` digits. */
static int take_number(Cell *rest, size_t digits)
{
    int number = 0;
    for (size_t i = 0; i < digits; i++)
        number = 10 * number + (rest->text[i] - '0');
    skip(rest, digits);
    return number;
}

/* Removes one of `marks` if a digit follows it. */
static bool take_mark(Cell *rest, const char *marks)
{
    if (rest->length < 2 || !is_digit(rest->text[1]))
        return false;
    for (; *marks; marks++)
        if (rest->text[0] == *marks) {
            skip(rest, 1);
            return true;
        }
    return false;
}

static int64_t take_fraction_ms(Cell *rest)
{
    size_t digits = take_mark(rest, ".,:") ? span_of(*rest, is_digit) : 0;
    int64_t ms = 0;
    for (size_t i = 0; i < 3; i++)
        ms = 10 * ms + (i < digits ? rest->text[i] - '0' : 0);
    skip(rest, digits);
    return ms;
}

/* 14:05, 14:05:09.25, 14.05.09, 1405 or 140509. */
static bool take_clock(Cell *rest, Stamp *stamp)
{
    int fields[3] = {0}, count = 0;
    size_t digits = span_of(*rest, is_digit);
    if (digits == 4 || digits == 6) {
        for (; digits; digits -= 2)
            fields[count++] = take_number(rest, 2);
    } else {
        bool colons = digits < rest->length && rest->text[digits] == ':';
        do {
            digits = span_of(*rest, is_digit);
            if (digits > 2)
                return false;
            fields[count++] = take_number(rest, digits);
        } while (count < 3 && take_mark(rest, colons ? ":" : ".-h "));
    }
    stamp->has_clock = true;
    stamp->clock_ms = fields[0] * HOUR_MS + fields[1] * MINUTE_MS + fields[2] * SECOND_MS;
    stamp->clock_ms += count == 3 ? take_fraction_ms(rest) : 0;
    return stamp->clock_ms <= DAY_MS && fields[1] < 60 && fields[2] <= 60;
}

static bool take_offset(Cell *rest, int64_t *zone_ms)
{
    bool west = rest->length && rest->text[0] == '-';
    if (!take_mark(rest, "+-"))
        return false;
    size_t digits = span_of(*rest, is_digit);
    if (digits > 4)
        return false;
    int hours = take_number(rest, digits > 2 ? digits - 2 : digits), minutes = 0;
    if (digits > 2 || (take_mark(rest, ":") && span_of(*rest, is_digit) == 2))
        minutes = take_number(rest, 2);
    *zone_ms = (west ? -1 : 1) * (hours * HOUR_MS + minutes * MINUTE_MS);
    return hours <= 14 && minutes < 60;
}

/* Abbreviations with a second common meaning, such as IST, are left out. */
static bool take_zone(Cell *rest, int64_t *zone_ms)
{
    static const struct {
        const char *names;
        int hours;
    } zones[] = {
        {"z|utc|gmt|wet", 0}, {"cet|mez|west|bst", 1},
        {"cest|mesz|eet", 2}, {"eest|msk", 3},
        {"jst|kst", 9},       {"aest", 10},
        {"aedt", 11},         {"nzst", 12},
        {"nzdt", 13},         {"edt", -4},
        {"est|cdt", -5},      {"cst|mdt", -6},
        {"mst|pdt", -7},      {"pst", -8},
    };
    Cell word = {rest->text, span_of(*rest, is_letter)};
    for (size_t i = 0; word.length && i < sizeof zones / sizeof *zones; i++)
        if (cell_among(word, zones[i].names) >= 0) {
            skip(rest, word.length);
            *zone_ms = zones[i].hours * HOUR_MS;
            bool offset_follows = rest->length > 1 && (rest->text[0] == '+' || rest->text[0] == '-');
            return !offset_follows || take_offset(rest, zone_ms);
        }
    return take_offset(rest, zone_ms);
}

static bool add_part(Stamp *stamp, int number, size_t digits)
{
    if (stamp->part_count == 3)
        return false;
    stamp->parts[stamp->part_count] = number;
    stamp->digits[stamp->part_count++] = (int)digits;
    return true;
}

static bool take_digits(Cell *rest, Stamp *stamp)
{
    size_t digits = span_of(*rest, is_digit);
    bool colon = digits < rest->length && rest->text[digits] == ':';
    if (colon || stamp->part_count == 3)
        return !stamp->has_clock && take_clock(rest, stamp);
    if (stamp->part_count == 0 && (digits == 8 || digits == 12 || digits == 14))
        return add_part(stamp, take_number(rest, 4), 4) && add_part(stamp, take_number(rest, 2), 2) &&
               add_part(stamp, take_number(rest, 2), 2);
    return digits <= 4 && add_part(stamp, take_number(rest, digits), digits);
}

static bool take_half_of_day(Cell *rest, Stamp *stamp)
{
    int half = cell_among((Cell){rest->text, span_of(*rest, is_letter)}, "am|pm");
    if (half >= 0)
        skip(rest, 2);
    else if (cell_take(rest, "a.m.") || cell_take(rest, "a. m."))
        half = 0;
    else if (cell_take(rest, "p.m.") || cell_take(rest, "p. m."))
        half = 1;
    else
        return false;
    if (stamp->clock_ms < 13 * HOUR_MS)
        stamp->clock_ms = stamp->clock_ms % (12 * HOUR_MS) + 12 * HOUR_MS * half;
    return true;
}

static bool take_word(Cell *rest, Stamp *stamp)
{
    Cell word = {rest->text, span_of(*rest, is_letter)}, stem = {word.text, word.length < 3 ? 0 : 3};
    if (cell_among(word, "t|at|st|nd|rd|th") >= 0) {
        skip(rest, word.length);
        return true;
    }
    if (stamp->has_clock && take_half_of_day(rest, stamp))
        return true;
    int month = cell_among(stem, "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec");
    if (month >= 0 || cell_among(stem, "mon|tue|wed|thu|fri|sat|sun") >= 0) {
        skip(rest, word.length);
        return month < 0 || add_part(stamp, month + 1, 0);
    }
    /* In "+0100 CET" the number counts. */
    int64_t zone_ms = 0;
    bool known = stamp->has_clock && take_zone(rest, &zone_ms);
    stamp->zone_ms = stamp->has_zone ? stamp->zone_ms : zone_ms;
    stamp->has_zone = true;
    return known;
}

static bool take_token(Cell *rest, Stamp *stamp)
{
    char c = rest->text[0];
    if (is_digit(c))
        return take_digits(rest, stamp);
    if (is_letter(c))
        return take_word(rest, stamp);
    if (stamp->has_clock && stamp->part_count == 3 && (c == '+' || c == '-'))
        return stamp->has_zone = take_offset(rest, &stamp->zone_ms);
    if (c == '-' || c == ' ' || c == '/' || c == '.' || c == ',' || c == '_') {
        skip(rest, 1);
        return true;
    }
    return cell_take_space(rest);
}

bool stamp_scan(Cell cell, Stamp *stamp)
{
    *stamp = (Stamp){0};
    while (cell.length)
        if (!take_token(&cell, stamp))
            return false;
    int64_t ms;
    for (DateOrder order = 0; order < ORDER_COUNT; order++)
        if (stamp_local_ms(stamp, order, &ms))
            return true;
    return false;
}

/* From 1970 to 2099 every fourth year is a leap year. This is far quicker than timegm. */
static bool days_since_1970(int year, int month, int day, int64_t *days)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if (year < 1970 || year > 2099 || month < 1 || month > 12 || day < 1)
        return false;
    bool leap = year % 4 == 0;
    *days = 365 * (year - 1970) + (year - 1969) / 4 + before[month - 1] + (leap && month > 2) + day - 1;
    return day <= before[month] - before[month - 1] + (leap && month == 2);
}

bool stamp_local_ms(const Stamp *stamp, DateOrder order, int64_t *ms)
{
    static const struct {
        int year, month, day;
    } places[ORDER_COUNT] = {[ORDER_YMD] = {0, 1, 2}, [ORDER_DMY] = {2, 1, 0}, [ORDER_MDY] = {2, 0, 1}};
    *ms = stamp->clock_ms;
    if (stamp->part_count < 3)
        return stamp->part_count == 0 && stamp->has_clock;
    int year = stamp->parts[places[order].year], year_digits = stamp->digits[places[order].year];
    int day_digits = stamp->digits[places[order].day], month_digits = stamp->digits[places[order].month];
    if ((year_digits != 2 && year_digits != 4) || day_digits == 0 || day_digits > 2 || month_digits > 2)
        return false;
    if (year_digits == 2)
        year += year < 70 ? 2000 : 1900;
    int64_t days;
    if (!days_since_1970(year, stamp->parts[places[order].month], stamp->parts[places[order].day], &days))
        return false;
    *ms += days * DAY_MS;
    return true;
}

bool zone_parse(Cell cell, int64_t *zone_ms)
{
    return take_zone(&cell, zone_ms) && cell.length == 0;
}

bool zone_find(const char *name, int64_t *zone_ms)
{
    for (const char *at = name; *at; at++) {
        Cell rest = cell_of(at);
        bool starts_word = at == name || !is_letter(at[-1]);
        if (starts_word && span_of(rest, is_letter) >= 3 && take_zone(&rest, zone_ms))
            return true;
    }
    return false;
}
