/* The fleet file. It is loaded, or refused as a wrong input with a message that names it. */

#include "common/config/config.h"
#include "tests/fuzz/choices.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    for (int offline = 0; offline < 2; offline++) {
        Error error = {0};
        ConfigOptions options = {.without_keys = true, .offline = offline};
        Fleet *fleet = config_parse("fleet.yaml", (const char *)bytes, size, options, &error);
        if (!fleet && (error.kind != ERROR_INPUT || !strstr(error.message, "fleet.yaml")))
            abort();
        fleet_free(fleet);
    }
    return 0;
}
