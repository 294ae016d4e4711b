/* A `generator` and its faults. */
#include "common/config/loader.h"

#include "common/base/memory.h"

#define FAULT_KEYS "step", "drift", "value", "silence" /* by GeneratorFaultKind */

enum {
    MAX_FAULTS = 64,
};

static bool read_fault_kind(const Value *section, GeneratorFault *fault)
{
    const char *const *kinds = WORDS(FAULT_KEYS);
    const Value *amount = NULL;
    uint32_t found = 0;
    for (GeneratorFaultKind kind = 0; kinds[kind]; kind++) {
        if (value_get(section, kinds[kind])) {
            amount = value_get(section, kinds[kind]);
            fault->kind = kind;
            found++;
        }
    }
    if (found != 1)
        return value_fail(section, "a fault has exactly one of step, drift, value and silence");
    if (fault->kind != GENERATOR_SILENCE)
        return value_number(amount, -MAX_MAGNITUDE, MAX_MAGNITUDE, &fault->amount);
    return value_is(amount, "true") || value_fail(amount, "silence: expected true");
}

static bool read_fault(const Value *section, GeneratorFault *fault)
{
    const Value *every = value_get(section, "every");
    return value_keys(section, WORDS(FAULT_KEYS, "after", "for", "every")) &&
           read_fault_kind(section, fault) &&
           value_duration(value_get(section, "after"), 0, MAX_DURATION_MS, &fault->after_ms) &&
           value_duration(value_get(section, "for"), 1, MAX_DURATION_MS, &fault->for_ms) &&
           value_duration(every, 1, MAX_DURATION_MS, &fault->every_ms) &&
           (!every || (fault->for_ms > 0 && fault->for_ms < fault->every_ms) ||
            value_fail(every, "a fault that repeats needs a 'for' that is shorter than 'every'"));
}

static bool read_faults(const Value *list, GeneratorSettings *generator)
{
    if (!list || !value_list(list))
        return !list;
    if (value_count(list) > MAX_FAULTS)
        return value_fail(list, "a generator has at most %d faults", MAX_FAULTS);
    free(generator->faults);
    generator->fault_count = value_count(list);
    generator->faults = memory_new(generator->fault_count, sizeof *generator->faults);
    for (uint32_t i = 0; i < generator->fault_count; i++)
        if (!read_fault(value_item(list, i), &generator->faults[i]))
            return false;
    return true;
}

bool generator_read(const Value *section, GeneratorSettings *generator)
{
    return value_keys(section, WORDS("base", "swing", "period", "noise", "seed", "start", "faults")) &&
           value_number(value_get(section, "base"), -MAX_MAGNITUDE, MAX_MAGNITUDE, &generator->base) &&
           value_number(value_get(section, "swing"), -MAX_MAGNITUDE, MAX_MAGNITUDE, &generator->swing) &&
           value_duration(value_get(section, "period"), 1, MAX_DURATION_MS, &generator->period_ms) &&
           value_number(value_get(section, "noise"), 0, MAX_MAGNITUDE, &generator->noise) &&
           value_integer(value_get(section, "seed"), 0, INT64_MAX, &generator->seed) &&
           read_faults(value_get(section, "faults"), generator);
}
