/* What follows from a fleet's description: ids, subjects, turns and hashes. Every host derives the same. */
#include "common/fleet/fleet.h"

#include <sodium.h>
#include <string.h>

#include "common/base/bytes.h"
#include "common/base/memory.h"
#include "common/wire/party.h"

enum {
    MAX_SLOTS = 16,
    HEARTBEAT_EPOCHS = 60,
    HEARTBEAT_MS = 600000,
};

typedef crypto_generichash_state Hash;

static void hash_number(Hash *hash, uint64_t number)
{
    uint8_t bytes[8];
    bytes_put(bytes, sizeof bytes, number);
    crypto_generichash_update(hash, bytes, sizeof bytes);
}

static void hash_real(Hash *hash, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    hash_number(hash, bits);
}

static void hash_text(Hash *hash, const char *text)
{
    text = text ? text : "";
    crypto_generichash_update(hash, (const uint8_t *)text, strlen(text) + 1);
}

static void hash_begin(Hash *hash, const char *name)
{
    crypto_generichash_init(hash, NULL, 0, crypto_generichash_BYTES_MIN);
    hash_text(hash, name);
}

static uint64_t hash_end(Hash *hash)
{
    uint8_t digest[crypto_generichash_BYTES_MIN];
    crypto_generichash_final(hash, digest, sizeof digest);
    return bytes_get(digest, 8);
}

static uint64_t settings_hash(const Fleet *fleet, const FleetMonitor *monitor)
{
    Hash hash;
    hash_begin(&hash, monitor->name);
    const uint64_t numbers[] = {
        (uint64_t)fleet->epoch_ms,
        (uint64_t)fleet->heartbeat_epochs,
        monitor->pairs,
        monitor->mode,
        monitor->measure.kind,
        monitor->window,
        monitor->quantity_count,
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        hash_number(&hash, numbers[i]);
    hash_real(&hash, monitor->measure.order);
    hash_real(&hash, monitor->threshold);
    hash_real(&hash, monitor->tolerance);
    for (uint32_t m = 0; m < monitor->member_count; m++) {
        const FleetMember *member = &monitor->members[m];
        const FleetNode *node = &fleet->nodes[fleet->sensors[member->sensor].node];
        hash_text(&hash, fleet->sensors[member->sensor].name);
        hash_text(&hash, node->name);
        hash_text(&hash, node->group.host);
        hash_number(&hash, node->group.port);
        hash_number(&hash, member->min_support);
        for (uint32_t q = 0; q < monitor->quantity_count; q++)
            hash_text(&hash, fleet->inputs[member->inputs[q]].quantity);
        hash_number(&hash, member->neighbor_count);
        for (uint32_t i = 0; i < member->neighbor_count; i++)
            hash_number(&hash, member->neighbors[i]);
    }
    return hash_end(&hash);
}

/* Also orders FleetNodeId, whose first field is the id. */
static int compare_numbers(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static bool assign_ids(Fleet *fleet, Error *error)
{
    fleet->ids = memory_new(fleet->node_count, sizeof *fleet->ids);
    for (uint32_t i = 0; i < fleet->node_count; i++) {
        Hash hash;
        hash_begin(&hash, fleet->nodes[i].name);
        fleet->nodes[i].id = (uint32_t)(hash_end(&hash) % PARTY_FIRST_RESERVED);
        fleet->ids[i] = (FleetNodeId){fleet->nodes[i].id, i};
    }
    qsort(fleet->ids, fleet->node_count, sizeof *fleet->ids, compare_numbers);
    for (uint32_t i = 1; i < fleet->node_count; i++)
        if (fleet->ids[i].id == fleet->ids[i - 1].id)
            return error_set(
                error, ERROR_INPUT, "the node names '%s' and '%s' have the same hash: change one",
                fleet->nodes[fleet->ids[i - 1].node].name, fleet->nodes[fleet->ids[i].node].name);
    return true;
}

uint32_t fleet_node_by_id(const Fleet *fleet, uint32_t id)
{
    const FleetNodeId *found = bsearch(&id, fleet->ids, fleet->node_count, sizeof *found, compare_numbers);
    return found ? found->node : FLEET_NONE;
}

static void finish_member(Fleet *fleet, uint32_t monitor_index, uint32_t m)
{
    FleetMonitor *monitor = &fleet->monitors[monitor_index];
    FleetMember *member = &monitor->members[m];
    if (member->neighbor_count > 1)
        qsort(member->neighbors, member->neighbor_count, sizeof *member->neighbors, compare_numbers);
    if (member->min_support == 0)
        member->min_support = member->neighbor_count ? (member->neighbor_count + 2) / 3 : 1;

    FleetNode *node = &fleet->nodes[fleet->sensors[member->sensor].node];
    *APPEND(node->memberships, node->membership_count) = (FleetMembership){monitor_index, m};

    member->first_subject = fleet->subject_count;
    if (!monitor->pairs)
        *APPEND(fleet->subjects, fleet->subject_count) = (FleetSubject){monitor_index, m, FLEET_NONE};
    for (uint32_t i = 0; monitor->pairs && i < member->neighbor_count; i++)
        if (member->neighbors[i] > m)
            *APPEND(fleet->subjects, fleet->subject_count) =
                (FleetSubject){monitor_index, m, member->neighbors[i]};
}

/* The slot that the fewest of the earlier linked nodes have. */
static uint32_t choose_slot(const Fleet *fleet, uint32_t index)
{
    uint32_t taken[MAX_SLOTS] = {0}, best = 0;
    const FleetNode *node = &fleet->nodes[index];
    for (uint32_t i = 0; i < node->membership_count; i++) {
        FleetMembership of = node->memberships[i];
        const FleetMember *member = &fleet->monitors[of.monitor].members[of.member];
        for (uint32_t n = 0; n < member->neighbor_count; n++) {
            uint32_t other = fleet_member_sensor(fleet, of.monitor, member->neighbors[n])->node;
            if (other < index)
                taken[fleet->nodes[other].slot]++;
        }
    }
    for (uint32_t slot = 1; slot < MAX_SLOTS; slot++)
        if (taken[slot] < taken[best])
            best = slot;
    return best;
}

bool fleet_finish(Fleet *fleet, Error *error)
{
    if (sodium_init() < 0)
        return error_set(error, ERROR_SYSTEM, "libsodium cannot start");
    if (fleet->heartbeat_epochs == 0)
        fleet->heartbeat_epochs = later(1, earlier(HEARTBEAT_EPOCHS, HEARTBEAT_MS / fleet->epoch_ms));
    for (uint32_t i = 0; i < fleet->input_count; i++) {
        FleetNode *node = &fleet->nodes[fleet->sensors[fleet->inputs[i].sensor].node];
        fleet->inputs[i].position = node->input_count;
        *APPEND(node->inputs, node->input_count) = i;
    }
    for (uint32_t i = 0; i < fleet->monitor_count; i++) {
        FleetMonitor *monitor = &fleet->monitors[i];
        monitor->first_subject = fleet->subject_count;
        for (uint32_t m = 0; m < monitor->member_count; m++)
            finish_member(fleet, i, m);
        monitor->subject_count = fleet->subject_count - monitor->first_subject;
        monitor->settings_hash = settings_hash(fleet, monitor);
    }
    fleet->slot_count = 1;
    for (uint32_t i = 0; i < fleet->node_count; i++) {
        fleet->nodes[i].slot = choose_slot(fleet, i);
        if (fleet->nodes[i].slot == fleet->slot_count)
            fleet->slot_count++;
    }
    return assign_ids(fleet, error);
}
