#include "common/config/scalar.h"

#include <arpa/inet.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "common/base/memory.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    MAX_HOST = 253,
};

static const struct {
    const char *name;
    int64_t ms;
} units[] = {{"d", DAY_MS},      {"h", HOUR_MS},   {"m", MINUTE_MS},
             {"min", MINUTE_MS}, {"s", SECOND_MS}, {"ms", 1}};

static bool made_of(const char *text, const char *characters)
{
    return text[0] && !text[strspn(text, characters)];
}

bool scalar_parse_number(const char *text, double *number)
{
    if (!made_of(text, DIGITS "+-.eE"))
        return false;
    char *end;
    double parsed = strtod(text, &end);
    if (*end || !isfinite(parsed))
        return false;
    *number = parsed;
    return true;
}

ScalarText scalar_format_number(double number)
{
    ScalarText out;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(out.text, sizeof out.text, "%.*g", digits, number);
        if (strtod(out.text, NULL) == number)
            break;
    }
    return out;
}

/* 0 if there is no such unit. */
static int64_t take_unit(const char **text)
{
    const char *name = *text + strspn(*text, " ");
    size_t length = strspn(name, LETTERS);
    *text = name + length + strspn(name + length, " ");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strlen(units[i].name) == length && memcmp(units[i].name, name, length) == 0)
            return units[i].ms;
    return 0;
}

bool scalar_parse_duration(const char *text, int64_t *duration_ms)
{
    double total = 0;
    bool more = strcmp(text, "0") != 0;
    while (more) {
        char *end;
        double amount = strtod(text, &end);
        if (end == text || end != text + strspn(text, DIGITS "."))
            return false;
        text = end;
        int64_t unit_ms = take_unit(&text);
        if (!unit_ms)
            return false;
        total += amount * (double)unit_ms;
        more = *text;
    }
    if (total > (double)MAX_DURATION_MS || fabs(total - round(total)) > 1e-3)
        return false;
    *duration_ms = llround(total);
    return true;
}

ScalarText scalar_format_duration(int64_t duration_ms)
{
    ScalarText out = {"0s"};
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (duration_ms >= units[i].ms)
            length += (size_t)snprintf(out.text + length, sizeof out.text - length, "%lld%s",
                                       (long long)(duration_ms / units[i].ms), units[i].name);
        duration_ms %= units[i].ms;
    }
    return out;
}

static bool parse_iso_time(const char *text, int64_t *time_ms)
{
    struct tm parts = {.tm_isdst = -1};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (!rest || (*rest != 'T' && *rest != ' ') || !(rest = strptime(rest + 1, "%H:%M:%S", &parts)))
        return false;
    int64_t fraction_ms = 0;
    if (*rest == '.')
        for (int place = 100; *++rest >= '0' && *rest <= '9'; place /= 10)
            fraction_ms += (int64_t)(*rest - '0') * place;
    bool local = !*rest;
    if (!local && (!(rest = strptime(rest, "%z", &parts)) || *rest))
        return false;
    long offset = parts.tm_gmtoff;
    *time_ms = (local ? mktime(&parts) : timegm(&parts) - offset) * SECOND_MS + fraction_ms;
    return true;
}

bool scalar_parse_time(const char *text, int64_t *time_ms)
{
    double number;
    if (!scalar_parse_number(text, &number))
        return parse_iso_time(text, time_ms);
    if (number < 0 || number >= 1e20)
        return false;
    /* As seconds 1e11 is in the year 5138, and as milliseconds in 1973. */
    double per_ms = number < 1e11 ? 1e-3 : number < 1e14 ? 1 : number < 1e17 ? 1e3 : 1e6;
    *time_ms = llround(number / per_ms);
    return true;
}

static bool valid_host(char *host, bool bracketed)
{
    uint8_t bytes[16];
    if (!bracketed && made_of(host, DIGITS "."))
        return inet_pton(AF_INET, host, bytes) == 1;
    if (!bracketed)
        return made_of(host, DIGITS LETTERS ".-_");
    char *zone = strchr(host, '%');
    if (!zone)
        return inet_pton(AF_INET6, host, bytes) == 1;
    *zone = '\0';
    bool valid = inet_pton(AF_INET6, host, bytes) == 1 && made_of(zone + 1, DIGITS LETTERS ".-_");
    *zone = '%';
    return valid;
}

bool scalar_parse_host_port(const char *text, uint16_t default_port, HostPort *address)
{
    bool bracketed = text[0] == '[';
    const char *start = text + bracketed;
    size_t length = strcspn(start, bracketed ? "]" : ":");
    if (length > MAX_HOST || (bracketed && !start[length]))
        return false;
    char host[MAX_HOST + 1] = "";
    memcpy(host, start, length);

    const char *rest = start + length + bracketed;
    long port = default_port;
    if (*rest)
        port = *rest == ':' && made_of(rest + 1, DIGITS) ? strtol(rest + 1, NULL, 10) : 0;
    if (port < 1 || port > UINT16_MAX || !valid_host(host, bracketed))
        return false;
    free(address->host);
    *address = (HostPort){memory_copy_text(host), (uint16_t)port};
    return true;
}

ScalarText scalar_format_host_port(const HostPort *address)
{
    ScalarText out;
    snprintf(out.text, sizeof out.text, strchr(address->host, ':') ? "[%s]:%u" : "%s:%u", address->host,
             address->port);
    return out;
}
