/* What the fleet gossips about, and how often. common/fleet/gossip_plan.h derives what is left at 0. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_GOSSIP_ROUNDS = 2000,
    LEAST_SIGMAS = 2,
    MOST_SIGMAS = 30,
};

typedef struct {
    bool enabled;
    uint32_t monitor;    /* a sample is one sensor's current readings of this monitor's quantities */
    bool with_position;  /* and its position */
    bool neighbors_only; /* a node's partners are the nodes that it has links with, not any node */
    uint32_t clusters;   /* the paper's k */
    uint32_t rounds;
    double sigmas; /* f_min is the density this many standard deviations from a normal in two dimensions */
    double resolution;  /* a reading this close to the fleet's is never unusual */
    int64_t every_ms;   /* the longest time without a generation */
    int64_t spacing_ms; /* the least average time between generations that unusual readings start */
} GossipSettings;

/* Off; a fleet file turns it on unless it says otherwise. */
GossipSettings gossip_settings_default(void);
void gossip_settings_free(GossipSettings *settings);
