/* What is wrong with a running fleet, and how to fix it, from what its daemons answered. */
#pragma once

#include "common/io/inquiry.h"

typedef struct {
    uint32_t party;    /* or PARTY_OPERATOR, for the host that asked */
    const char *topic; /* reach, one_way, link, key, settings or clock */
    bool is_problem;   /* otherwise it is only good to know */
    char *text;
} Finding;

typedef struct {
    Finding *findings;
    uint32_t count;
} Diagnosis;

/* There is an inquiry for the coordinator, and then one for each node. */
Diagnosis diagnose(const Fleet *fleet, const Inquiry *inquiries);
void diagnosis_free(Diagnosis *diagnosis);
