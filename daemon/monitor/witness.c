#include "daemon/monitor/witness.h"

#include <math.h>

/* A link that is not watched yet must promise this many times the margin to be worth the change. */
#define SWAP_FACTOR 3.0

static double promise(const WitnessOption *option)
{
    if (option->margin <= 0 || option->wanted || option->given)
        return option->margin;
    return option->margin / SWAP_FACTOR;
}

/* Whether a link will count as support once it is watched, or might. */
static bool may_support(const WitnessOption *option)
{
    if (option->color != COLOR_OPEN)
        return option->color == COLOR_SIMILAR || option->hopeful;
    return option->margin > 0 || !option->multicast;
}

void witness_choose(WitnessOption *options, uint32_t count, uint32_t needed)
{
    bool chosen[MAX_NEIGHBORS] = {false};
    uint32_t found = 0;
    for (; found < needed; found++) {
        uint32_t best = count;
        for (uint32_t i = 0; i < count; i++)
            if (!chosen[i] && options[i].color != COLOR_MISSING && may_support(&options[i]) &&
                (best == count || promise(&options[i]) > promise(&options[best])))
                best = i;
        if (best == count)
            break;
        chosen[best] = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        WitnessOption *option = &options[i];
        bool useful = chosen[i] || found < needed || option->age < 0;
        if (option->announcing || !option->given)
            option->wanted = useful;
    }
}

bool witness_reply_helps(const Geometry *geometry, const References *references, const double *x)
{
    double slack = fabs(geometry_margin(geometry, references->own, references->other));
    return fabs(fabs(geometry_margin(geometry, x, references->other)) - slack) > slack / 4;
}
