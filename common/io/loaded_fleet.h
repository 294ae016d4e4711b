/* A daemon's fleet file, with what tells whether a reload would change anything. */
#pragma once

#include "common/fleet/fleet.h"
#include "common/io/options.h"

typedef struct {
    Fleet *fleet;
    uint32_t party;
    uint64_t text_hash, secrets_stamp;
} LoadedFleet;

bool loaded_fleet_read(LoadedFleet *loaded, const Options *options, Error *error);
void loaded_fleet_free(LoadedFleet *loaded);
bool loaded_fleet_equal(const LoadedFleet *a, const LoadedFleet *b);
