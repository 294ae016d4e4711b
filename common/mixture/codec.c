#include "common/mixture/codec.h"

#include <math.h>
#include <string.h>

#include "common/mixture/gaussian.h"

enum {
    MASS_BYTES = 7, /* a varint, for up to 2^27 samples */
};

static uint32_t factor_length(uint32_t dimensions)
{
    return dimensions * (dimensions + 1) / 2;
}

static uint32_t clusters_in_part(uint32_t dimensions)
{
    size_t size = MASS_BYTES + dimensions * sizeof(double) + factor_length(dimensions) * sizeof(uint32_t);
    return (uint32_t)(PART_ROOM / size);
}

uint32_t codec_most_clusters(uint32_t dimensions)
{
    return (uint32_t)earlier(MAX_CLUSTERS, (int64_t)MAX_PARTS * clusters_in_part(dimensions));
}

bool codec_can_send(uint32_t clusters, uint32_t dimensions, Error *error)
{
    uint32_t most = codec_most_clusters(dimensions);
    return clusters <= most ||
           error_set(error, ERROR_INPUT, "%u clusters cannot be sent in %u dimension%s: the most is %u",
                     clusters, dimensions, dimensions == 1 ? "" : "s", most);
}

uint32_t codec_part_count(const Mixture *mixture)
{
    return mixture->count ? (mixture->count - 1) / clusters_in_part(mixture->dimensions) + 1 : 1;
}

/* The upper half of a double: six digits like a float, but with the whole range. */
static uint32_t shorten(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return (uint32_t)((bits + 0x80000000U) >> 32);
}

static double lengthen(uint32_t half)
{
    uint64_t bits = (uint64_t)half << 32;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static void encode_cluster(const Mixture *mixture, uint32_t index, Wire__Clusters *message)
{
    uint32_t d = mixture->dimensions;
    const Cluster *cluster = mixture_cluster(mixture, index);
    message->masses[message->n_masses++] = (uint64_t)cluster->mass;
    for (uint32_t i = 0; i < d; i++)
        message->means[message->n_means++] = cluster->mean[i];
    if (mixture_is_point(mixture, index))
        return;
    Matrix factor;
    covariance_factor(mixture_covariance(mixture, index), d, factor);
    for (uint32_t row = 0; row < d; row++)
        for (uint32_t column = 0; column <= row; column++)
            message->factors[message->n_factors++] = shorten(factor[row * d + column]);
}

void codec_encode(const Mixture *mixture, uint32_t part, EncodedPart *encoded)
{
    Wire__Clusters *message = &encoded->message;
    wire__clusters__init(message);
    message->masses = encoded->masses;
    message->means = encoded->means;
    message->factors = encoded->factors;
    uint32_t size = clusters_in_part(mixture->dimensions);
    for (int points = 0; points <= 1; points++)
        for (uint32_t i = part * size; i < (part + 1) * size && i < mixture->count; i++)
            if (mixture_is_point(mixture, i) == points)
                encode_cluster(mixture, i, message);
}

/* Rounding may carry a merged number a little past the largest reading. Also false for NaN. */
static bool in_range(double real)
{
    return fabs(real) <= 2 * MAX_MAGNITUDE;
}

static bool decode_covariance(const uint32_t *numbers, uint32_t d, double *covariance)
{
    Matrix factor;
    for (uint32_t row = 0; row < d; row++)
        for (uint32_t column = 0; column <= row; column++) {
            double real = factor[row * d + column] = lengthen(*numbers++);
            if (!in_range(real) || (row == column && real < 0))
                return false;
        }
    covariance_from_factor(factor, d, covariance);
    return true;
}

static bool decode_cluster(const Wire__Clusters *message, size_t index, Mixture *mixture)
{
    uint32_t d = mixture->dimensions;
    Cluster *cluster = mixture_add(mixture);
    cluster->mass = (double)message->masses[index];
    for (uint32_t i = 0; i < d; i++) {
        cluster->mean[i] = message->means[index * d + i];
        if (!in_range(cluster->mean[i]))
            return false;
    }
    size_t first = index * factor_length(d);
    return cluster->mass > 0 &&
           (first >= message->n_factors || decode_covariance(message->factors + first, d, cluster->mean + d));
}

bool codec_decode(const Wire__Clusters *message, uint32_t sample_count, Mixture *mixture)
{
    if (!message)
        return true;
    uint32_t d = mixture->dimensions, before = mixture->count;
    size_t count = message->n_masses;
    bool sound = count <= clusters_in_part(d) && message->n_means == count * d &&
                 message->n_factors % factor_length(d) == 0 && message->n_factors <= count * factor_length(d);
    double mass = 0;
    for (size_t i = 0; sound && i < count; i++) {
        mass += (double)message->masses[i];
        sound = decode_cluster(message, i, mixture) && mass <= sample_count * SAMPLE_MASS;
    }
    if (!sound)
        mixture->count = before;
    return sound;
}

void codec_send(Endpoint *endpoint, const Session *session, Epoch generation, Wire__Gossip *message)
{
    message->generation = (uint64_t)generation;
    message->monitor = endpoint->fleet->gossip.monitor;
    message->with_position = endpoint->fleet->gossip.with_position;
    endpoint_send(endpoint, session, MESSAGE_GOSSIP, TRAFFIC_GOSSIP, &message->base);
}

const Wire__Gossip *codec_receive(Endpoint *endpoint, const Inbound *inbound, Arena *arena)
{
    const GossipSettings *settings = &endpoint->fleet->gossip;
    const Wire__Gossip *message =
        arena_unpack(arena, &wire__gossip__descriptor, inbound->payload, inbound->size);
    if (message && message->generation < (uint64_t)EPOCH_NEVER && message->monitor < MAX_MONITORS &&
        inbound->session->monitors[message->monitor] == settings->monitor &&
        (bool)message->with_position == settings->with_position)
        return message;
    endpoint_drop(endpoint, DROP_MALFORMED);
    return NULL;
}
