#include "cli/operate/columns.h"

#include <inttypes.h>
#include <stdarg.h>

#include "common/base/epoch.h"
#include "common/base/memory.h"
#include "common/io/printable.h"

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

void columns_row(Columns *columns, const char *const *cells, size_t count)
{
    size_t *width = columns->widths;
    for (size_t i = 0; i < count; i++) {
        if (!cells[i])
            continue;
        char *cell = *APPEND(columns->cells, columns->cell_count) = printable_copy(cells[i]);
        *width = (size_t)later((int64_t)*width, (int64_t)width_of(cell));
        width++;
    }
    *APPEND(columns->cells, columns->cell_count) = NULL;
}

void columns_print(Columns *columns, FILE *out)
{
    size_t column = 0, padding = 0;
    for (size_t i = 0; i < columns->cell_count; i++) {
        char *cell = columns->cells[i];
        if (!cell) {
            fputc('\n', out);
            column = padding = 0;
            continue;
        }
        if (*cell) {
            fprintf(out, "%*s%s", (int)padding, "", cell);
            padding = 0;
        }
        padding += columns->widths[column++] - width_of(cell) + 2;
        free(cell);
    }
    free(columns->cells);
    *columns = (Columns){0};
}

void print_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line;
    if (vasprintf(&line, format, arguments) < 0)
        abort();
    va_end(arguments);
    char *safe = printable_copy(line);
    fprintf(out, "%s\n", safe);
    free(safe);
    free(line);
}

ScalarText span_text(int64_t span_ms)
{
    ScalarText out;
    int64_t seconds = later(0, span_ms) / SECOND_MS, minutes = seconds / 60, hours = minutes / 60;
    if (seconds < 10)
        snprintf(out.text, sizeof out.text, "%.1fs", (double)later(0, span_ms) / 1000);
    else if (minutes == 0)
        snprintf(out.text, sizeof out.text, "%" PRId64 "s", seconds);
    else if (hours == 0)
        snprintf(out.text, sizeof out.text, "%" PRId64 "m %" PRId64 "s", minutes, seconds % 60);
    else if (hours < 48)
        snprintf(out.text, sizeof out.text, "%" PRId64 "h %" PRId64 "m", hours, minutes % 60);
    else
        snprintf(out.text, sizeof out.text, "%" PRId64 "d %" PRId64 "h", hours / 24, hours % 24);
    return out;
}

ScalarText bytes_text(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    ScalarText out;
    snprintf(out.text, sizeof out.text, "%.*f %s", unit > 0, bytes, units[unit]);
    return out;
}

ScalarText count_text(int64_t count)
{
    ScalarText out;
    snprintf(out.text, sizeof out.text, "%" PRId64, count);
    return out;
}
