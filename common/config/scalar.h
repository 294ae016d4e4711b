/* Numbers, durations, times and addresses as they are written in a fleet file or a flag. Each parser takes
 * the whole text or fails, and leaves its result alone when it fails. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/fleet/host_port.h"

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)
#define MAX_DURATION_MS (36500 * DAY_MS)

/* Returned by value, so that it can be an argument of printf. */
typedef struct {
    char text[288];
} ScalarText;

/* Decimal and finite. */
bool scalar_parse_number(const char *text, double *number);
/* As few digits as give the same number back. */
ScalarText scalar_format_number(double number);

/* 250ms, 30s, 1.5h, 1h30m, 2d; a bare number only if it is 0. */
bool scalar_parse_duration(const char *text, int64_t *duration_ms);
ScalarText scalar_format_duration(int64_t duration_ms);

/* ISO 8601, local if it has no zone; or Unix time in s, ms, us or ns, told apart by size. */
bool scalar_parse_time(const char *text, int64_t *time_ms);

/* host, host:port, [v6] or [v6]:port. A `default_port` of 0 demands a port. Frees the old host. */
bool scalar_parse_host_port(const char *text, uint16_t default_port, HostPort *address);
ScalarText scalar_format_host_port(const HostPort *address);
