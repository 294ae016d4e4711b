/* The monitoring engine of one node: its sensors, their links, and the nodes at the other ends.
 *
 * Whatever happens (a sample, a datagram, a timer) only records facts and marks sensors dirty from some
 * epoch. engine_settle then evaluates them again from there, confirms what it can, and sends what is owed. */
#pragma once

#include "common/verdict/timeline.h"
#include "common/wire/endpoint.h"
#include "daemon/monitor/history.h"
#include "daemon/monitor/policy.h"
#include "daemon/monitor/track.h"

typedef struct Sensor Sensor;
typedef struct Peer Peer;
typedef struct Voice Voice;

/* One numbering of this node's announcements: for one unicast peer, or for the whole multicast group. */
typedef struct {
    uint64_t newest;
    uint64_t needed; /* the newest that is more than a heartbeat */
    uint64_t sealed; /* later ones have not been handed to the network, so their flags may still be lowered */
    uint64_t sent;   /* the highest that has been in a datagram */
    Epoch floor;     /* its tracks are trimmed to this epoch */
    bool beating;    /* a heartbeat is due: announce on every watched link */
    Voice **voices;
    uint32_t voice_count;
} Channel;

/* What one of this node's sensors has announced on one channel. */
struct Voice {
    Track track;
    Sensor *sensor;
    Channel *channel;
    uint64_t newest; /* the highest number in its track */
};

/* What a peer's sensor has announced to this node. */
typedef struct {
    Track track;
    uint32_t monitor, ordinal; /* its names on the wire */
    Sensor **hearers;
    uint32_t hearer_count;
} Remote;

/* What is known of a peer's current boot. */
typedef struct {
    uint64_t held;    /* of its log */
    uint64_t known;   /* its log goes at least this far */
    uint64_t acked;   /* of ours */
    uint64_t urgent;  /* of ours: ask until it is acked */
    Epoch first;      /* it will never vouch for an earlier epoch */
    Epoch last;       /* once it is leaving */
    Epoch vouched;    /* it has met its obligations through here, under the log that we hold now */
    Epoch needs_from; /* it has confirmed all that is earlier */
    Epoch told_floor; /* the same, as we last told it */
    Epoch floor;      /* neither end needs obligations met before here, or we cannot meet them */
    bool released;    /* it needs nothing more from us */
} PeerBoot;

/* Another node with which this one has links. */
struct Peer {
    Session *session;
    Channel *channel; /* `unicast`, or the group's */
    Channel unicast;
    Voice **voices; /* those of the channel that have a link to this peer */
    Remote **remotes;
    uint32_t voice_count, remote_count;

    PeerBoot boot;

    Epoch watched;     /* the latest epoch in which a link to it was watched */
    Epoch vouch_heard; /* our epoch when it last vouched, or began to owe a vouch */
    Epoch heard;       /* our epoch when anything last came from it */
    Epoch hoped;       /* the first epoch whose proof waits for its answer */
    bool absent, owes_vouch, wants_vouch;
    bool overdue;   /* the request in progress was not answered in time */
    uint32_t tries; /* of the request in progress */
    int64_t retry_ms;

    struct {
        bool due;
        Epoch epoch;    /* not before we have sampled it */
        uint64_t after; /* what it holds */
    } answer;
};

/* A sensor's end of a link. The other end is on a peer, or else on this node. */
typedef struct {
    Peer *peer;
    Voice *voice;
    Remote *remote;
    uint32_t back; /* this sensor's position among the other end's neighbors */
    Sensor *local;
} Link;

/* A timeline that this node writes. */
typedef struct {
    uint32_t index; /* in the fleet */
    Sensor *sensor;
    uint32_t link; /* of a pair */
    Timeline timeline;
    Epoch changed; /* the first epoch that has changed since it was last put in a report */
} Subject;

typedef struct {
    Peer *peer;
    const Sensor *local;
    Announcement *own, *other;
    uint8_t color;
} QuietLink;

/* A sensor's watched links, as they will be for as long as nothing happens. */
typedef struct {
    Epoch through;    /* EPOCH_DAWN once something has happened */
    bool judged;      /* the verdict that silence extends was given under the log as it is now */
    QuietLink *links; /* followed by copies of their announcements, so that all lies close together */
    uint32_t count;
    size_t size; /* in use, with the copies */
} Quiet;

/* One of this node's sensors in one monitor. */
struct Sensor {
    uint32_t monitor, ordinal;
    const FleetMember *member;
    uint32_t inputs[MAX_QUANTITIES]; /* positions among the node's */
    Geometry geometry;
    Policy policy;
    History history;
    Quiet quiet;
    Link *links; /* one for each neighbor */
    Subject *subjects;
    uint32_t link_count, subject_count;
    bool pairs;
    Epoch dirty; /* evaluate again from here */
};

/* The multicast side of the node. */
typedef struct {
    Channel channel;
    Epoch vouched;      /* when it last carried a vouch */
    Epoch vouches_from; /* its vouches go to the peers with a link watched since then */
    bool heartbeat_due;
    Epoch lossy_until;
    uint32_t repeats; /* still to send */
    uint64_t repeat_after;
    int64_t repeat_ms;
} Group;

typedef struct {
    Endpoint *endpoint;
    const Timing *timing;
    int64_t now_ms;
    int64_t deadline_ms;
    int64_t turn_ms; /* into each epoch */
    Epoch epoch;     /* the latest sampled */
    Epoch floor;     /* the first epoch with a verdict that is not confirmed */
    Epoch settled;   /* no verdict through here is provisional */
    Epoch hurry;     /* ask for vouches until this epoch is settled */
    Epoch tidied;
    Epoch heartbeat; /* the first epoch in which one may be due from a peer */
    bool leaving, farewell_said;
    bool dirty;       /* some sensor is */
    bool restless;    /* there may be something to send */
    bool answering;   /* an answer waits for our next turn */
    bool confirmable; /* a vouch has come, or something else that may confirm a verdict */
    bool restated;    /* some state has changed; the reporter clears it */
    bool awaiting;    /* an announcement is on its first way to a peer, whose answer may change a verdict */
    Sensor *sensors;
    Subject *subjects; /* in the fleet's order */
    Peer **peers;
    uint32_t sensor_count, subject_count, peer_count;
    Group group;
} Engine;

void engine_init(Engine *engine, Endpoint *endpoint);
void engine_free(Engine *engine);

/* Set `now_ms` before each of these, and call engine_settle after. */
void engine_sample(Engine *engine, const Reading *readings);
void engine_receive(Engine *engine, const Inbound *inbound);
void engine_leave(Engine *engine);
void engine_hurry(Engine *engine, Epoch through);

void engine_settle(Engine *engine);

bool engine_has_left(const Engine *engine);

static inline int64_t engine_sample_time(const Engine *engine)
{
    return engine->leaving ? TIME_NEVER : (engine->epoch + 1) * engine->timing->epoch_ms + engine->turn_ms;
}

/* The oldest epoch that can still be evaluated. */
static inline Epoch engine_horizon(const Engine *engine)
{
    return later(engine->endpoint->first_epoch, engine->epoch - engine->timing->kept_epochs + 1);
}

static inline void engine_mark(Engine *engine, Sensor *sensor, Epoch from)
{
    sensor->dirty = earlier(sensor->dirty, from);
    sensor->quiet.through = EPOCH_DAWN;
    sensor->quiet.judged = false;
    engine->dirty = engine->restless = true;
}
