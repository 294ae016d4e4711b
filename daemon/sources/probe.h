/* One input's validity: raw values with their times go in, and a Reading for each epoch comes out.
 * It has no clock or file, so a replay judges readings exactly as a node does. */
#pragma once

#include "common/fleet/input_settings.h"
#include "common/verdict/verdict.h"

typedef struct {
    const InputSettings *settings;
    Reading held;
    int64_t held_ms;       /* when the held reading was taken */
    double raw;            /* the last that was no error code; NaN before the first */
    int64_t same_since_ms; /* when `raw` last changed */
} Probe;

/* The settings must outlive the probe. There is nothing to free. */
Probe probe_start(const InputSettings *settings);

/* In order of time. NaN and infinity are out of range. */
void probe_put(Probe *probe, int64_t time_ms, double raw);

/* The sensor itself says that it has no value: `reason` is one of an invalid or a stale reading. */
void probe_put_failure(Probe *probe, int64_t time_ms, Reason reason);

/* Goes on from a probe that had other settings and was given at least one raw value. */
void probe_resume(Probe *probe, const Probe *old);

/* The last reading, held for up to and including the maximum age. With a reason, the value is 0. */
Reading probe_read(const Probe *probe, int64_t time_ms);
