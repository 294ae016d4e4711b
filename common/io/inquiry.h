/* Asks running daemons to describe themselves. It blocks, so it is for commands, not for daemons. */
#pragma once

#include "common/io/query.h"

typedef enum {
    INQUIRY_UNANSWERED, /* down, behind a firewall or a NAT, or without any of our keys */
    INQUIRY_ANSWERED,
    INQUIRY_REFUSED, /* the host says that nothing listens there */
    INQUIRY_NO_ROUTE,
    INQUIRY_UNRESOLVED,
    INQUIRY_NO_ADDRESS,
} InquiryResult;

typedef struct {
    uint32_t party; /* set by the caller, who zeroes the rest */
    InquiryResult result;
    Origin address;
    /* If it answered. */
    int64_t round_trip_ms;
    int64_t clock_offset_ms; /* its clock minus ours */
    bool lacks_first_key, prefers_other_key;
    uint32_t differing_monitors; /* a bit for each of ours that it does not have with the same settings */
    bool has_other_monitors;
    Description description; /* the caller frees it */
} Inquiry;

/* Asks many at a time, and gives each about three seconds. */
void inquire(const Fleet *fleet, Inquiry *inquiries, uint32_t count);

/* For an inquiry that was not answered: what happened and what to look at, in a sentence. */
const char *inquiry_advice(InquiryResult result);
