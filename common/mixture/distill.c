/* Telling good clusters from outliers. With a large k every cluster is light, so weight alone says nothing:
 * clusters are first grouped until most of the mass is in heavy modes. Those then take in every cluster
 * that is usual under them. What is left is both light and unusual. */
#include "common/mixture/picture.h"

#include <math.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/mixture/pairing.h"

#define HEAVY 0.28    /* a quarter of the fleet is an event, and a third is a second kind of normal */
#define MAJORITY 0.6  /* of the mass is good, at least */
#define BANDWIDTH 0.2 /* of a kernel, in standard deviations of its mode */
/* Few samples often lie closer together than their kind does. Widening by 1 + this × (d + 1) / n is near
 * to what Student's t asks for. */
#define SMALL_SAMPLE 2.5

typedef struct {
    Picture *picture;
    const PictureRules *rules;
    Scale scale;
    uint32_t modes[MAX_CLUSTERS]; /* of each cluster, or NO_GROUP */
} Distillation;

static int heavier_first(const void *a, const void *b)
{
    const Cluster *x = a, *y = b;
    return (x->mass < y->mass) - (x->mass > y->mass);
}

static void take_clusters(Picture *picture, const Mixture *synopsis)
{
    Mixture *clusters = &picture->clusters;
    double mass = mixture_mass(synopsis);
    mixture_append(clusters, synopsis);
    for (uint32_t i = 0; i < clusters->count; i++)
        mixture_cluster(clusters, i)->mass /= mass;
    qsort(clusters->numbers, clusters->count, cluster_length(clusters->dimensions) * sizeof(double),
          heavier_first);
}

static double mass_of_heavy(const Pairing *pairing, double heavy)
{
    double mass = 0;
    for (uint32_t group = 0; group < pairing->count; group++)
        mass += pairing->mass[group] >= heavy ? pairing->mass[group] : 0;
    return mass;
}

/* One sensor alone is never a mode. */
static double heavy_mass(const PictureRules *rules)
{
    return fmax(HEAVY, fmin(MAJORITY, 1.5 / rules->sample_count));
}

static void seed_modes(Distillation *work)
{
    Picture *picture = work->picture;
    double heavy = heavy_mass(work->rules);
    Pairing pairing;
    pairing_start(&pairing, &picture->clusters, &work->scale, 1);
    while (mass_of_heavy(&pairing, heavy) < MAJORITY)
        pairing_join(&pairing, pairing_cheapest(&pairing));
    uint32_t modes[MAX_CLUSTERS];
    for (uint32_t group = 0; group < pairing.count; group++)
        modes[group] = pairing.mass[group] >= heavy ? picture->mode_count++ : NO_GROUP;
    for (uint32_t i = 0; i < picture->clusters.count; i++)
        work->modes[i] = modes[pairing.groups[i]];
}

static void fit_mode(Distillation *work, uint32_t index, const Cluster *whole)
{
    const Mixture *clusters = &work->picture->clusters;
    const PictureRules *rules = work->rules;
    PictureMode *mode = &work->picture->modes[index];
    uint32_t d = clusters->dimensions;
    double least[MAX_SAMPLE_DIMENSIONS];
    for (uint32_t i = 0; i < d; i++) {
        double share = fmax(rules->least_share[i], 1e-12);
        least[i] = fmax(fmax(rules->least_deviation[i], share * fabs(whole->mean[i])), 1e-100);
    }
    double widening = 1 + SMALL_SAMPLE * (d + 1) / (whole->mass * rules->sample_count);
    const double *spread = whole->mean + d;
    Matrix covariance;
    for (uint32_t at = 0; at < d * d; at++)
        covariance[at] = widening * widening * spread[at];
    gaussian_init(&mode->gaussian, d, whole->mass, whole->mean, covariance, least);

    mode->kernels = memory_resize(mode->kernels, clusters->count, sizeof *mode->kernels);
    mode->kernel_count = 0;
    for (uint32_t i = 0; i < clusters->count; i++) {
        if (work->modes[i] != index)
            continue;
        for (uint32_t at = 0; at < d * d; at++)
            covariance[at] = mixture_covariance(clusters, i)[at] + BANDWIDTH * BANDWIDTH * spread[at];
        const Cluster *cluster = mixture_cluster(clusters, i);
        gaussian_init(&mode->kernels[mode->kernel_count++], d, cluster->mass, cluster->mean, covariance,
                      least);
    }
}

static void fit_modes(Distillation *work)
{
    Mixture wholes = mixture_regroup(&work->picture->clusters, work->modes, work->picture->mode_count);
    for (uint32_t i = 0; i < wholes.count; i++)
        fit_mode(work, i, mixture_cluster(&wholes, i));
    mixture_free(&wholes);
}

/* f_min is a share of each Gaussian's own peak, so it has no unit, and suits narrow and wide modes alike. */
static bool mode_holds(const PictureMode *mode, double radius, const double *point)
{
    bool holds = gaussian_distance(&mode->gaussian, point) <= radius * radius;
    for (uint32_t i = 0; !holds && i < mode->kernel_count; i++)
        holds = gaussian_distance(&mode->kernels[i], point) <= radius * radius;
    return holds;
}

static uint32_t mode_holding(const Picture *picture, const double *point)
{
    for (uint32_t i = 0; i < picture->mode_count; i++)
        if (mode_holds(&picture->modes[i], picture->radius, point))
            return i;
    return NO_GROUP;
}

bool picture_is_unusual(const Picture *picture, const double *sample)
{
    return picture->mode_count && mode_holding(picture, sample) == NO_GROUP;
}

/* Grouping may have cut one body in two. */
static bool unite_modes(Distillation *work)
{
    Picture *picture = work->picture;
    for (uint32_t a = 0; a < picture->mode_count; a++)
        for (uint32_t b = 0; b < a; b++) {
            const PictureMode *one = &picture->modes[a], *other = &picture->modes[b];
            if (!mode_holds(one, picture->radius, other->gaussian.mean) ||
                !mode_holds(other, picture->radius, one->gaussian.mean))
                continue;
            picture->mode_count--;
            for (uint32_t i = 0; i < picture->clusters.count; i++)
                if (work->modes[i] >= a && work->modes[i] != NO_GROUP)
                    work->modes[i] = work->modes[i] == a ? b : work->modes[i] - 1;
            return true;
        }
    return false;
}

static bool admit_usual(Distillation *work)
{
    bool grown = false;
    for (uint32_t i = 0; i < work->picture->clusters.count; i++)
        if (work->modes[i] == NO_GROUP) {
            work->modes[i] = mode_holding(work->picture, mixture_cluster(&work->picture->clusters, i)->mean);
            grown |= work->modes[i] != NO_GROUP;
        }
    return grown;
}

/* The heavy group that forms first among the clusters outside every mode, if they weigh enough. */
static bool group_the_rest(const Distillation *work, bool *chosen)
{
    const Mixture *clusters = &work->picture->clusters;
    uint32_t places[MAX_CLUSTERS] = {0}, count = 0;
    for (uint32_t i = 0; i < clusters->count; i++)
        places[i] = work->modes[i] == NO_GROUP ? count++ : NO_GROUP;
    Mixture rest = mixture_regroup(clusters, places, count);
    Pairing pairing;
    pairing_start(&pairing, &rest, &work->scale, 1);
    mixture_free(&rest);
    double heavy = heavy_mass(work->rules);
    while (pairing.count > 1 && mass_of_heavy(&pairing, heavy) == 0)
        pairing_join(&pairing, pairing_cheapest(&pairing));
    for (uint32_t i = 0; i < clusters->count; i++)
        chosen[i] = places[i] != NO_GROUP && pairing.mass[pairing.groups[places[i]]] >= heavy;
    return mass_of_heavy(&pairing, heavy) > 0;
}

/* What is left may hold one more mode, which was still in pieces when the majority was found. Scattered
 * outliers are none: together they are so wide that they take in the others' means. */
static bool add_mode(Distillation *work)
{
    Picture *picture = work->picture;
    bool chosen[MAX_CLUSTERS] = {0}, distinct = true;
    if (picture->mode_count == MAX_MODES || !group_the_rest(work, chosen))
        return false;
    uint32_t added = picture->mode_count++;
    for (uint32_t i = 0; i < picture->clusters.count; i++)
        work->modes[i] = chosen[i] ? added : work->modes[i];
    fit_modes(work);
    for (uint32_t i = 0; i < added; i++)
        distinct &= !mode_holds(&picture->modes[added], picture->radius, picture->modes[i].gaussian.mean);
    for (uint32_t i = 0; !distinct && i < picture->clusters.count; i++)
        work->modes[i] = chosen[i] ? NO_GROUP : work->modes[i];
    picture->mode_count -= !distinct;
    return distinct;
}

static void mark_outliers(Distillation *work)
{
    Picture *picture = work->picture;
    uint32_t good[MAX_CLUSTERS];
    for (uint32_t i = 0; i < picture->clusters.count; i++) {
        picture->outlier[i] = work->modes[i] == NO_GROUP;
        good[i] = picture->outlier[i] ? NO_GROUP : 0;
    }
    Mixture whole = mixture_regroup(&picture->clusters, good, 1);
    memcpy(picture->mean, mixture_cluster(&whole, 0)->mean, whole.dimensions * sizeof *picture->mean);
    mixture_free(&whole);
}

Picture *picture_distill(const Mixture *synopsis, const PictureRules *rules, Epoch generation)
{
    Picture *picture = memory_new(1, sizeof *picture);
    picture->generation = generation;
    picture->clusters.dimensions = synopsis->dimensions;
    picture->radius = rules->radius;
    if (synopsis->count == 0)
        return picture;
    take_clusters(picture, synopsis);
    Distillation work = {picture, rules, scale_of(&picture->clusters, rules->least_deviation)};
    seed_modes(&work);
    do
        fit_modes(&work);
    while (admit_usual(&work) || unite_modes(&work) || add_mode(&work));
    mark_outliers(&work);
    return picture;
}

void picture_free(Picture *picture)
{
    if (!picture)
        return;
    for (uint32_t i = 0; i < MAX_MODES; i++)
        free(picture->modes[i].kernels);
    mixture_free(&picture->clusters);
    free(picture);
}
