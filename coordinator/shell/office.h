/* `oddout-coordinator`: the desk, with its alerts, MQTT and HTTP, in the frame that both daemons share. */
#pragma once

#include "common/io/service.h"

extern const ServiceHooks office_hooks;
