#include "daemon/sources/handover.h"

#include <sodium.h>
#include <string.h>

#include "common/base/memory.h"

typedef struct {
    uint8_t identity[crypto_generichash_BYTES_MIN];
    Probe probe; /* its settings are gone */
    int64_t stamp_ms;
} Kept;

static Kept *kept;
static size_t kept_count;

static void add_text(crypto_generichash_state *hash, const char *text)
{
    if (text)
        crypto_generichash_update(hash, (const uint8_t *)text, strlen(text) + 1);
}

static Kept describe(const Feed *feed)
{
    const SourceSettings *source = feed->source;
    crypto_generichash_state hash;
    Kept entry = {.probe = feed->probe, .stamp_ms = feed->stamp_ms};
    crypto_generichash_init(&hash, NULL, 0, sizeof entry.identity);
    const char *const kinds[] = {SOURCE_NAMES};
    const char *const texts[] = {feed->sensor,     feed->quantity,           kinds[source->kind],
                                 source->location, source->mqtt.broker.host, source->selector.field};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        add_text(&hash, texts[i]);
    for (char **argument = source->arguments; argument && *argument; argument++)
        add_text(&hash, *argument);
    for (uint32_t i = 0; i < source->selector.match_count; i++)
        add_text(&hash, source->selector.matches[i].text);
    crypto_generichash_final(&hash, entry.identity, sizeof entry.identity);
    return entry;
}

static int compare_kept(const void *a, const void *b)
{
    return memcmp(a, b, sizeof kept->identity);
}

void handover_keep(const Feed *feeds, uint32_t count)
{
    kept = memory_resize(kept, count, sizeof *kept);
    kept_count = 0;
    for (const Feed *feed = feeds; feed < feeds + count; feed++) {
        bool live = feed->source->kind != SOURCE_GENERATOR && feed->source->kind != SOURCE_TRACE;
        if (live && feed->probe.held.reason != REASON_NEVER_READ)
            kept[kept_count++] = describe(feed);
    }
    qsort(kept, kept_count, sizeof *kept, compare_kept);
}

void handover_restore(Feed *feeds, uint32_t count)
{
    for (Feed *feed = feeds; kept_count > 0 && feed < feeds + count; feed++) {
        Kept wanted = describe(feed);
        const Kept *found = bsearch(&wanted, kept, kept_count, sizeof *kept, compare_kept);
        if (found) {
            probe_resume(&feed->probe, &found->probe);
            feed->stamp_ms = found->stamp_ms;
        }
    }
}
