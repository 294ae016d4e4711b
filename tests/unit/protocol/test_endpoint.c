/* Sessions: what is believed, what is dropped, and what gets a reply. */
#include "common/base/memory.h"
#include "common/wire/endpoint.h"
#include "proto/report.pb-c.h"
#include "tests/unit/suite.h"

typedef struct {
    uint8_t bytes[MAX_DATAGRAM];
    size_t size;
} Datagram;

typedef struct {
    Endpoint endpoint;
    Datagram last;
    int64_t skew_ms;
    uint32_t sent, events[PARTY_TWIN + 1];
} Party;

static int64_t now_ms = 1798761600000;

static void keep(void *context, uint32_t to, const Origin *origin, const uint8_t *bytes, size_t size)
{
    (void)to;
    (void)origin;
    Party *party = context;
    memcpy(party->last.bytes, bytes, size);
    party->last.size = size;
    party->sent++;
}

static void count_event(void *context, const PartyEvent *event)
{
    ((Party *)context)->events[event->kind]++;
}

/* Three nodes. Each letter of `keys` stands for a key. */
static Fleet *fleet_with(const char *keys, double threshold)
{
    Fleet *fleet = fleet_new();
    for (; keys[fleet->key_count]; fleet->key_count++)
        fleet->keys[fleet->key_count][0] = (uint8_t)keys[fleet->key_count];
    fleet_add_node(fleet, "a");
    fleet_add_node(fleet, "b");
    fleet_add_node(fleet, "c");
    fleet_add_monitor(fleet, "m");
    fleet->monitors->threshold = threshold;
    Error error;
    ck_assert(fleet_finish(fleet, &error));
    return fleet;
}

static Party parties[4];
static Fleet *fleets[4];
static uint8_t booted;

static Party *boot(uint32_t node, const char *keys, double threshold)
{
    Party *party = &parties[booted];
    fleets[booted] = fleet_with(keys, threshold);
    endpoint_init(&party->endpoint, fleets[booted], node, 1, &(BootSeed){{booted}},
                  &(Shell){party, keep, count_event});
    booted++;
    return party;
}

static void shut_down(void)
{
    for (; booted > 0; booted--) {
        endpoint_free(&parties[booted - 1].endpoint);
        fleet_free(fleets[booted - 1]);
        parties[booted - 1] = (Party){0};
    }
}

static bool deliver(Party *to, const Datagram *datagram)
{
    Inbound inbound;
    return endpoint_receive(&to->endpoint, now_ms + to->skew_ms, datagram->bytes, datagram->size,
                            &(Origin){{1}, 1}, &inbound);
}

static Session *session_with(Party *party, const Party *other)
{
    return endpoint_session(&party->endpoint, other->endpoint.party);
}

static void greet(Party *from, const Party *to)
{
    endpoint_greet(&from->endpoint, session_with(from, to), now_ms + from->skew_ms);
}

/* Greets, and passes hellos back and forth until there is no reply. */
static void shake_hands(Party *from, Party *to)
{
    greet(from, to);
    for (uint32_t before = to->sent; deliver(to, &from->last), to->sent != before; before = to->sent) {
        Party *replier = to;
        to = from;
        from = replier;
    }
}

static Datagram say(Party *from, const Party *to)
{
    Wire__Receipt receipt = WIRE__RECEIPT__INIT;
    receipt.stored = 0x6f6c6c6568;
    endpoint_send(&from->endpoint, session_with(from, to), MESSAGE_RECEIPT, TRAFFIC_ACKNOWLEDGMENT,
                  &receipt.base);
    return from->last;
}

START_TEST(any_changed_bit_or_length_is_dropped)
{
    Party *a = boot(0, "k", 1), *b = boot(1, "k", 1);
    shake_hands(a, b);
    Datagram good = say(a, b);
    Session before = *session_with(b, a);
    uint32_t sent = b->sent, accepted = 0;
    for (size_t bit = 0; bit < 8 * good.size; bit++) {
        Datagram bad = good;
        bad.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        accepted += deliver(b, &bad);
        bad = good;
        bad.size = bit == good.size ? 0 : bit;
        accepted += deliver(b, &bad);
    }
    const uint64_t *dropped = b->endpoint.traffic.dropped;
    ck_assert_uint_eq(accepted, 0);
    ck_assert_uint_eq(dropped[DROP_MALFORMED] + dropped[DROP_FORGED] + dropped[DROP_NO_SESSION],
                      16 * good.size);
    ck_assert_uint_eq(b->sent, sent);
    ck_assert_uint_eq(session_with(b, a)->window.highest, before.window.highest);
    ck_assert(deliver(b, &good));
}
END_TEST

START_TEST(each_datagram_counts_once_in_any_order)
{
    Party *a = boot(0, "k", 1), *b = boot(1, "k", 1);
    shake_hands(a, b);
    Datagram hello = a->last, first = say(a, b), second = say(a, b);
    uint32_t sent = b->sent;
    ck_assert(deliver(b, &second) && deliver(b, &first));
    ck_assert(!deliver(b, &first) && !deliver(b, &second) && !deliver(b, &hello));
    ck_assert_uint_eq(b->endpoint.traffic.dropped[DROP_REPLAYED], 3);
    ck_assert_uint_eq(b->sent, sent);
}
END_TEST

START_TEST(a_datagram_is_worthless_to_another_party_or_boot)
{
    Party *a = boot(0, "k", 1), *b = boot(1, "k", 1), *c = boot(2, "k", 1), *later_b = boot(1, "k", 1);
    shake_hands(a, b);
    Datagram last_hello = a->last;
    shake_hands(a, c);
    Datagram for_b = say(a, b);
    ck_assert(!deliver(c, &for_b));
    ck_assert(!deliver(later_b, &last_hello));
    ck_assert_uint_eq(session_with(later_b, a)->boot, 0);
    now_ms++;
    shake_hands(later_b, a);
    ck_assert(session_usable(session_with(later_b, a)));
    ck_assert(!deliver(later_b, &for_b));
}
END_TEST

START_TEST(a_replaced_boot_is_a_recording_or_a_twin)
{
    Party *a = boot(0, "k", 1), *b = boot(1, "k", 1), *twin = boot(0, "k", 1);
    greet(a, b);
    Datagram recorded = a->last;
    shake_hands(a, b);
    now_ms++;
    shake_hands(twin, b);
    uint32_t sent = b->sent;
    now_ms += 5000;
    ck_assert(!deliver(b, &recorded));
    ck_assert_uint_eq(b->events[PARTY_TWIN], 0);
    shake_hands(a, b);
    shake_hands(a, b);
    ck_assert_uint_eq(b->events[PARTY_TWIN], 1);
    ck_assert_uint_eq(b->sent, sent);
    ck_assert_uint_eq(session_with(b, a)->boot, twin->endpoint.boot);

    session_with(b, a)->silent = true;
    shake_hands(a, b);
    ck_assert_uint_eq(session_with(b, a)->boot, a->endpoint.boot);
}
END_TEST

START_TEST(one_shared_key_is_enough)
{
    Party *rotated = boot(0, "no", 1), *old = boot(1, "o", 1), *stranger = boot(2, "x", 1);
    shake_hands(rotated, old);
    shake_hands(rotated, old);
    Datagram datagram = say(rotated, old);
    ck_assert(deliver(old, &datagram));
    ck_assert_uint_eq(session_with(rotated, old)->sending_key, 1);
    shake_hands(stranger, rotated);
    ck_assert_uint_eq(session_with(rotated, stranger)->boot, 0);
    ck_assert_uint_eq(rotated->endpoint.traffic.dropped[DROP_FORGED], 1);
}
END_TEST

START_TEST(different_settings_are_noticed_at_both_ends)
{
    Party *a = boot(0, "k", 1), *b = boot(1, "k", 2), *c = boot(2, "k", 1);
    shake_hands(a, b);
    shake_hands(a, c);
    ck_assert(!session_shares_monitor(session_with(a, b), 0) &&
              !session_shares_monitor(session_with(b, a), 0));
    ck_assert(session_shares_monitor(session_with(a, c), 0));
    ck_assert_uint_eq(a->events[PARTY_SETTINGS_DIFFER], 1);
    ck_assert_uint_eq(b->events[PARTY_SETTINGS_DIFFER], 1);
}
END_TEST

/* Leaves `a` believing `b`, which greets before it has the echo that would make it believe `a`. */
static void cross_greetings(Party *a, Party *b)
{
    greet(a, b);
    deliver(b, &a->last);
    ck_assert(deliver(a, &b->last));
    greet(b, a);
    ck_assert(deliver(a, &b->last));
}

START_TEST(a_crossing_greeting_does_not_excuse_a_wrong_clock)
{
    Party *a = boot(0, "k", 1), *b = boot(1, "k", 1);
    a->skew_ms = 1200000;
    cross_greetings(a, b);
    ck_assert(session_clock_wrong(session_with(a, b)));
    shake_hands(b, a);
    ck_assert_uint_eq(a->events[PARTY_WRONG_CLOCK], 1);

    a->skew_ms = 0;
    shake_hands(b, a);
    shake_hands(b, a);
    ck_assert(session_usable(session_with(a, b)) && session_usable(session_with(b, a)));
}
END_TEST

START_TEST(a_crossing_greeting_does_not_blame_the_next_boot)
{
    Party *a = boot(0, "k", 1), *b = boot(1, "k", 1), *later_a = boot(0, "k", 1);
    a->skew_ms = 1200000;
    shake_hands(a, b);
    now_ms += 5000;
    cross_greetings(later_a, b);
    ck_assert_uint_eq(later_a->events[PARTY_WRONG_CLOCK], 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, shut_down);
    tcase_add_test(tests, any_changed_bit_or_length_is_dropped);
    tcase_add_test(tests, each_datagram_counts_once_in_any_order);
    tcase_add_test(tests, a_datagram_is_worthless_to_another_party_or_boot);
    tcase_add_test(tests, a_replaced_boot_is_a_recording_or_a_twin);
    tcase_add_test(tests, one_shared_key_is_enough);
    tcase_add_test(tests, different_settings_are_noticed_at_both_ends);
    tcase_add_test(tests, a_crossing_greeting_does_not_excuse_a_wrong_clock);
    tcase_add_test(tests, a_crossing_greeting_does_not_blame_the_next_boot);
}
