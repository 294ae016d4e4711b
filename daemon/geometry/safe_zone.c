#include "daemon/geometry/family.h"

bool safe_zone_holds(const Geometry *geometry, ZoneShape shape, const References *references, const double *x)
{
    return geometry->family->zone_holds(geometry, shape, references, x);
}

bool safe_zone_same_color(const Geometry *geometry, const References *references, const double *x)
{
    Margin declared = geometry->family->margin(geometry, references->own, references->other);
    Margin truth = geometry->family->margin(geometry, x, references->other);
    return margin_is_clear(declared) && margin_is_clear(truth) && (declared.value >= 0) == (truth.value >= 0);
}
