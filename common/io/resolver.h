/* One configured address. A name is looked up off the loop's thread, and again when it is used after a
 * while. If a lookup fails, the last good address stays. There is no timer: an unused name costs nothing. */
#pragma once

#include <uv.h>

#include "common/io/address.h"
#include "common/io/log.h"

typedef struct Resolver Resolver;

/* The address and the log must outlive the resolver. */
Resolver *resolver_new(uv_loop_t *loop, Log *log, const HostPort *address);
void resolver_free(Resolver *resolver);

/* NULL until a lookup has succeeded. */
const Origin *resolver_address(Resolver *resolver);
