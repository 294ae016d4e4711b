/* An operator's query and a daemon's answer, before and after decryption. */
#include "common/io/query.h"
#include "common/io/query_guard.h"
#include "common/wire/arena.h"
#include "tests/fuzz/tamper.h"
#include "tests/simulation/world.h"

static void ask(const Fleet *fleet, const uint8_t *bytes, size_t size)
{
    uint8_t payload[MAX_DATAGRAM];
    size_t payload_size;
    if (query_open(&(QueryFrame){PARTY_OPERATOR, 0}, fleet, bytes, size, payload, &payload_size))
        abort();
    Arena arena;
    const Wire__Query *query = arena_unpack(&arena, &wire__query__descriptor, bytes, size);
    QueryGuard guard;
    query_guard_init(&guard, 0);
    int admitted = 0;
    for (int i = 0; query && i < 2; i++)
        admitted += query_guard_admit(&guard, 1000, 1, query->clock_ms, query->any_clock);
    if (admitted > 1)
        abort();
}

static void answer(const Fleet *fleet, Choices *choices)
{
    PeerView peers[] = {{PARTY_COORDINATOR, PEER_GOOD}, {1, PEER_SILENT}};
    SubjectView subject = {0, {STATE_AGREES}, {.has_values = true, .compared = 2}};
    Description said = {.peers = peers, .peer_count = 2, .subjects = &subject, .subject_count = 1},
                heard = {0};
    uint8_t payload[MAX_DATAGRAM];
    size_t size = description_pack(&said, fleet, (uint32_t)choose_below(choices, 5), payload);
    Wire__Answer *message = wire__answer__unpack(NULL, size, payload);
    while (choices->size > 0)
        tamper_field(choices, &message->base);
    description_take(&heard, fleet, message);
    description_pack(&heard, fleet, 0, payload);
    description_free(&heard);
    wire__answer__free_unpacked(message, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static World world;
    if (!world.fleet)
        world = world_plain(3, false, &(WorldPlan){1000, 1, 60, 64});
    ask(world.fleet, bytes, size);
    answer(world.fleet, &(Choices){bytes, size});
    return 0;
}
