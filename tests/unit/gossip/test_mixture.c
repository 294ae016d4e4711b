/* Halving, merging and the wire form of a synopsis. */
#include <string.h>

#include "common/base/random.h"
#include "common/mixture/codec.h"
#include "common/mixture/merge.h"
#include "common/mixture/pairing.h"
#include "common/mixture/picture.h"
#include "tests/unit/suite.h"

static const double no_floor[MAX_SAMPLE_DIMENSIONS];

/* Correlated dimensions of very different units, far from the origin. */
static Mixture random_samples(Random *random, uint32_t dimensions, uint32_t count)
{
    Mixture mixture = {dimensions};
    for (uint32_t n = 0; n < count; n++) {
        double sample[MAX_SAMPLE_DIMENSIONS], shared = random_normal(random) + 6 * random_below(random, 3);
        for (uint32_t i = 0; i < dimensions; i++)
            sample[i] = pow(100, i - 3.0) * (1000 + shared + random_normal(random));
        mixture_add_sample(&mixture, sample);
    }
    return mixture;
}

static Mixture whole_of(const Mixture *mixture)
{
    static const uint32_t one_group[MAX_UNMERGED];
    return mixture_regroup(mixture, one_group, 1);
}

static void assert_same_moments(const Mixture *one, const Mixture *other, double tolerance)
{
    Mixture a = whole_of(one), b = whole_of(other);
    ck_assert(mixture_mass(&a) == mixture_mass(&b));
    for (uint32_t i = 0, at = 0; i < a.dimensions; i++) {
        double unit = mixture_deviation(&a, 0, i);
        ck_assert_double_eq_tol(mixture_cluster(&a, 0)->mean[i], mixture_cluster(&b, 0)->mean[i],
                                1e-9 * unit);
        for (uint32_t j = 0; j < a.dimensions; j++, at++)
            ck_assert_double_eq_tol(mixture_covariance(&a, 0)[at], mixture_covariance(&b, 0)[at],
                                    tolerance * unit * mixture_deviation(&a, 0, j));
    }
    mixture_free(&a);
    mixture_free(&b);
}

static Mixture sent(const Mixture *mixture)
{
    Mixture received = {mixture->dimensions};
    ck_assert_uint_le(codec_part_count(mixture), MAX_PARTS);
    for (uint32_t part = 0; part < codec_part_count(mixture); part++) {
        EncodedPart encoded;
        codec_encode(mixture, part, &encoded);
        ck_assert_uint_le(protobuf_c_message_get_packed_size(&encoded.message.base), PART_ROOM + 9);
        ck_assert(codec_decode(&encoded.message, UINT32_MAX, &received));
    }
    ck_assert_uint_eq(received.count, mixture->count);
    return received;
}

START_TEST(merger_of_samples_is_their_covariance)
{
    Mixture mixture = {2};
    const double samples[][2] = {{0, 1}, {2, 5}, {4, 3}, {2, 3}};
    for (int i = 0; i < 4; i++)
        mixture_add_sample(&mixture, samples[i]);
    mixture_merge(&mixture, 1, no_floor);
    const double expected[] = {2, 3, 2, 1, 1, 2};
    for (int i = 0; i < 6; i++)
        ck_assert_double_eq_tol(mixture_cluster(&mixture, 0)->mean[i], expected[i], 1e-12);
    mixture_free(&mixture);
}
END_TEST

START_TEST(halving_and_merging_conserve_the_moments)
{
    Random random = {(uint64_t)_i};
    uint32_t dimensions = 1 + (uint32_t)_i % MAX_SAMPLE_DIMENSIONS, limit = 1 + random_below(&random, 40);
    Mixture samples = random_samples(&random, dimensions, 120), kept = {dimensions}, given = {dimensions};
    mixture_append(&kept, &samples);
    for (int round = 0; round < 30; round++) { /* far enough to meet odd masses, and masses of 1 */
        Mixture half = mixture_halve(&kept);
        mixture_append(&given, &half);
        mixture_free(&half);
        mixture_merge(&given, limit, no_floor);
        ck_assert_uint_le(given.count, limit);
    }
    mixture_append(&given, &kept);
    assert_same_moments(&samples, &given, 1e-9);
    mixture_free(&samples);
    mixture_free(&kept);
    mixture_free(&given);
}
END_TEST

static double pair_cost(const Pairing *pairing, uint32_t a, uint32_t b)
{
    double square = 0;
    for (uint32_t d = 0; d < pairing->dimensions; d++)
        square += pow(pairing->position[d][a] - pairing->position[d][b], 2);
    double both = pairing->mass[a] + pairing->mass[b];
    return square * sqrt(pairing->mass[a] * pairing->mass[b] / both * (1 + both * pairing->crowding));
}

START_TEST(pairing_joins_the_cheapest_of_all_pairs)
{
    Random random = {(uint64_t)_i};
    Mixture mixture = random_samples(&random, 1 + (uint32_t)_i % 3, 40);
    for (uint32_t i = 0; i < mixture.count; i++)
        mixture_cluster(&mixture, i)->mass = 1 + random_below(&random, 1000);
    Scale scale = scale_of(&mixture, no_floor);
    Pairing pairing;
    pairing_start(&pairing, &mixture, &scale, 5);
    while (pairing.count > 1) {
        double least = INFINITY;
        for (uint32_t a = 0; a < pairing.count; a++)
            for (uint32_t b = 0; b < a; b++)
                least = fmin(least, pair_cost(&pairing, a, b));
        uint32_t cheapest = pairing_cheapest(&pairing);
        ck_assert_double_eq_tol(pair_cost(&pairing, cheapest, pairing.partner[cheapest]), least,
                                1e-9 * least);
        pairing_join(&pairing, cheapest);
    }
    mixture_free(&mixture);
}
END_TEST

/* By distance alone, the sample at 3 belongs with the narrow cluster. */
START_TEST(em_gives_a_sample_to_the_likelier_cluster)
{
    const double clusters[][3] = {{1000, 0, 0.01}, {1000, 10, 16}, {1, 3, 0}};
    Mixture mixture = {1};
    for (int i = 0; i < 3; i++)
        memcpy(mixture_add(&mixture), clusters[i], sizeof clusters[i]);
    mixture_merge(&mixture, 2, no_floor);
    for (uint32_t i = 0; i < 2; i++)
        ck_assert(mixture_cluster(&mixture, i)->mass ==
                  (mixture_cluster(&mixture, i)->mean[0] > 5 ? 1001 : 1000));
    mixture_free(&mixture);
}
END_TEST

START_TEST(units_do_not_change_the_clusters)
{
    Random random = {(uint64_t)_i};
    Mixture mixture = random_samples(&random, 2, 100), rescaled = {2};
    mixture_append(&rescaled, &mixture);
    for (uint32_t i = 0; i < rescaled.count; i++)
        mixture_cluster(&rescaled, i)->mean[0] = 1e7 * mixture_cluster(&rescaled, i)->mean[0] - 273;
    mixture_merge(&mixture, 5, no_floor);
    mixture_merge(&rescaled, 5, no_floor);
    for (uint32_t i = 0; i < 5; i++)
        ck_assert(mixture_cluster(&mixture, i)->mass == mixture_cluster(&rescaled, i)->mass);
    mixture_free(&mixture);
    mixture_free(&rescaled);
}
END_TEST

START_TEST(the_largest_synopsis_crosses_the_wire)
{
    Random random = {7};
    uint32_t dimensions = (uint32_t)_i, most = codec_most_clusters(dimensions);
    Mixture mixture = random_samples(&random, dimensions, MAX_UNMERGED);
    mixture_merge(&mixture, most, no_floor);
    for (uint32_t i = 0; i < mixture.count; i++)
        mixture_cluster(&mixture, i)->mass *= 0x1p20;
    Mixture received = sent(&mixture);
    assert_same_moments(&mixture, &received, 1e-5);
    Error error;
    ck_assert(codec_can_send(most, dimensions, &error) && !codec_can_send(most + 1, dimensions, &error));
    mixture_free(&mixture);
    mixture_free(&received);
}
END_TEST

START_TEST(unsound_numbers_are_refused)
{
    uint64_t masses[] = {5, 7};
    double means[] = {1, 2, 3, 4};
    uint32_t factors[] = {0x3ff00000, 0xbff00000, 0x3ff00000}; /* 1, -1, 1 */
    Wire__Clusters message = {
        PROTOBUF_C_MESSAGE_INIT(&wire__clusters__descriptor), 2, masses, 4, means, 3, factors};
    Mixture mixture = {2};
    ck_assert(codec_decode(&message, 10, &mixture));
    switch (_i) {
    case 0:
        masses[1] = 0;
        break;
    case 1:
        masses[1] = (uint64_t)-7;
        break;
    case 2:
        masses[0] = masses[1] = (uint64_t)(6 * SAMPLE_MASS);
        break;
    case 3:
        means[3] = NAN;
        break;
    case 4:
        means[0] = -1e300;
        break;
    case 5:
        factors[2] = 0xbff00000;
        break;
    case 6:
        factors[1] = 0x7ff00000; /* infinity */
        break;
    case 7:
        message.n_means = 3;
        break;
    default:
        message.n_factors = 2;
    }
    ck_assert(!codec_decode(&message, 10, &mixture));
    ck_assert_uint_eq(mixture.count, 2);
    mixture_free(&mixture);
}
END_TEST

/* Identical samples, samples on a line, and both ends of the range, in every mix. */
START_TEST(degenerate_samples_give_finite_pictures)
{
    static const double values[] = {0, 1, 1, -2.5, 1e-300, 4e-320, 1e9 + 1e-6, 1e9, 1e50, -1e100, 1e100};
    Random random = {(uint64_t)_i};
    uint32_t dimensions = 1 + random_below(&random, 8), kinds = 1 + random_below(&random, 11);
    uint32_t limit = 1 + random_below(&random, 12);
    bool on_a_line = random_chance(&random, 0.5);
    Mixture mixture = {dimensions};
    for (int n = 1; n <= 60; n++) {
        double sample[MAX_SAMPLE_DIMENSIONS];
        for (uint32_t i = 0; i < dimensions; i++)
            sample[i] = i && on_a_line ? sample[0] : values[random_below(&random, kinds)];
        mixture_add_sample(&mixture, sample);
        if (n % 15)
            continue;
        mixture_merge(&mixture, limit, no_floor);
        Mixture received = sent(&mixture);
        mixture_free(&mixture);
        mixture = received;
    }
    ck_assert(mixture_mass(&mixture) == 60 * SAMPLE_MASS);
    Picture *picture = picture_distill(&mixture, &(PictureRules){picture_radius(4, dimensions), 60}, 0);
    bool finite = true;
    for (size_t i = 0; i < mixture.count * cluster_length(dimensions); i++)
        finite &= isfinite(picture->clusters.numbers[i]) != 0;
    for (uint32_t i = 0; i < dimensions; i++)
        finite &= isfinite(picture->mean[i]) && isfinite(picture_quantile(picture, i, 0.5));
    ck_assert(finite);
    ck_assert(!picture_is_unusual(picture, picture->modes[0].gaussian.mean));
    picture_free(picture);
    mixture_free(&mixture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, merger_of_samples_is_their_covariance);
    tcase_add_loop_test(tests, halving_and_merging_conserve_the_moments, 0, 16);
    tcase_add_loop_test(tests, pairing_joins_the_cheapest_of_all_pairs, 0, 9);
    tcase_add_test(tests, em_gives_a_sample_to_the_likelier_cluster);
    tcase_add_loop_test(tests, units_do_not_change_the_clusters, 0, 5);
    tcase_add_loop_test(tests, the_largest_synopsis_crosses_the_wire, 1, MAX_SAMPLE_DIMENSIONS + 1);
    tcase_add_loop_test(tests, unsound_numbers_are_refused, 0, 9);
    tcase_add_loop_test(tests, degenerate_samples_give_finite_pictures, 0, 60);
}
