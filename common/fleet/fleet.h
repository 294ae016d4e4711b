/* A fleet: its nodes, their sensors and the monitors that compare them.
 *
 * The YAML loader, `replay` and the tests all build one with the functions below, then call fleet_finish.
 * After that it is read-only. It owns every string and array in it. Adding moves earlier items, so keep
 * positions, not pointers. */
#pragma once

#include "common/base/epoch.h"
#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/fleet/coordinator_settings.h"
#include "common/fleet/gossip_settings.h"
#include "common/fleet/host_port.h"
#include "common/fleet/input_settings.h"

#define FLEET_NONE UINT32_MAX
#define HEARTBEAT_OFF (-1)

typedef enum {
    MEASURE_L1,
    MEASURE_L2,
    MEASURE_LINF,
    MEASURE_LK,
    MEASURE_COSINE,
    MEASURE_JACCARD,
    MEASURE_CORRELATION,
} MeasureKind;

typedef struct {
    MeasureKind kind;
    double order; /* of MEASURE_LK */
} Measure;

typedef enum {
    MODE_WITNESS,
    MODE_SIMPLE,
    MODE_CONVEX,
    MODE_AUTOBALANCE,
    MODE_CONVEX_AUTOBALANCE,
    MODE_BROADCAST,
    MODE_COUNT,
} Mode;

/* One quantity of one sensor. */
typedef struct {
    uint32_t sensor;
    char *quantity;
    InputSettings settings;
    uint32_t position; /* among its node's inputs; set by fleet_finish */
} FleetInput;

typedef struct {
    char *name;
    uint32_t node;
    bool has_position;
    double position[3];
} FleetSensor;

/* A sensor in one monitor. */
typedef struct {
    uint32_t sensor;
    uint32_t inputs[MAX_QUANTITIES]; /* one for each of the monitor's quantities */
    uint32_t *neighbors;             /* members of the same monitor; sorted by fleet_finish */
    uint32_t neighbor_count;
    uint32_t min_support;   /* 0 until fleet_finish: a third of the neighbors */
    uint32_t first_subject; /* its own, or its pairs with later members; set by fleet_finish */
} FleetMember;

typedef struct {
    char *name;
    bool pairs; /* the pair query, not the outlier query */
    Mode mode;
    Measure measure;
    double threshold;
    double tolerance; /* a share of the reading that replaces the threshold where it is larger; or 0 */
    uint32_t window, quantity_count;
    int64_t raise_after_ms, clear_after_ms; /* hold times of incidents */
    FleetMember *members;
    uint32_t member_count;
    /* Set by fleet_finish. */
    uint32_t first_subject, subject_count;
    uint64_t settings_hash; /* of all that two ends of a link must agree on */
} FleetMonitor;

/* What a verdict is about: a member, or a pair of members. The first member's node writes it. */
typedef struct {
    uint32_t monitor, member;
    uint32_t peer; /* FLEET_NONE in the outlier query */
} FleetSubject;

typedef struct {
    uint32_t monitor, member;
} FleetMembership;

typedef struct {
    char *name;
    HostPort address;
    HostPort group;  /* nodes with the same multicast group use it between them; no host for none */
    char *interface; /* the address or name of the interface for the group; may be NULL */
    /* Set by fleet_finish. */
    uint32_t id;   /* on the wire: a hash of the name, so it survives changes to the file */
    uint32_t slot; /* its turn within an epoch; linked nodes have different ones while there are enough */
    uint32_t *inputs, input_count;
    FleetMembership *memberships;
    uint32_t membership_count;
} FleetNode;

typedef struct {
    uint32_t id, node;
} FleetNodeId;

typedef struct {
    int64_t epoch_ms;
    int64_t heartbeat_epochs; /* 0 until fleet_finish for the default; or HEARTBEAT_OFF */
    int64_t history_epochs;
    int64_t max_clock_skew_ms;
    uint8_t keys[MAX_KEYS][KEY_SIZE]; /* the first is preferred */
    uint32_t key_count;
    CoordinatorSettings coordinator;
    GossipSettings gossip;

    FleetNode *nodes;
    FleetSensor *sensors;
    FleetInput *inputs;
    FleetMonitor *monitors;
    uint32_t node_count, sensor_count, input_count, monitor_count;

    /* Set by fleet_finish. */
    FleetSubject *subjects;
    uint32_t subject_count, slot_count;
    FleetNodeId *ids; /* sorted */
} Fleet;

/* With default settings and no key. */
Fleet *fleet_new(void);
void fleet_free(Fleet *fleet);

/* Each copies the name and returns the new item's position. */
uint32_t fleet_add_node(Fleet *fleet, const char *name);
uint32_t fleet_add_sensor(Fleet *fleet, uint32_t node, const char *name);
uint32_t fleet_add_input(Fleet *fleet, uint32_t sensor, const char *quantity);
uint32_t fleet_add_monitor(Fleet *fleet, const char *name);

/* `inputs` has one input of the sensor for each of the monitor's quantities. */
uint32_t monitor_add_member(FleetMonitor *monitor, uint32_t sensor, const uint32_t *inputs);

/* Makes two members neighbors of each other. Doing it twice changes nothing.
 * False if that would give one of them more than MAX_NEIGHBORS. */
bool monitor_connect(FleetMonitor *monitor, uint32_t a, uint32_t b);

/* Derives everything marked above. The caller has checked the settings; this fails only if two nodes'
 * names have the same hash. */
bool fleet_finish(Fleet *fleet, Error *error);

/* FLEET_NONE if there is none. */
uint32_t fleet_node_by_id(const Fleet *fleet, uint32_t id);
uint32_t fleet_node_by_name(const Fleet *fleet, const char *name);

/* Where `neighbor` stands in the member's neighbor list, or FLEET_NONE. */
uint32_t member_neighbor_position(const FleetMember *member, uint32_t neighbor);

bool fleet_share_group(const Fleet *fleet, uint32_t node_a, uint32_t node_b);

static inline const FleetSensor *fleet_member_sensor(const Fleet *fleet, uint32_t monitor, uint32_t member)
{
    return &fleet->sensors[fleet->monitors[monitor].members[member].sensor];
}

/* How many subjects a member writes, from its `first_subject` on. */
static inline uint32_t monitor_subjects_of(const FleetMonitor *monitor, uint32_t member)
{
    uint32_t end = member + 1 < monitor->member_count ? monitor->members[member + 1].first_subject
                                                      : monitor->first_subject + monitor->subject_count;
    return end - monitor->members[member].first_subject;
}
