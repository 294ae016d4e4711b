/* Who a datagram is from or for, and what a core needs from its shell to reach them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A party is a node's position in the fleet, or one of these. On the wire they stand for themselves. */
#define PARTY_FIRST_RESERVED 0xfffffff0U
#define PARTY_COORDINATOR 0xfffffff0U
#define PARTY_GROUP 0xfffffff1U    /* the sender's multicast group */
#define PARTY_OPERATOR 0xfffffff2U /* a command that holds the key */

/* Where a datagram came from. Cores only keep and compare it; to the daemons it is a socket address. */
typedef struct {
    uint8_t bytes[28];
    uint8_t size; /* 0 for none */
} Origin;

typedef enum {
    PARTY_JOINED, /* a new boot has proved itself */
    PARTY_SILENT,
    PARTY_BACK,
    PARTY_STOPPED,
    PARTY_WRONG_CLOCK,
    PARTY_SETTINGS_DIFFER,
    PARTY_TWIN, /* two processes run under its name; told once */
} PartyEventKind;

typedef struct {
    PartyEventKind kind;
    uint32_t party;
    const Origin *origin;
    const Origin *twin_origin; /* PARTY_TWIN */
    int64_t clock_offset_ms;   /* PARTY_WRONG_CLOCK: its clock minus ours */
    uint32_t monitor;          /* PARTY_SETTINGS_DIFFER */
} PartyEvent;

/* A core calls these from within its own functions. They must not call back into it. */
typedef struct {
    void *context;
    /* `origin` is where the party was last heard from; if it is NULL, use the party's configured address. */
    void (*send)(void *context, uint32_t party, const Origin *origin, const uint8_t *datagram, size_t size);
    void (*notify)(void *context, const PartyEvent *event); /* may be NULL */
} Shell;

/* Fresh random bytes for each boot of a core: its boot id and its nonces come from them. */
typedef struct {
    uint8_t bytes[32];
} BootSeed;
