#include "daemon/gossip/outcome.h"

#include <string.h>

#include "common/base/memory.h"

enum {
    MEMBER_BYTES = 4, /* a varint */
    MOST_IN_A_PART = PART_ROOM / (MEMBER_BYTES + sizeof(double)),
};

void outcome_init(Outcome *outcome, Endpoint *endpoint, const Samples *samples)
{
    *outcome = (Outcome){endpoint, samples, .synopsis = {samples->dimensions}, .due_ms = TIME_NEVER};
    outcome->standings = memory_new(samples->count, sizeof *outcome->standings);
}

static void forget(Outcome *outcome)
{
    picture_free(outcome->picture);
    mixture_free(&outcome->synopsis);
    free(outcome->row);
}

void outcome_free(Outcome *outcome)
{
    forget(outcome);
    free(outcome->standings);
}

Standing standing_in(const Picture *picture, const double *sample)
{
    if (!sample || picture->clusters.count == 0)
        return STANDING_NONE;
    return picture_is_unusual(picture, sample) ? STANDING_UNUSUAL : STANDING_USUAL;
}

static uint32_t sensors_in_part(const Outcome *outcome)
{
    return (uint32_t)(PART_ROOM / (MEMBER_BYTES + outcome->samples->dimensions * sizeof(double)));
}

static bool has_part(const Outcome *outcome, uint32_t part)
{
    return outcome->picture && part * sensors_in_part(outcome) < outcome->samples->count;
}

static void send_to_coordinator(const Outcome *outcome, Wire__Gossip *message)
{
    const Session *session = endpoint_session(outcome->endpoint, PARTY_COORDINATOR);
    if (session_usable(session))
        codec_send(outcome->endpoint, session, outcome->picture->generation, message);
}

static void send_part(const Outcome *outcome)
{
    const Samples *samples = outcome->samples;
    uint32_t usual[MOST_IN_A_PART], unusual[MOST_IN_A_PART], size = sensors_in_part(outcome);
    double values[PART_ROOM / sizeof(double)];
    Wire__Outcome part = WIRE__OUTCOME__INIT;
    part.part = outcome->part;
    part.more = has_part(outcome, outcome->part + 1);
    part.shares = outcome->shares_received;
    part.usual = usual;
    part.unusual = unusual;
    part.samples = values;
    for (uint32_t i = outcome->part * size; i < (outcome->part + 1) * size && i < samples->count; i++) {
        if (outcome->standings[i] == STANDING_USUAL)
            usual[part.n_usual++] = samples->members[i];
        if (outcome->standings[i] != STANDING_UNUSUAL)
            continue;
        unusual[part.n_unusual++] = samples->members[i];
        memcpy(values + part.n_samples, samples_in_row(samples, outcome->row, i),
               samples->dimensions * sizeof *values);
        part.n_samples += samples->dimensions;
    }
    Wire__Gossip message = WIRE__GOSSIP__INIT;
    message.body_case = WIRE__GOSSIP__BODY_OUTCOME;
    message.outcome = &part;
    send_to_coordinator(outcome, &message);
}

/* When patience runs out, the reports are failing too; the hello that ends that starts this again. */
void outcome_tick(Outcome *outcome, int64_t now_ms)
{
    outcome->due_ms = TIME_NEVER;
    if (!has_part(outcome, outcome->part) || outcome->tries++ == PATIENCE_TRIES ||
        !session_usable(endpoint_session(outcome->endpoint, PARTY_COORDINATOR)))
        return;
    send_part(outcome);
    outcome->due_ms = now_ms + timing_retry_ms(&outcome->endpoint->timing, outcome->tries);
}

static void send_from(Outcome *outcome, int64_t now_ms, uint32_t part)
{
    outcome->part = part;
    outcome->tries = 0;
    outcome_tick(outcome, now_ms);
}

void outcome_replace(Outcome *outcome, int64_t now_ms, Picture *picture, const Mixture *synopsis, double *row,
                     uint32_t shares_received)
{
    forget(outcome);
    outcome->picture = picture;
    outcome->row = row;
    outcome->shares_received = shares_received;
    mixture_append(&outcome->synopsis, synopsis);
    for (uint32_t i = 0; i < outcome->samples->count; i++)
        outcome->standings[i] = standing_in(picture, samples_in_row(outcome->samples, row, i));
    send_from(outcome, now_ms, 0);
}

void outcome_take_hello(Outcome *outcome, int64_t now_ms, bool new_boot)
{
    if (new_boot || outcome->due_ms == TIME_NEVER)
        send_from(outcome, now_ms, new_boot ? 0 : outcome->part);
}

void outcome_take_receipt(Outcome *outcome, int64_t now_ms, Epoch generation, uint32_t part)
{
    if (outcome->picture && generation == outcome->picture->generation && part == outcome->part)
        send_from(outcome, now_ms, part + 1);
}

void outcome_send_picture(const Outcome *outcome, Epoch generation, uint32_t part)
{
    uint32_t part_count = codec_part_count(&outcome->synopsis);
    if (!outcome->picture || generation != outcome->picture->generation || part >= part_count)
        return;
    EncodedPart encoded;
    codec_encode(&outcome->synopsis, part, &encoded);
    Wire__PicturePart picture = WIRE__PICTURE_PART__INIT;
    picture.part = part;
    picture.more = part + 1 < part_count;
    picture.clusters = &encoded.message;
    Wire__Gossip message = WIRE__GOSSIP__INIT;
    message.body_case = WIRE__GOSSIP__BODY_PICTURE;
    message.picture = &picture;
    send_to_coordinator(outcome, &message);
}
