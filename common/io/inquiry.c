#include "common/io/inquiry.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include "common/base/memory.h"
#include "common/io/address.h"
#include "common/io/clock.h"
#include "common/io/party_text.h"
#include "common/wire/arena.h"

enum {
    BATCH = 256,
    TRIES = 12,
    ORDINARY_TRIES = 4, /* then the daemon's clock is suspected */
    RETRY_MS = 250,
};

/* One inquiry under way. Each try is a new query, because a daemon answers none twice. */
typedef struct {
    Inquiry *inquiry;
    int *socket; /* in the poll set; negative once the call has ended */
    uint32_t first_item, tries, first_key;
    bool any_clock;
    uint64_t ids[TRIES];
    int64_t sent_ms[TRIES], due_ms;
} Call;

static void end_call(Call *call, InquiryResult result)
{
    call->inquiry->result = result;
    if (*call->socket >= 0)
        close(*call->socket);
    *call->socket = -1;
}

static bool look_up(Origin *origin, const HostPort *address)
{
    if (origin_parse(origin, address))
        return true;
    struct addrinfo *results;
    if (getaddrinfo(address->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_DGRAM}, &results) != 0)
        return false;
    Origin found = origin_from_socket(results->ai_addr);
    *origin = origin_with_port(&found, address->port);
    freeaddrinfo(results);
    return true;
}

/* The socket is not connected, since a host may answer from another of its addresses. */
static void begin_call(Call *call, const Fleet *fleet)
{
    const HostPort *address = party_address(fleet, call->inquiry->party);
    *call->socket = -1;
    if (!address->host || !look_up(&call->inquiry->address, address)) {
        end_call(call, address->host ? INQUIRY_UNRESOLVED : INQUIRY_NO_ADDRESS);
        return;
    }
    int family = origin_family(&call->inquiry->address), on = 1;
    *call->socket = socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (setsockopt(*call->socket, family == AF_INET ? SOL_IP : SOL_IPV6,
                   family == AF_INET ? IP_RECVERR : IPV6_RECVERR, &on, sizeof on) != 0)
        end_call(call, INQUIRY_NO_ROUTE);
}

static void take_socket_error(Call *call)
{
    if (errno == ECONNREFUSED)
        end_call(call, INQUIRY_REFUSED);
    else if (errno != EAGAIN && errno != EPERM && errno != ENOBUFS)
        end_call(call, INQUIRY_NO_ROUTE);
}

static void ask(Call *call, const Fleet *fleet)
{
    if (call->tries == TRIES) {
        end_call(call, INQUIRY_UNANSWERED);
        return;
    }
    Wire__Query query = WIRE__QUERY__INIT;
    query.clock_ms = clock_utc_ms();
    query.any_clock = call->any_clock || call->tries >= ORDINARY_TRIES;
    query.first_item = call->first_item;
    uint8_t payload[MAX_DATAGRAM], datagram[MAX_DATAGRAM];
    QueryFrame frame = {PARTY_OPERATOR, call->inquiry->party,
                        (call->first_key + call->tries) % fleet->key_count};
    size_t size = query_seal(&frame, fleet, payload, wire__query__pack(&query, payload), datagram);
    call->ids[call->tries] = frame.boot;
    call->sent_ms[call->tries++] = query.clock_ms;
    call->due_ms = clock_elapsed_ms() + RETRY_MS;
    SocketAddress to = origin_to_socket(&call->inquiry->address, AF_UNSPEC);
    if (sendto(*call->socket, datagram, size, 0, &to.any, call->inquiry->address.size) < 0)
        take_socket_error(call);
}

static void compare_with_fleet(Inquiry *inquiry, const Fleet *fleet, const Wire__Answer *answer)
{
    uint32_t first_key = key_fingerprint(fleet->keys[0]), shared = 0;
    inquiry->prefers_other_key = answer->n_keys == 0 || answer->keys[0] != first_key;
    inquiry->lacks_first_key = true;
    for (size_t i = 0; i < answer->n_keys; i++)
        inquiry->lacks_first_key &= answer->keys[i] != first_key;
    inquiry->differing_monitors = 0;
    for (uint32_t own = 0; own < fleet->monitor_count; own++) {
        bool found = false;
        for (size_t i = 0; i < answer->n_settings; i++)
            found |= answer->settings[i] == fleet->monitors[own].settings_hash;
        inquiry->differing_monitors |= (uint32_t)!found << own;
        shared += found;
    }
    inquiry->has_other_monitors = answer->n_settings > shared;
}

static void take_answer(Call *call, const Fleet *fleet, uint32_t try, const Wire__Answer *answer)
{
    Inquiry *inquiry = call->inquiry;
    inquiry->round_trip_ms = clock_utc_ms() - call->sent_ms[try];
    inquiry->clock_offset_ms = answer->clock_ms - call->sent_ms[try] - inquiry->round_trip_ms / 2;
    compare_with_fleet(inquiry, fleet, answer);
    description_take(&inquiry->description, fleet, answer);
    if (answer->next_item <= call->first_item) {
        end_call(call, INQUIRY_ANSWERED);
        return;
    }
    *call = (Call){inquiry, call->socket, .first_item = answer->next_item, .first_key = call->first_key + try,
                   .any_clock = call->any_clock || try >= ORDINARY_TRIES};
}

static void listen_to(Call *call, const Fleet *fleet)
{
    uint8_t datagram[MAX_DATAGRAM], payload[MAX_DATAGRAM];
    ssize_t size = recv(*call->socket, datagram, sizeof datagram, 0);
    if (size < 0) {
        take_socket_error(call);
        return;
    }
    for (uint32_t try = 0; try < call->tries; try++) {
        QueryFrame frame = {call->inquiry->party, PARTY_OPERATOR, .recipient_boot = call->ids[try]};
        size_t payload_size;
        if (!query_open(&frame, fleet, datagram, (size_t)size, payload, &payload_size))
            continue;
        Arena arena;
        const Wire__Answer *answer = arena_unpack(&arena, &wire__answer__descriptor, payload, payload_size);
        if (answer && time_plausible(answer->clock_ms))
            take_answer(call, fleet, try, answer);
        return;
    }
}

/* Gives the time of the next try, or TIME_NEVER once all calls have ended. */
static int64_t ask_where_due(Call *calls, uint32_t count, const Fleet *fleet)
{
    int64_t next_ms = TIME_NEVER;
    for (Call *call = calls; call < calls + count; call++) {
        if (*call->socket >= 0 && call->due_ms <= clock_elapsed_ms())
            ask(call, fleet);
        if (*call->socket >= 0)
            next_ms = earlier(next_ms, call->due_ms);
    }
    return next_ms;
}

static void inquire_batch(const Fleet *fleet, Inquiry *inquiries, uint32_t count)
{
    Call *calls = memory_new(count, sizeof *calls);
    struct pollfd sockets[BATCH];
    for (uint32_t i = 0; i < count; i++) {
        sockets[i] = (struct pollfd){.events = POLLIN};
        calls[i] = (Call){&inquiries[i], &sockets[i].fd};
        begin_call(&calls[i], fleet);
    }
    for (int64_t next_ms; (next_ms = ask_where_due(calls, count, fleet)) != TIME_NEVER;) {
        poll(sockets, count, (int)later(0, next_ms - clock_elapsed_ms()));
        for (uint32_t i = 0; i < count; i++)
            if (sockets[i].fd >= 0 && sockets[i].revents)
                listen_to(&calls[i], fleet);
    }
    free(calls);
}

void inquire(const Fleet *fleet, Inquiry *inquiries, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += BATCH)
        inquire_batch(fleet, inquiries + first, (uint32_t)earlier(BATCH, count - first));
}

const char *inquiry_advice(InquiryResult result)
{
    static const char *const advice[] = {
        [INQUIRY_UNANSWERED] = "no answer: check that it runs and has this key, and that UDP passes",
        [INQUIRY_ANSWERED] = "",
        [INQUIRY_REFUSED] = "nothing listens there: start it, or correct its address",
        [INQUIRY_NO_ROUTE] = "this host has no route to it: check the address and the network",
        [INQUIRY_UNRESOLVED] = "its host name cannot be looked up here: correct the name, or the DNS",
        [INQUIRY_NO_ADDRESS] = "the fleet file gives it no address, so it cannot be asked",
    };
    return advice[result];
}
