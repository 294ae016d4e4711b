/* The files and ports of a live replay: a private folder with a fleet file, its key, and the readings. */
#pragma once

#include "cli/simulation/run.h"
#include "common/io/address.h"

typedef struct {
    const RunJob *job;
    char *folder, *fleet_path;
    int64_t epoch_ms;
    Epoch first_epoch; /* set by the caller before stage_write_fleet */
    /* For each node, and then the coordinator. */
    char **names;
    Origin *listens;
    Origin *addresses; /* as in the fleet file: the same, unless a relay stands in between */
    Origin group;
} Stage;

/* Makes the folder, finds free ports and writes the readings. Free the stage even if this fails. */
bool stage_prepare(Stage *stage, const RunJob *job, Error *error);
/* Removes the folder too. */
void stage_free(Stage *stage);

/* Gives the fleet as the daemons will load it. Its sensors are named by their positions in the job's. */
Fleet *stage_write_fleet(const Stage *stage, Error *error);

/* A file in the folder that belongs to one party. The caller frees it. */
char *stage_path(const Stage *stage, uint32_t position, const char *extension);
