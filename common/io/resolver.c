#include "common/io/resolver.h"

#include "common/base/memory.h"
#include "common/io/clock.h"

/* Cores ask for a configured address only to greet a party that does not answer, so these can be short. */
enum {
    FIRST_LOOKUP_GAP_MS = 1000,
    LOOKUP_GAP_MS = 5000,
};

struct Resolver {
    uv_getaddrinfo_t request;
    uv_loop_t *loop;
    Log *log;
    const HostPort *address;
    Origin origin;
    int64_t next_lookup_ms;
    bool is_name, busy, failing, abandoned;
};

/* A name with several addresses keeps the one in use. */
static Origin choose(const Resolver *resolver, const struct addrinfo *results)
{
    Origin first = {0};
    for (const struct addrinfo *result = results; result; result = result->ai_next) {
        Origin origin = origin_from_socket(result->ai_addr);
        origin = origin_with_port(&origin, resolver->address->port);
        if (origin_equal(&origin, &resolver->origin))
            return origin;
        if (result == results)
            first = origin;
    }
    return first;
}

static void take_success(Resolver *resolver, const struct addrinfo *results)
{
    Origin origin = choose(resolver, results);
    const char *name = resolver->address->host;
    ScalarText found = origin_text(&origin);
    if (resolver->failing || !origin_equal(&origin, &resolver->origin))
        log_event(resolver->log, LEVEL_INFO, "resolved",
                  json_pack("{ss ss}", "host", name, "address", found.text), "%s is at %s", name, found.text);
    resolver->origin = origin;
}

static void take_failure(Resolver *resolver, int status)
{
    const char *name = resolver->address->host;
    if (!resolver->failing)
        log_event(resolver->log, LEVEL_WARNING, "unresolved", json_pack("{ss}", "host", name),
                  "cannot look up %s: %s; %s%s", name, uv_strerror(status),
                  resolver->origin.size ? "keeping " : "trying again", origin_text(&resolver->origin).text);
}

static void on_lookup(uv_getaddrinfo_t *request, int status, struct addrinfo *results)
{
    Resolver *resolver = (Resolver *)request;
    resolver->busy = false;
    if (resolver->abandoned) {
        free(resolver);
    } else {
        if (status == 0)
            take_success(resolver, results);
        else
            take_failure(resolver, status);
        resolver->failing = status != 0;
        resolver->next_lookup_ms =
            clock_elapsed_ms() + (resolver->origin.size ? LOOKUP_GAP_MS : FIRST_LOOKUP_GAP_MS);
    }
    uv_freeaddrinfo(results);
}

Resolver *resolver_new(uv_loop_t *loop, Log *log, const HostPort *address)
{
    Resolver *resolver = memory_new(1, sizeof *resolver);
    *resolver = (Resolver){.loop = loop, .log = log, .address = address};
    resolver->is_name = address->host && !origin_parse(&resolver->origin, address);
    return resolver;
}

void resolver_free(Resolver *resolver)
{
    if (resolver && resolver->busy) {
        resolver->abandoned = true;
        uv_cancel((uv_req_t *)&resolver->request);
    } else {
        free(resolver);
    }
}

const Origin *resolver_address(Resolver *resolver)
{
    if (resolver->is_name && !resolver->busy && clock_elapsed_ms() >= resolver->next_lookup_ms)
        resolver->busy =
            uv_getaddrinfo(resolver->loop, &resolver->request, on_lookup, resolver->address->host, NULL,
                           &(struct addrinfo){.ai_socktype = SOCK_DGRAM}) == 0;
    return resolver->origin.size ? &resolver->origin : NULL;
}
