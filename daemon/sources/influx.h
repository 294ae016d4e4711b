/* Influx line protocol. Tags and fields alike become fields, and the measurement one named "measurement". */
#pragma once

#include "daemon/sources/message.h"

/* One line, trimmed, without zero bytes. */
Message influx_parse(const char *text, size_t size);
