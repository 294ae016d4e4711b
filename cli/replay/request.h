/* What the flags of `replay` and `suggest` ask for. */
#pragma once

#include "cli/recording/recording.h"
#include "cli/simulation/faults.h"
#include "common/fleet/fleet.h"

/* A duration, or a number of epochs. */
typedef struct {
    bool given;
    int64_t ms, epochs;
} Span;

typedef struct {
    char **paths; /* ends with NULL */
    ReadOptions read;

    const char *fleet_path;
    FleetMonitor monitor; /* its settings only */
    bool has_threshold, one_node, ds18b20, multicast, heartbeat_off;
    int64_t epoch_ms; /* 0: from the readings */
    Span heartbeat, max_age, stuck_after, raise_after, clear_after;
    double valid_min, valid_max;
    NumberList error_codes;
    uint32_t usual_most_alike; /* for many sensors, if no other neighborhoods are asked for; or 0 */
    uint32_t min_support, nearest, most_alike;
    double radius;
    const char *positions_path, *groups;

    Faults faults;
    bool live, gossip, json, reasons, all;
    const char *verdicts_path, *readings_path, *output_path;
} Request;

typedef enum {
    FOR_REPLAY,
    FOR_SUGGEST,
} Purpose;

/* False after --help or a wrong call, which it has explained; `status` is then the exit status. */
bool request_read(Request *request, Purpose purpose, int argc, char **argv, int *status);
void request_free(Request *request);

static inline int64_t span_ms(Span span, int64_t epoch_ms, int64_t otherwise_ms)
{
    return span.given ? span.ms + span.epochs * epoch_ms : otherwise_ms;
}
