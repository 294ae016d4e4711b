/* Which clusters are outliers, and which readings are unusual. */
#include "common/base/memory.h"
#include "common/base/random.h"
#include "common/mixture/merge.h"
#include "common/mixture/picture.h"
#include "tests/unit/suite.h"

typedef struct {
    uint32_t count;
    double center;
    bool unusual;
} Group;

/* Each group is normal with a deviation of 0.2. The resolution is 1. */
static const Group fleets[][5] = {
    {{2, 20}, {1, 30, true}},                                   /* one of three */
    {{1, 20}, {1, 30}},                                         /* of two, neither can be blamed */
    {{19, 20}, {1, 20.7}},                                      /* within the resolution */
    {{15, 20}, {5, 30, true}},                                  /* a quarter is an event */
    {{20, 20}, {10, 30}},                                       /* a third is a second kind of normal */
    {{40, 1}, {40, 50}, {40, 99}, {3, 25, true}},               /* between two of three modes */
    {{70, 20}, {15, 10, true}, {15, 30, true}},                 /* together heavy, but not one group */
    {{100, 20}, {1, 24, true}, {1, 85, true}, {1, 1e90, true}}, /* a far one does not mask a near one */
};

static Picture *picture_of(Mixture *mixture, uint32_t clusters, double resolution)
{
    PictureRules rules = {picture_radius(4, 1), mixture->count};
    rules.least_deviation[0] = resolution / rules.radius;
    mixture_merge(mixture, clusters, rules.least_deviation);
    Picture *picture = picture_distill(mixture, &rules, 0);
    mixture_free(mixture);
    return picture;
}

START_TEST(outliers_are_light_and_unusual)
{
    const Group *groups = fleets[_i / 3];
    Random random = {(uint64_t)_i};
    Mixture mixture = {1};
    double good_sum = 0, good_count = 0;
    for (const Group *group = groups; group->count; group++)
        for (uint32_t n = 0; n < group->count; n++) {
            double sample = group->center + 0.2 * random_normal(&random);
            mixture_add_sample(&mixture, &sample);
            good_sum += group->unusual ? 0 : sample;
            good_count += !group->unusual;
        }
    Picture *picture = picture_of(&mixture, (uint32_t[]){4, 8, 50}[_i % 3], 1);
    for (const Group *group = groups; group->count; group++)
        ck_assert_int_eq(picture_is_unusual(picture, &group->center), group->unusual);
    ck_assert_double_eq_tol(picture->mean[0], good_sum / good_count, 1e-9);
    picture_free(picture);
}
END_TEST

START_TEST(clean_fleets_seldom_have_an_unusual_sensor)
{
    uint32_t size = (uint32_t[]){5, 10, 20, 100}[_i], unusual = 0, total = 0;
    Random random = {1};
    for (; total < 4000; total += size) {
        double samples[100];
        Mixture mixture = {1};
        for (uint32_t n = 0; n < size; n++) {
            samples[n] = random_normal(&random);
            mixture_add_sample(&mixture, &samples[n]);
        }
        Picture *picture = picture_of(&mixture, 8, 3);
        for (uint32_t n = 0; n < size; n++)
            unusual += picture_is_unusual(picture, &samples[n]);
        picture_free(picture);
    }
    ck_assert_uint_le(unusual, total / 500);
}
END_TEST

START_TEST(the_radius_has_the_same_tail_in_any_dimension)
{
    ck_assert_double_eq_tol(picture_radius(4, 2), 4, 1e-5);
    /* The tables' 95% points of chi-squared, which in two dimensions is 5.991. */
    const double points[] = {3.841, 5.991, 7.815, 9.488, 11.070, 12.592, 14.067, 15.507};
    for (uint32_t d = 1; d <= MAX_SAMPLE_DIMENSIONS; d++)
        ck_assert_double_eq_tol(pow(picture_radius(sqrt(5.991), d), 2), points[d - 1], 0.002);
}
END_TEST

START_TEST(quantiles_of_points_and_of_a_normal)
{
    Mixture mixture = {1};
    for (int i = 0; i < 3; i++)
        mixture_add_sample(&mixture, &(double){(double[]){7, -1, 2}[i]});
    Picture *picture = picture_of(&mixture, 8, 0);
    ck_assert(picture_quantile(picture, 0, 0.05) == -1 && picture_quantile(picture, 0, 0.5) == 2);
    picture_free(picture);

    for (int i = 0; i < 2; i++)
        mixture_add_sample(&mixture, &(double){i ? 12 : 8});
    picture = picture_of(&mixture, 1, 0);
    ck_assert_double_eq_tol(picture_quantile(picture, 0, 0.95), 10 + 2 * 1.64485, 1e-4);
    picture_free(picture);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, outliers_are_light_and_unusual, 0, 3 * COUNT_OF(fleets));
    tcase_add_loop_test(tests, clean_fleets_seldom_have_an_unusual_sensor, 0, 4);
    tcase_add_test(tests, the_radius_has_the_same_tail_in_any_dimension);
    tcase_add_test(tests, quantiles_of_points_and_of_a_normal);
}
