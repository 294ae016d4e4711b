#include "coordinator/survey/survey.h"

#include <math.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/fleet/gossip_plan.h"
#include "common/mixture/codec.h"

enum {
    GRACE_ROUNDS = 3, /* of silence, after which missing nodes are not waited for */
    TRIES_FOR_A_NODE = 5,
    REQUEST_TRIES = 5,
};

typedef struct {
    uint32_t next_part, shares;
    bool reported, asked;
} Reporter;

typedef struct {
    uint32_t node; /* FLEET_NONE if no fetch is going on */
    uint32_t part, tries;
    bool complete;
    Mixture synopsis;
} Fetch;

struct Survey {
    Endpoint *endpoint;
    GossipPlan plan;
    SurveyObserver observer;
    /* The newest generation that a node has reported on. */
    Epoch generation;
    Reporter *reporters; /* for each node */
    uint32_t nodes_reported;
    SurveyedSensor *sensors;
    Fetch fetch;
    int64_t due_ms;
    SurveyResult *result;

    Epoch requested;
    uint32_t request_tries;
    int64_t request_due_ms;
};

Survey *survey_new(Endpoint *endpoint)
{
    const Fleet *fleet = endpoint->fleet;
    if (!fleet->gossip.enabled)
        return NULL;
    Survey *survey = memory_new(1, sizeof *survey);
    survey->endpoint = endpoint;
    survey->plan = gossip_plan_of(fleet);
    survey->generation = EPOCH_DAWN;
    survey->reporters = memory_new(fleet->node_count, sizeof *survey->reporters);
    survey->sensors = memory_new(survey->plan.monitor->member_count, sizeof *survey->sensors);
    survey->due_ms = survey->request_due_ms = TIME_NEVER;
    return survey;
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;
    survey_result_free(survey->result);
    mixture_free(&survey->fetch.synopsis);
    free(survey->reporters);
    free(survey->sensors);
    free(survey);
}

void survey_observe(Survey *survey, const SurveyObserver *observer)
{
    if (survey)
        survey->observer = *observer;
}

const SurveyResult *survey_result(const Survey *survey)
{
    return survey ? survey->result : NULL;
}

static State *states_of(const Survey *survey)
{
    const FleetMonitor *monitor = survey->plan.monitor;
    const SurveyObserver *observer = &survey->observer;
    State *states = memory_new(monitor->member_count, sizeof *states);
    for (uint32_t m = 0; observer->state_at && !monitor->pairs && m < monitor->member_count; m++)
        states[m] =
            observer->state_at(observer->context, monitor->members[m].first_subject, survey->generation);
    return states;
}

static void conclude(Survey *survey)
{
    size_t size = survey->plan.monitor->member_count * sizeof *survey->sensors;
    SurveyResult *result = memory_new(1, sizeof *result);
    *result = (SurveyResult){
        .fleet = survey->endpoint->fleet,
        .picture = picture_distill(&survey->fetch.synopsis, &survey->plan.rules, survey->generation),
        .sensors = memcpy(memory_new(1, size), survey->sensors, size),
        .nodes_reported = survey->nodes_reported,
        .node_count = survey->plan.node_count,
    };
    State *states = states_of(survey);
    findings_make(result, states, survey->result);
    free(states);
    survey_result_free(survey->result);
    survey->result = result;
    survey->due_ms = TIME_NEVER;
    if (survey->observer.concluded)
        survey->observer.concluded(survey->observer.context, result);
}

static void reset_fetch(Survey *survey, uint32_t node)
{
    mixture_free(&survey->fetch.synopsis);
    survey->fetch = (Fetch){node, .synopsis = {survey->plan.dimensions}};
}

/* A node that was cut off has a picture of itself alone, so the one that received the most is asked first. */
static uint32_t next_to_ask(Survey *survey)
{
    uint32_t best = FLEET_NONE;
    for (uint32_t node = 0; node < survey->endpoint->fleet->node_count; node++) {
        const Reporter *reporter = &survey->reporters[node];
        if (reporter->reported && !reporter->asked &&
            (best == FLEET_NONE || reporter->shares > survey->reporters[best].shares))
            best = node;
    }
    if (best != FLEET_NONE)
        survey->reporters[best].asked = true;
    return best;
}

static void ask_for_picture(Survey *survey, int64_t now_ms)
{
    Fetch *fetch = &survey->fetch;
    uint32_t patience = survey->nodes_reported > 1 ? TRIES_FOR_A_NODE : PATIENCE_TRIES;
    if (fetch->node == FLEET_NONE || fetch->tries >= patience)
        reset_fetch(survey, next_to_ask(survey));
    survey->due_ms = TIME_NEVER;
    if (fetch->node == FLEET_NONE)
        return;
    survey->due_ms = now_ms + timing_retry_ms(&survey->endpoint->timing, ++fetch->tries);
    Wire__Gossip message = WIRE__GOSSIP__INIT;
    message.body_case = WIRE__GOSSIP__BODY_PICTURE_REQUEST;
    message.picture_request = fetch->part;
    codec_send(survey->endpoint, endpoint_session(survey->endpoint, fetch->node), survey->generation,
               &message);
}

static bool take_picture(Survey *survey, int64_t now_ms, uint32_t node, Epoch generation,
                         const Wire__PicturePart *part)
{
    Fetch *fetch = &survey->fetch;
    if (generation != survey->generation || node != fetch->node || part->part != fetch->part ||
        fetch->complete)
        return true;
    if (part->part >= MAX_PARTS ||
        fetch->synopsis.count + (part->clusters ? part->clusters->n_masses : 0) > MAX_CLUSTERS ||
        !codec_decode(part->clusters, survey->plan.rules.sample_count, &fetch->synopsis))
        return false;
    fetch->part++;
    fetch->tries = 0;
    fetch->complete = !part->more;
    if (fetch->complete)
        conclude(survey);
    else
        ask_for_picture(survey, now_ms);
    return true;
}

static bool hosts_all(const Survey *survey, uint32_t node, const uint32_t *members, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (members[i] >= survey->plan.monitor->member_count ||
            gossip_sensor(survey->endpoint->fleet, members[i])->node != node)
            return false;
    return true;
}

static bool outcome_is_sound(const Survey *survey, uint32_t node, const Wire__Outcome *outcome)
{
    for (size_t i = 0; i < outcome->n_samples; i++)
        if (!(fabs(outcome->samples[i]) <= MAX_MAGNITUDE))
            return false;
    return outcome->n_samples == outcome->n_unusual * survey->plan.dimensions &&
           gossip_takes_part(survey->endpoint->fleet, node) &&
           hosts_all(survey, node, outcome->usual, outcome->n_usual) &&
           hosts_all(survey, node, outcome->unusual, outcome->n_unusual);
}

static void begin(Survey *survey, Epoch generation)
{
    survey->generation = generation;
    survey->nodes_reported = 0;
    survey->due_ms = TIME_NEVER;
    memset(survey->reporters, 0, survey->endpoint->fleet->node_count * sizeof *survey->reporters);
    memset(survey->sensors, 0, survey->plan.monitor->member_count * sizeof *survey->sensors);
    reset_fetch(survey, FLEET_NONE);
    if (generation >= survey->requested)
        survey->request_due_ms = TIME_NEVER;
}

static void record(Survey *survey, int64_t now_ms, Reporter *reporter, const Wire__Outcome *outcome)
{
    size_t dimensions = survey->plan.dimensions;
    for (size_t i = 0; i < outcome->n_usual; i++)
        survey->sensors[outcome->usual[i]] = (SurveyedSensor){.judged = true};
    for (size_t i = 0; i < outcome->n_unusual; i++) {
        SurveyedSensor *sensor = &survey->sensors[outcome->unusual[i]];
        sensor->judged = sensor->unusual = true;
        memcpy(sensor->sample, outcome->samples + i * dimensions, dimensions * sizeof *sensor->sample);
    }
    reporter->next_part++;
    reporter->shares = outcome->shares;
    reporter->reported = !outcome->more;
    survey->nodes_reported += reporter->reported;
    bool is_last = survey->nodes_reported == survey->plan.node_count;
    survey->due_ms = now_ms + (is_last ? 0 : GRACE_ROUNDS * survey->plan.round_ms);
}

static bool take_outcome(Survey *survey, int64_t now_ms, const Session *session, Epoch generation,
                         const Wire__Outcome *outcome)
{
    const Fleet *fleet = survey->endpoint->fleet;
    if (generation > (now_ms + fleet->max_clock_skew_ms) / fleet->epoch_ms ||
        !outcome_is_sound(survey, session->party, outcome))
        return false;
    if (generation > survey->generation)
        begin(survey, generation);
    Reporter *reporter = &survey->reporters[session->party];
    if (generation == survey->generation && outcome->part == reporter->next_part && !reporter->reported)
        record(survey, now_ms, reporter, outcome);
    Wire__Gossip message = WIRE__GOSSIP__INIT;
    message.body_case = WIRE__GOSSIP__BODY_OUTCOME_RECEIPT;
    message.outcome_receipt = outcome->part;
    codec_send(survey->endpoint, session, generation, &message);
    return true;
}

static bool take(Survey *survey, int64_t now_ms, const Session *session, const Wire__Gossip *message)
{
    Epoch generation = (Epoch)message->generation;
    if (message->body_case == WIRE__GOSSIP__BODY_OUTCOME)
        return take_outcome(survey, now_ms, session, generation, message->outcome);
    return message->body_case == WIRE__GOSSIP__BODY_PICTURE &&
           take_picture(survey, now_ms, session->party, generation, message->picture);
}

void survey_receive(Survey *survey, int64_t now_ms, const Inbound *inbound)
{
    if (!survey || inbound->type != MESSAGE_GOSSIP || !session_usable(inbound->session))
        return;
    Arena arena;
    const Wire__Gossip *message = codec_receive(survey->endpoint, inbound, &arena);
    if (message && !take(survey, now_ms, inbound->session, message))
        endpoint_drop(survey->endpoint, DROP_MALFORMED);
}

/* Every node is told, since nodes that gossip with neighbors only may fall into separate groups. */
static void send_request(Survey *survey, int64_t now_ms)
{
    Endpoint *endpoint = survey->endpoint;
    Wire__Gossip message = WIRE__GOSSIP__INIT;
    message.body_case = WIRE__GOSSIP__BODY_START;
    message.start = true;
    for (uint32_t i = 0; i < endpoint->session_count; i++) {
        const Session *session = endpoint->sessions[i];
        if (session_usable(session) && gossip_takes_part(endpoint->fleet, session->party))
            codec_send(endpoint, session, survey->requested, &message);
    }
    int64_t result_ms =
        later(now_ms, survey->requested * endpoint->timing.epoch_ms) + survey->plan.generation_ms;
    survey->request_due_ms = ++survey->request_tries < REQUEST_TRIES ? result_ms : TIME_NEVER;
}

Epoch survey_request(Survey *survey, int64_t now_ms)
{
    if (!survey)
        return EPOCH_NEVER;
    if (survey->request_due_ms == TIME_NEVER) {
        survey->requested = later(now_ms / survey->endpoint->timing.epoch_ms, survey->generation + 1);
        survey->request_tries = 0;
        send_request(survey, now_ms);
    }
    return survey->requested;
}

int64_t survey_deadline(const Survey *survey)
{
    return survey ? earlier(survey->due_ms, survey->request_due_ms) : TIME_NEVER;
}

void survey_tick(Survey *survey, int64_t now_ms)
{
    if (!survey)
        return;
    if (survey->request_due_ms <= now_ms)
        send_request(survey, now_ms);
    if (survey->due_ms <= now_ms && survey->fetch.complete)
        conclude(survey);
    else if (survey->due_ms <= now_ms)
        ask_for_picture(survey, now_ms);
}
