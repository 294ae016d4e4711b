#include "common/fleet/input_settings.h"

#include <stdlib.h>

InputSettings input_settings_default(void)
{
    return (InputSettings){0};
}

void input_settings_free(InputSettings *settings)
{
    free(settings->unit);
}
