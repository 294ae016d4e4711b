/* `oddout doctor`: asks every daemon how it is, and says what to fix. */
#include "cli/commands.h"

#include <inttypes.h>

#include "cli/doctor/diagnosis.h"
#include "common/base/memory.h"
#include "common/config/config.h"
#include "common/io/address.h"
#include "common/io/flags.h"
#include "common/io/party_text.h"

static const char *subject_name(const Fleet *fleet, uint32_t party)
{
    return party == PARTY_OPERATOR ? "this host" : party_name(fleet, party);
}

static ScalarText address_text(const Fleet *fleet, uint32_t party)
{
    const HostPort *address = party_address(fleet, party);
    return address->host ? scalar_format_host_port(address) : (ScalarText){"-"};
}

static uint32_t count_problems(const Diagnosis *diagnosis)
{
    uint32_t problems = 0;
    for (uint32_t i = 0; i < diagnosis->count; i++)
        problems += diagnosis->findings[i].is_problem;
    return problems;
}

static void print_daemons(const Fleet *fleet, const Inquiry *inquiries)
{
    int name_width = 0, address_width = 0;
    for (uint32_t i = 0; i <= fleet->node_count; i++) {
        name_width = (int)later(name_width, (int64_t)strlen(party_name(fleet, inquiries[i].party)));
        address_width =
            (int)later(address_width, (int64_t)strlen(address_text(fleet, inquiries[i].party).text));
    }
    for (const Inquiry *inquiry = inquiries; inquiry <= inquiries + fleet->node_count; inquiry++) {
        printf("%-*s  %-*s  ", name_width, party_name(fleet, inquiry->party), address_width,
               address_text(fleet, inquiry->party).text);
        const Description *description = &inquiry->description;
        uint32_t good = 0;
        for (uint32_t i = 0; i < description->peer_count; i++)
            good += description->peers[i].state == PEER_GOOD && !description->peers[i].one_way;
        if (inquiry->result == INQUIRY_ANSWERED)
            printf("answers in %" PRId64 " ms; in touch both ways with %u of %u\n", inquiry->round_trip_ms,
                   good, description->peer_count);
        else
            puts("no answer");
    }
}

static void print_for_people(const Fleet *fleet, const Inquiry *inquiries, const Diagnosis *diagnosis)
{
    print_daemons(fleet, inquiries);
    putchar('\n');
    for (uint32_t i = 0; i < diagnosis->count; i++) {
        const Finding *finding = &diagnosis->findings[i];
        printf("%s %s: %s\n", finding->is_problem ? "FIX " : "note", subject_name(fleet, finding->party),
               finding->text);
    }
    if (count_problems(diagnosis) == 0)
        puts("Nothing to fix in reachability, keys, settings or clocks.");
}

static json_t *daemon_to_json(const Fleet *fleet, const Inquiry *inquiry)
{
    bool answered = inquiry->result == INQUIRY_ANSWERED;
    json_t *daemon = json_pack("{ss ss sb}", "name", party_name(fleet, inquiry->party), "address",
                               address_text(fleet, inquiry->party).text, "answered", answered);
    if (answered)
        json_object_update_new(daemon,
                               json_pack("{sI sI sI so}", "round_trip_ms", (json_int_t)inquiry->round_trip_ms,
                                         "clock_offset_ms", (json_int_t)inquiry->clock_offset_ms, "uptime_ms",
                                         (json_int_t)inquiry->description.uptime_ms, "traffic",
                                         traffic_to_json(&inquiry->description.traffic)));
    if (answered && inquiry->party != PARTY_COORDINATOR)
        json_object_set_new(daemon, "rejected_readings",
                            json_integer((json_int_t)inquiry->description.rejected));
    if (answered && inquiry->description.picture)
        json_object_set_new(daemon, "picture", json_loads(inquiry->description.picture, 0, NULL));
    return daemon;
}

static void print_json(const Fleet *fleet, const Inquiry *inquiries, const Diagnosis *diagnosis)
{
    json_t *daemons = json_array(), *findings = json_array();
    for (uint32_t i = 0; i <= fleet->node_count; i++)
        json_array_append_new(daemons, daemon_to_json(fleet, &inquiries[i]));
    for (uint32_t i = 0; i < diagnosis->count; i++) {
        const Finding *finding = &diagnosis->findings[i];
        json_array_append_new(
            findings, json_pack("{ss ss sb ss}", "name", subject_name(fleet, finding->party), "topic",
                                finding->topic, "problem", finding->is_problem, "text", finding->text));
    }
    json_t *report = json_pack("{sb so so}", "healthy", count_problems(diagnosis) == 0, "daemons", daemons,
                               "findings", findings);
    json_dumpf(report, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(report);
}

static int examine_fleet(const Fleet *fleet, bool json)
{
    uint32_t count = fleet->node_count + 1;
    Inquiry *inquiries = memory_new(count, sizeof *inquiries);
    for (uint32_t i = 0; i < count; i++)
        inquiries[i].party = i == 0 ? PARTY_COORDINATOR : i - 1;
    inquire(fleet, inquiries, count);
    Diagnosis diagnosis = diagnose(fleet, inquiries);
    (json ? print_json : print_for_people)(fleet, inquiries, &diagnosis);
    int status = count_problems(&diagnosis) == 0 ? 0 : ERROR_SYSTEM;
    diagnosis_free(&diagnosis);
    for (uint32_t i = 0; i < count; i++)
        description_free(&inquiries[i].description);
    free(inquiries);
    return status;
}

static int check_alive(const Fleet *fleet, const char *name)
{
    Error error;
    Inquiry inquiry = {.party = party_by_name(fleet, name)};
    if (inquiry.party == FLEET_NONE) {
        error_set(&error, ERROR_INPUT, "oddout doctor: the fleet has no node '%s'", name);
        return error_report(&error);
    }
    inquire(fleet, &inquiry, 1);
    description_free(&inquiry.description);
    if (inquiry.result != INQUIRY_ANSWERED) {
        error_set(&error, ERROR_SYSTEM, "%s at %s: %s", name, address_text(fleet, inquiry.party).text,
                  inquiry_advice(inquiry.result));
        return error_report(&error);
    }
    printf("%s answers\n", name);
    return 0;
}

int command_doctor(int argc, char **argv)
{
    const char *json = NULL, *alive = NULL;
    const ProgramFlag flags[] = {
        {"json", NULL, "Print one JSON object", &json},
        {"alive", "NAME", "Only check that this node, or 'coordinator', answers", &alive},
        {NULL},
    };
    const Usage usage = {
        "oddout doctor",
        "FLEET.yaml",
        "Asks every daemon over UDP, checks reachability both ways, keys, settings and clocks,\n"
        "and says what to fix. The exit status is 1 if there is something.",
        1,
        {flags}};
    int status;
    char **operands = flags_read(&usage, argc, argv, &status);
    if (!operands)
        return status;
    Error error;
    Fleet *fleet = config_load(operands[0], (ConfigOptions){.sources_of = ""}, &error);
    if (!fleet)
        return error_report(&error);
    status = alive ? check_alive(fleet, alive) : examine_fleet(fleet, json != NULL);
    fleet_free(fleet);
    return status;
}
