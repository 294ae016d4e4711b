/* A recorded table. It is refused as a wrong input, or gives series that are in order and not infinite. */
#include <math.h>

#include "cli/recording/recording.h"
#include "tests/fuzz/choices.h"

static void check_series(const Recording *recording, const Series *series)
{
    if (series->count == 0)
        abort();
    for (size_t i = 0; i < series->count; i++) {
        const Sample *sample = &series->samples[i];
        if (isinf(sample->value) || sample->time < recording->first || sample->time > recording->last ||
            (i > 0 && sample->time < sample[-1].time))
            abort();
    }
    recording_time_text(recording, series->samples[0].time);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error = {0};
    Recording *recording = recording_from_memory(bytes, size, &(ReadOptions){0}, &error);
    if (!recording && error.kind != ERROR_INPUT)
        abort();
    for (uint32_t i = 0; recording && i < recording->series_count; i++)
        check_series(recording, &recording->series[i]);
    recording_free(recording);
    return 0;
}
