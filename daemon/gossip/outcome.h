/* The last finished generation, and telling the coordinator about it. */
#pragma once

#include "common/mixture/codec.h"
#include "daemon/gossip/samples.h"

typedef enum {
    STANDING_NONE, /* no reading */
    STANDING_USUAL,
    STANDING_UNUSUAL,
} Standing;

typedef struct {
    Endpoint *endpoint;
    const Samples *samples;
    Picture *picture; /* NULL before the first */
    Mixture synopsis;
    double *row; /* the generation's own samples */
    Standing *standings;
    uint32_t shares_received;
    /* One part is in flight at a time. */
    uint32_t part, tries;
    int64_t due_ms;
} Outcome;

void outcome_init(Outcome *outcome, Endpoint *endpoint, const Samples *samples);
void outcome_free(Outcome *outcome);

/* Takes over the picture and the row, which may be NULL. */
void outcome_replace(Outcome *outcome, int64_t now_ms, Picture *picture, const Mixture *synopsis, double *row,
                     uint32_t shares_received);

Standing standing_in(const Picture *picture, const double *sample);

void outcome_take_hello(Outcome *outcome, int64_t now_ms, bool new_boot);
void outcome_take_receipt(Outcome *outcome, int64_t now_ms, Epoch generation, uint32_t part);
void outcome_send_picture(const Outcome *outcome, Epoch generation, uint32_t part);

/* Due at `due_ms`. */
void outcome_tick(Outcome *outcome, int64_t now_ms);
