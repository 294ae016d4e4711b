/* Before decryption: someone without the key adds changed and repeated copies of the fleet's datagrams.
 * The episode must end with the same verdicts and the same bytes sent as without them. */
#include "common/base/memory.h"
#include "common/wire/envelope.h"
#include "coordinator/core/coordinator.h"
#include "daemon/core/node.h"
#include "tests/fuzz/episode.h"
#include "tests/fuzz/tamper.h"

typedef struct {
    uint8_t bytes[MAX_DATAGRAM + 32];
    size_t size;
} Datagram;

static const Origin stranger = {"stranger", 8};
static Choices choices;
static size_t to_skip;

/* The linker puts the second of each pair in the place of the core's function. */
__typeof__(node_receive) node_takes __asm__("__real_node_receive"), node_is_offered
    __asm__("__wrap_node_receive");
__typeof__(coordinator_receive) coordinator_takes __asm__("__real_coordinator_receive"),
    coordinator_is_offered __asm__("__wrap_coordinator_receive");

/* What follows a genuine datagram, if anything. It has just its size, so that reading past it is caught. */
static uint8_t *forge(const uint8_t *genuine, size_t *size)
{
    if (choices.size == 0 || to_skip-- > 0)
        return NULL;
    to_skip = choose_below(&choices, 16);
    Datagram forged = {.size = *size};
    memcpy(forged.bytes, genuine, *size);
    for (size_t edits = choose_below(&choices, 4); edits > 0; edits--)
        forged.size = tamper_bytes(&choices, forged.bytes, forged.size, sizeof forged.bytes);
    *size = forged.size;
    return memcpy(memory_new(*size, 1), forged.bytes, *size);
}

void node_is_offered(Node *node, int64_t now_ms, const uint8_t *datagram, size_t size, const Origin *origin)
{
    node_takes(node, now_ms, datagram, size, origin);
    uint8_t *forged = forge(datagram, &size);
    if (forged)
        node_takes(node, now_ms, forged, size, &stranger);
    free(forged);
}

void coordinator_is_offered(Coordinator *coordinator, int64_t now_ms, const uint8_t *datagram, size_t size,
                            const Origin *origin)
{
    coordinator_takes(coordinator, now_ms, datagram, size, origin);
    uint8_t *forged = forge(datagram, &size);
    if (forged)
        coordinator_takes(coordinator, now_ms, forged, size, &stranger);
    free(forged);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static uint64_t undisturbed[EPISODES];
    Choices input = {bytes, size};
    uint64_t seed = choose_below(&input, EPISODES);
    choices = (Choices){0};
    if (!undisturbed[seed])
        undisturbed[seed] = episode_run(seed);
    choices = input;
    to_skip = 0;
    if (episode_run(seed) != undisturbed[seed])
        abort();
    return 0;
}
