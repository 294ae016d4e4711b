/* Made-up readings. They are a function of the epoch, so a restart changes nothing but faults that count
 * from the node's start. */
#include "daemon/sources/stream.h"

#include "common/base/memory.h"
#include "common/base/random.h"

static bool generator_open(Stream *stream, Error *error)
{
    (void)error;
    Epoch *first = stream->state = memory_new(1, sizeof *first);
    *first = EPOCH_NEVER;
    return true;
}

static void stir(Random *random, uint64_t number)
{
    random->state = random_next(random) ^ number;
}

static double noise_of(const Feed *feed, Epoch epoch)
{
    Random random = {(uint64_t)feed->source->generator.seed};
    const char *const names[] = {feed->sensor, feed->quantity};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (const char *at = names[i]; *at; at++)
            stir(&random, (unsigned char)*at);
    stir(&random, (uint64_t)epoch);
    return random_normal(&random);
}

/* For how long the fault has been on; negative while it is off. */
static int64_t fault_age_ms(const SourceSettings *source, const GeneratorFault *fault, int64_t time_ms,
                            int64_t first_ms)
{
    int64_t start_ms = source->has_start ? source->start_ms : fault->every_ms ? 0 : first_ms;
    int64_t age_ms = time_ms - start_ms - fault->after_ms;
    if (age_ms >= 0 && fault->every_ms)
        age_ms %= fault->every_ms;
    return fault->for_ms && age_ms >= fault->for_ms ? -1 : age_ms;
}

static void generate(Feed *feed, Epoch epoch, Epoch first, int64_t epoch_ms)
{
    const GeneratorSettings *generator = &feed->source->generator;
    int64_t time_ms = epoch * epoch_ms;
    double phase = (double)(time_ms % generator->period_ms) / (double)generator->period_ms;
    double value =
        generator->base + generator->swing * sin(2 * M_PI * phase) + generator->noise * noise_of(feed, epoch);
    const GeneratorFault *fixed = NULL;
    for (uint32_t i = 0; i < generator->fault_count; i++) {
        const GeneratorFault *fault = &generator->faults[i];
        int64_t age_ms = fault_age_ms(feed->source, fault, time_ms, first * epoch_ms);
        if (age_ms < 0)
            continue;
        if (fault->kind == GENERATOR_SILENCE)
            return;
        int64_t times = fault->kind == GENERATOR_DRIFT ? age_ms / epoch_ms + 1 : 1;
        value += fault->amount * (double)times;
        fixed = fault->kind == GENERATOR_VALUE ? fault : fixed;
    }
    probe_put(&feed->probe, time_ms, fixed ? fixed->amount : value);
}

static void generator_sample(Stream *stream, Epoch epoch)
{
    Epoch *first = stream->state;
    *first = earlier(*first, epoch);
    for (uint32_t i = 0; i < stream->feed_count; i++)
        generate(stream->feeds[i], epoch, *first, stream->epoch_ms);
}

static void generator_close(Stream *stream)
{
    free(stream->state);
}

const SourceType generator_source = {generator_open, NULL, generator_sample, generator_close};
