#pragma once

#include <stdint.h>

typedef struct {
    char *host; /* a name or a literal address, without brackets; NULL if not set */
    uint16_t port;
} HostPort;
