#include "cli/doctor/diagnosis.h"

#include "common/base/memory.h"
#include "common/fleet/timing.h"
#include "common/io/party_text.h"

typedef struct {
    const Fleet *fleet;
    const Inquiry *inquiries;
    int64_t true_offset_ms; /* of the time that most hosts agree on, from ours */
    Diagnosis diagnosis;
} Examination;

static const char old_key_advice[] = "it is on the old key: copy the new one there and reload it";

/* Takes over the text. */
static void find(Examination *exam, uint32_t party, const char *topic, bool is_problem, char *text)
{
    Finding *finding = APPEND(exam->diagnosis.findings, exam->diagnosis.count);
    *finding = (Finding){party, topic, is_problem};
    finding->text = text;
}

static const Inquiry *inquiry_of(const Examination *exam, uint32_t party)
{
    return &exam->inquiries[party == PARTY_COORDINATOR ? 0 : party + 1];
}

static const PeerView *view_of(const Inquiry *viewer, uint32_t party)
{
    const Description *description = &viewer->description;
    for (uint32_t i = 0; i < description->peer_count; i++)
        if (description->peers[i].party == party)
            return &description->peers[i];
    return NULL;
}

static int compare_offsets(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

/* The median. This host has a vote too, and settles a tie. */
static int64_t majority_offset_ms(const Fleet *fleet, const Inquiry *inquiries)
{
    int64_t *offsets = memory_new(fleet->node_count + 2, sizeof *offsets);
    size_t count = 1;
    for (uint32_t i = 0; i <= fleet->node_count; i++)
        if (inquiries[i].result == INQUIRY_ANSWERED)
            offsets[count++] = inquiries[i].clock_offset_ms;
    qsort(offsets, count, sizeof *offsets, compare_offsets);
    int64_t low = offsets[(count - 1) / 2], high = offsets[count / 2];
    free(offsets);
    return llabs(low) < llabs(high) ? low : high;
}

static void check_clock(Examination *exam, uint32_t party, int64_t offset_ms)
{
    if (llabs(offset_ms) > exam->fleet->max_clock_skew_ms)
        find(exam, party, "clock", true,
             memory_format("its clock is %s: set it, best by NTP", clock_offset_text(offset_ms).text));
}

static void check_keys(Examination *exam, const Inquiry *inquiry)
{
    if (inquiry->lacks_first_key)
        find(exam, inquiry->party, "key", true, memory_copy_text(old_key_advice));
    else if (inquiry->prefers_other_key)
        find(exam, inquiry->party, "key", false,
             memory_copy_text("it prefers another key than this host does; a change of keys is under way"));
}

static void check_settings(Examination *exam, const Inquiry *inquiry)
{
    static const char advice[] = "give it this fleet file and reload it";
    for (uint32_t i = 0; i < exam->fleet->monitor_count; i++)
        if ((inquiry->differing_monitors >> i) & 1)
            find(exam, inquiry->party, "settings", true,
                 memory_format("it has other settings for the monitor %s: %s", exam->fleet->monitors[i].name,
                               advice));
    if (inquiry->has_other_monitors && !inquiry->differing_monitors)
        find(exam, inquiry->party, "settings", true, memory_format("it runs more monitors: %s", advice));
}

/* A peer that has not answered us has a finding of its own, unless others vouch for it. */
static bool seems_alive(const Examination *exam, uint32_t party)
{
    InquiryResult result = inquiry_of(exam, party)->result;
    const PeerView *view = view_of(inquiry_of(exam, PARTY_COORDINATOR), party);
    return result == INQUIRY_ANSWERED || (result != INQUIRY_REFUSED && view && view->state == PEER_GOOD);
}

static void check_link(Examination *exam, const Inquiry *viewer, const PeerView *view)
{
    const char *name = party_name(exam->fleet, view->party);
    if (view->one_way) {
        find(exam, view->party, "one_way", true,
             memory_format("its datagrams reach %s, but the answers do not come back: look for a firewall or "
                           "a NAT that drops UDP on the way to it",
                           party_name(exam->fleet, viewer->party)));
    } else if (view->state != PEER_GOOD && view->state != PEER_WRONG_CLOCK &&
               seems_alive(exam, view->party)) {
        bool is_new =
            view->state != PEER_SILENT && viewer->description.uptime_ms < timing_of(exam->fleet).patience_ms;
        find(exam, viewer->party, "link", !is_new,
             is_new ? memory_format("it has just started, and has not heard from %s yet", name)
                    : memory_format("it hears nothing from %s, which runs: check that UDP passes both ways "
                                    "between the two, and that they share a key",
                                    name));
    }
}

/* Behind a NAT a node cannot be asked, but the coordinator knows it. */
static void check_unanswered(Examination *exam, const Inquiry *inquiry)
{
    const Inquiry *coordinator = inquiry_of(exam, PARTY_COORDINATOR);
    const PeerView *view = view_of(coordinator, inquiry->party);
    uint32_t party = inquiry->party;
    if (seems_alive(exam, party))
        find(exam, party, "reach", false,
             memory_format("it cannot be asked from here, which is normal behind a NAT; the coordinator has "
                           "heard from it within the last %s",
                           scalar_format_duration(timing_of(exam->fleet).lost_ms / 1000 * 1000 + 1000).text));
    else
        find(exam, party, "reach", true, memory_copy_text(inquiry_advice(inquiry->result)));
    if (!view || inquiry->result == INQUIRY_REFUSED)
        return;
    if (view->state == PEER_WRONG_CLOCK)
        check_clock(exam, party, view->clock_offset_ms + coordinator->clock_offset_ms - exam->true_offset_ms);
    if (view->on_old_key)
        find(exam, party, "key", true, memory_copy_text(old_key_advice));
    if (view->settings_differ)
        find(exam, party, "settings", true,
             memory_copy_text("its settings differ from the coordinator's: give both the same fleet file"));
}

/* Two clocks can each be within the limit of the rest, and yet too far from each other. */
static void check_clock_pair(Examination *exam, const Inquiry *viewer, const PeerView *view)
{
    int64_t limit_ms = exam->fleet->max_clock_skew_ms,
            own_ms = viewer->clock_offset_ms - exam->true_offset_ms;
    if (view->state == PEER_WRONG_CLOCK && llabs(own_ms) <= limit_ms &&
        llabs(own_ms + view->clock_offset_ms) <= limit_ms)
        find(exam, viewer->party, "clock", true,
             memory_format("it finds the clock of %s %s: set both, best by NTP",
                           party_name(exam->fleet, view->party),
                           clock_offset_text(view->clock_offset_ms).text));
}

static void check_answered(Examination *exam, const Inquiry *inquiry)
{
    check_clock(exam, inquiry->party, inquiry->clock_offset_ms - exam->true_offset_ms);
    check_keys(exam, inquiry);
    check_settings(exam, inquiry);
    for (uint32_t i = 0; i < inquiry->description.peer_count; i++) {
        check_link(exam, inquiry, &inquiry->description.peers[i]);
        check_clock_pair(exam, inquiry, &inquiry->description.peers[i]);
    }
}

Diagnosis diagnose(const Fleet *fleet, const Inquiry *inquiries)
{
    Examination exam = {fleet, inquiries, majority_offset_ms(fleet, inquiries)};
    check_clock(&exam, PARTY_OPERATOR, -exam.true_offset_ms);
    for (uint32_t i = 0; i <= fleet->node_count; i++)
        (inquiries[i].result == INQUIRY_ANSWERED ? check_answered : check_unanswered)(&exam, &inquiries[i]);
    return exam.diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis)
{
    for (uint32_t i = 0; i < diagnosis->count; i++)
        free(diagnosis->findings[i].text);
    free(diagnosis->findings);
}
