/* A sensor agrees if `needed` neighbors are similar, and disagrees if all but `needed` - 1 are not. Either
 * way it watches just that many links, those furthest from changing color. */
#include "daemon/monitor/witness.h"

#include <math.h>
#include <stdlib.h>

/* A link that is not watched yet counts for this much of its margin. By multicast a change is free, but rests
 * on an estimate. By unicast it costs a message, and the estimate may be hours old. */
#define NEW_BY_MULTICAST 0.5
#define NEW_BY_UNICAST 0.03

/* A link that the other end needs anyway counts for more: it adds no heartbeats. */
#define SHARED 2.0

/* A reading is worth a message in an answer if it multiplies the pair's slack by this. */
#define REPLY_GAIN 6.0

typedef struct {
    double merit;
    uint32_t position;
} Candidacy;

typedef struct {
    const WitnessOption *options;
    uint32_t count, needed;
    Candidacy *candidates;
    uint32_t left;
    bool chosen[MAX_NEIGHBORS];
} Choice;

/* Whether a link will count as support once it is watched, or might. */
static bool may_support(const WitnessOption *option)
{
    if (option->color != COLOR_OPEN)
        return option->color == COLOR_SIMILAR || option->hopeful;
    return option->margin > 0 || !option->multicast;
}

static bool may_agree(const Choice *choice)
{
    uint32_t against = 0, hopes = 0;
    for (uint32_t i = 0; i < choice->count; i++) {
        against += choice->options[i].color == COLOR_DISSIMILAR || choice->options[i].color == COLOR_VOID;
        hopes += may_support(&choice->options[i]);
    }
    return against + choice->needed <= choice->count && hopes >= choice->needed;
}

static double merit(const WitnessOption *option, bool similar)
{
    double margin = similar ? option->margin : -option->margin;
    if (margin <= 0)
        return margin;
    if (option->color != COLOR_OPEN)
        return option->shared ? margin * SHARED : margin;
    return margin * (option->multicast ? NEW_BY_MULTICAST : NEW_BY_UNICAST);
}

/* The best comes last; of two that are as good, the earlier neighbor. */
static int compare_merit(const void *a, const void *b)
{
    const Candidacy *x = a, *y = b;
    if (x->merit != y->merit)
        return x->merit < y->merit ? -1 : 1;
    return x->position > y->position ? -1 : 1;
}

/* Lists the links that could be chosen to be similar, or not to be. */
static void list_candidates(Choice *choice, bool similar)
{
    for (uint32_t i = 0; i < choice->count; i++) {
        const WitnessOption *option = &choice->options[i];
        if (option->color != COLOR_MISSING && (!similar || may_support(option)))
            choice->candidates[choice->left++] = (Candidacy){merit(option, similar), i};
    }
    qsort(choice->candidates, choice->left, sizeof(Candidacy), compare_merit);
}

/* Chooses the best link that is left. NULL if none is. */
static const WitnessOption *choose_next(Choice *choice)
{
    if (choice->left == 0)
        return NULL;
    uint32_t best = choice->candidates[--choice->left].position;
    choice->chosen[best] = true;
    return &choice->options[best];
}

static void prove_agreement(Choice *choice)
{
    for (uint32_t found = 0; found < choice->needed; found++)
        choose_next(choice);
}

/* A sensor that seems to have just left its neighbors watches them all: often they have moved with it. */
static void prove_disagreement(Choice *choice, bool was_outlier)
{
    uint32_t against = 0, usable = 0;
    while (!was_outlier || against + choice->needed <= choice->count || usable < choice->needed) {
        const WitnessOption *option = choose_next(choice);
        if (!option)
            return;
        against += option->color != COLOR_SIMILAR;
        usable += option->margin > -INFINITY;
    }
}

void witness_choose(WitnessOption *options, uint32_t count, uint32_t needed, bool was_outlier)
{
    Candidacy candidates[MAX_NEIGHBORS];
    Choice choice = {options, count, needed, candidates};
    bool agreeing = may_agree(&choice);
    list_candidates(&choice, agreeing);
    if (agreeing)
        prove_agreement(&choice);
    else
        prove_disagreement(&choice, was_outlier);
    for (uint32_t i = 0; i < count; i++) {
        WitnessOption *option = &options[i];
        if (option->announcing || !option->given)
            option->wanted = choice.chosen[i] || option->age < 0;
    }
}

bool witness_reply_helps(const Geometry *geometry, const References *references, const double *x)
{
    double slack = fabs(geometry_margin(geometry, references->own, references->other));
    return fabs(geometry_margin(geometry, x, references->other)) > REPLY_GAIN * slack;
}
