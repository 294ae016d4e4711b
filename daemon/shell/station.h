/* What makes a service a node: its sources, and a core that is sampled once an epoch. */
#pragma once

#include "common/io/service.h"

extern const ServiceHooks station_hooks;
