#include "coordinator/desk/outlook.h"

#include "common/base/memory.h"
#include "coordinator/desk/forms.h"
#include "coordinator/incidents/sentence.h"

int state_urgency(State state)
{
    static const int urgencies[STATE_COUNT] = {
        [STATE_AGREES] = 0,      [STATE_UNJUDGED] = 1, [STATE_UNKNOWN] = 2,   [STATE_STALE] = 3,
        [STATE_UNREACHABLE] = 4, [STATE_INVALID] = 5,  [STATE_DISAGREES] = 6,
    };
    return urgencies[state];
}

Judgment subject_judgment(const Desk *desk, uint32_t subject)
{
    const Timeline *timeline = coordinator_timeline(desk->core, subject);
    const Verdict *verdict = &timeline->runs[timeline->count - 1].verdict;
    Epoch open = timeline_first_open(timeline);
    Judgment judgment = {
        .state = verdict->state,
        .reason = reason_name(verdict->reason),
        .confirmed_any =
            open > timeline->runs[0].first && timeline_at(timeline, open - 1)->reason != REASON_NO_RECORD,
        .confirmed = earlier(open - 1, desk->now_ms / desk->fleet->epoch_ms),
    };
    bool awaited =
        coordinator_node_status(desk->core, subject_node(desk->fleet, subject)).reach == REACH_AWAITED;
    if (awaited && verdict->state != STATE_UNREACHABLE) {
        judgment.state = STATE_UNKNOWN;
        judgment.reason = reason_name(REASON_NO_RECORD);
    }
    return judgment;
}

static void count_pair(OutlookRow *row, const Judgment *pair)
{
    row->similar += pair->state == STATE_AGREES;
    row->usable += pair->state == STATE_AGREES || pair->state == STATE_DISAGREES;
    row->judgment.confirmed_any &= pair->confirmed_any;
    row->judgment.confirmed = earlier(row->judgment.confirmed, pair->confirmed);
}

/* Under the pair query no node judges a sensor, so its state is what its pairs imply. */
static void judge_by_pairs(const Desk *desk, const FleetMonitor *monitor, OutlookRow *rows)
{
    for (uint32_t member = 0; member < monitor->member_count; member++)
        rows[member].judgment = (Judgment){.confirmed_any = true, .confirmed = EPOCH_NEVER};
    for (uint32_t subject = monitor->first_subject; subject < monitor->first_subject + monitor->subject_count;
         subject++) {
        Judgment pair = subject_judgment(desk, subject);
        count_pair(&rows[desk->fleet->subjects[subject].member], &pair);
        count_pair(&rows[desk->fleet->subjects[subject].peer], &pair);
    }
    for (uint32_t member = 0; member < monitor->member_count; member++) {
        OutlookRow *row = &rows[member];
        const FleetMember *settings = &monitor->members[member];
        Reach reach = coordinator_node_status(desk->core, desk->fleet->sensors[settings->sensor].node).reach;
        State state = state_from_support(settings->min_support, row->similar, row->usable, 0);
        bool lost = reach != REACH_GOOD && reach != REACH_AWAITED;
        row->judgment.state = lost ? STATE_UNREACHABLE : row->usable == 0 ? STATE_UNKNOWN : state;
        row->judgment.reason = row->usable == 0 && !lost ? "none of its pairs has a verdict" : "";
    }
}

static void link_row(Outlook *outlook, uint32_t sensor, uint32_t row)
{
    uint32_t *place = &outlook->worst[sensor];
    int urgency = state_urgency(outlook->rows[row].judgment.state);
    while (*place != FLEET_NONE && state_urgency(outlook->rows[*place].judgment.state) >= urgency)
        place = &outlook->rows[*place].next;
    outlook->rows[row].next = *place;
    *place = row;
}

Outlook outlook_take(const Desk *desk)
{
    const Fleet *fleet = desk->fleet;
    uint32_t row_count = 0;
    for (uint32_t monitor = 0; monitor < fleet->monitor_count; monitor++)
        row_count += fleet->monitors[monitor].member_count;
    Outlook outlook = {memory_new(row_count, sizeof(OutlookRow)),
                       memory_new(fleet->sensor_count, sizeof(uint32_t))};
    memset(outlook.worst, 0xff, fleet->sensor_count * sizeof(uint32_t));

    uint32_t first_row = 0;
    for (uint32_t monitor = 0; monitor < fleet->monitor_count; monitor++) {
        const FleetMonitor *settings = &fleet->monitors[monitor];
        OutlookRow *rows = outlook.rows + first_row;
        for (uint32_t member = 0; member < settings->member_count; member++) {
            bool writes = monitor_subjects_of(settings, member) > 0;
            rows[member] =
                (OutlookRow){monitor, member, writes ? settings->members[member].first_subject : FLEET_NONE};
            if (!settings->pairs)
                rows[member].judgment = subject_judgment(desk, rows[member].subject);
        }
        if (settings->pairs)
            judge_by_pairs(desk, settings, rows);
        for (uint32_t member = 0; member < settings->member_count; member++)
            link_row(&outlook, settings->members[member].sensor, first_row + member);
        first_row += settings->member_count;
    }
    return outlook;
}

void outlook_free(Outlook *outlook)
{
    free(outlook->rows);
    free(outlook->worst);
}

Judgment outlook_judgment(const Outlook *outlook, uint32_t sensor)
{
    uint32_t row = outlook->worst[sensor];
    return row == FLEET_NONE ? (Judgment){STATE_UNKNOWN, "in no monitor"} : outlook->rows[row].judgment;
}

static void put(json_t *form, const char *key, json_t *value)
{
    json_object_set_new_nocheck(form, key, value ? value : json_null());
}

static void put_values(json_t *form, const Desk *desk, const OutlookRow *row)
{
    const Evidence *evidence = row->subject == FLEET_NONE ? NULL : desk_last_values(desk, row->subject);
    json_t *values = evidence ? json_array() : NULL;
    for (uint32_t i = 0; evidence && i < desk->fleet->monitors[row->monitor].quantity_count; i++)
        json_array_append_new(values, json_real(evidence->values[i]));
    char *text = evidence ? values_describe(desk->fleet, row->subject, evidence->values) : NULL;
    put(form, "values", values);
    put(form, "value_text", json_string(text));
    put(form, "value_ms", evidence ? epoch_time_json(desk->fleet, evidence->epoch) : NULL);
    free(text);
}

static void put_row(json_t *form, const Desk *desk, const OutlookRow *row)
{
    const FleetMonitor *monitor = &desk->fleet->monitors[row->monitor];
    const Judgment *judgment = &row->judgment;
    const Evidence *evidence = monitor->pairs ? NULL : coordinator_evidence(desk->core, row->subject);
    bool judged = judgment->state == STATE_AGREES || judgment->state == STATE_DISAGREES;
    uint32_t support = evidence ? evidence->similar : row->similar;
    put(form, "monitor", json_string(monitor->name));
    put(form, "subject", monitor->pairs ? NULL : json_integer(row->subject));
    put_values(form, desk, row);
    put(form, "support", judged ? json_integer(support) : NULL);
    put(form, "needed", json_integer(monitor->members[row->member].min_support));
    put(form, "confirmed_epoch", judgment->confirmed_any ? json_integer(judgment->confirmed) : NULL);
    put(form, "confirmed_ms",
        judgment->confirmed_any ? epoch_time_json(desk->fleet, judgment->confirmed) : NULL);
}

static void put_state(json_t *form, Judgment judgment)
{
    put(form, "state", json_string(state_name(judgment.state, false)));
    put(form, "reason", json_string(judgment.reason));
}

json_t *outlook_sensor_json(const Outlook *outlook, const Desk *desk, uint32_t sensor)
{
    const Fleet *fleet = desk->fleet;
    json_t *form = json_object();
    put(form, "name", json_string(fleet->sensors[sensor].name));
    put(form, "node", json_string(fleet->nodes[fleet->sensors[sensor].node].name));
    put_state(form, outlook_judgment(outlook, sensor));
    uint32_t worst = outlook->worst[sensor];
    if (worst == FLEET_NONE)
        return form;
    put_row(form, desk, &outlook->rows[worst]);
    if (outlook->rows[worst].next == FLEET_NONE)
        return form;
    json_t *monitors = json_array();
    for (uint32_t row = worst; row != FLEET_NONE; row = outlook->rows[row].next) {
        json_t *entry = json_object();
        put_state(entry, outlook->rows[row].judgment);
        put_row(entry, desk, &outlook->rows[row]);
        json_array_append_new(monitors, entry);
    }
    put(form, "monitors", monitors);
    return form;
}
