#include "common/config/coordinator_section.h"

#include "common/base/memory.h"

enum {
    DEFAULT_PORT = 7400,
};

bool coordinator_section_read(const Value *section, Fleet *fleet)
{
    HostPort *address = &fleet->coordinator.address;
    if (!address->host)
        *address = (HostPort){memory_copy_text("127.0.0.1"), DEFAULT_PORT};
    return value_keys(section, WORDS("address")) &&
           value_host_port(value_get(section, "address"), DEFAULT_PORT, address);
}

void coordinator_section_print(const Fleet *fleet, FILE *out)
{
    fprintf(out, "coordinator\n  address: %s\n", scalar_format_host_port(&fleet->coordinator.address).text);
}
