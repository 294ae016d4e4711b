#include "daemon/sources/probe.h"

#include <math.h>
#include <stdlib.h>

#define DS18B20_DISCONNECTED (-127.0)
#define DS18B20_POWER_ON 85.0
/* A probe that really is at 85 degrees was within this many of it just before. */
#define DS18B20_APPROACH 5.0

Probe probe_start(const InputSettings *settings)
{
    return (Probe){.settings = settings, .held = {.reason = REASON_NEVER_READ}, .raw = NAN};
}

static bool is_error_code(const Probe *probe, double raw)
{
    const InputSettings *settings = probe->settings;
    for (uint32_t i = 0; i < settings->error_codes.count; i++)
        if (raw == settings->error_codes.items[i])
            return true;
    if (!settings->ds18b20)
        return false;
    double degree = settings->scale == 0.001 ? 1000 : 1; /* in raw units */
    return raw == DS18B20_DISCONNECTED * degree ||
           (raw == DS18B20_POWER_ON * degree && !(fabs(raw - probe->raw) <= DS18B20_APPROACH * degree));
}

static bool is_stuck(const Probe *probe, int64_t time_ms)
{
    const InputSettings *settings = probe->settings;
    return settings->stuck_after_ms > 0 && (probe->raw != 0 || settings->zero_can_stick) &&
           time_ms - probe->same_since_ms >= settings->stuck_after_ms;
}

void probe_put(Probe *probe, int64_t time_ms, double raw)
{
    const InputSettings *settings = probe->settings;
    if (is_error_code(probe, raw)) {
        probe_put_failure(probe, time_ms, REASON_ERROR_CODE);
        return;
    }
    if (raw != probe->raw || time_ms < probe->same_since_ms)
        probe->same_since_ms = time_ms;
    probe->raw = raw;
    probe->held_ms = time_ms;

    double value = raw * settings->scale + settings->offset;
    if (!(value >= settings->valid_min && value <= settings->valid_max))
        probe->held = (Reading){.reason = REASON_OUT_OF_RANGE};
    else if (is_stuck(probe, time_ms))
        probe->held = (Reading){.reason = REASON_STUCK};
    else
        probe->held = (Reading){.value = value};
}

void probe_put_failure(Probe *probe, int64_t time_ms, Reason reason)
{
    probe->held = (Reading){.reason = reason};
    probe->held_ms = time_ms;
}

void probe_resume(Probe *probe, const Probe *old)
{
    probe->raw = old->raw;
    probe->same_since_ms = old->same_since_ms;
    if (old->held.reason == REASON_ERROR_CODE)
        probe_put_failure(probe, old->held_ms, REASON_ERROR_CODE);
    else
        probe_put(probe, old->held_ms, old->raw);
}

Reading probe_read(const Probe *probe, int64_t time_ms)
{
    /* A reading can lie ahead after the clock was set back, or for an epoch that was slept through. */
    if (probe->held.reason != REASON_NEVER_READ &&
        llabs(time_ms - probe->held_ms) > probe->settings->max_age_ms)
        return (Reading){.reason = REASON_TOO_OLD};
    return probe->held;
}
