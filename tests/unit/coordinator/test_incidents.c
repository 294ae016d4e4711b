#include "common/base/random.h"
#include "coordinator/incidents/incidents.h"
#include "coordinator/incidents/sentence.h"
#include "tests/unit/coordinator/room.h"

/* Timelines are written with a letter an epoch. Capitals are confirmed. */
static Verdict verdict_of(char letter)
{
    static const char letters[] = "adjisuczn";
    static const Verdict verdicts[] = {
        {STATE_AGREES},
        {STATE_DISAGREES},
        {STATE_UNJUDGED},
        {STATE_INVALID, REASON_ERROR_CODE},
        {STATE_STALE, REASON_TOO_OLD},
        {STATE_UNREACHABLE, REASON_SILENT},
        {STATE_UNKNOWN, REASON_CUT_LINK},
        {STATE_INVALID, REASON_UNDEFINED},
        {STATE_STALE, REASON_NEVER_READ},
    };
    Verdict verdict = verdicts[strchr(letters, letter | 0x20) - letters];
    verdict.certainty = letter < 'a' ? CERTAINTY_CONFIRMED : CERTAINTY_PROVISIONAL;
    return verdict;
}

typedef struct {
    Fleet *fleet;
    Incidents *incidents;
    Incident *record;
    size_t count;
    int requests;
} Bench;

static void on_news(void *context, IncidentNews news, const Incident *incident)
{
    Bench *bench = context;
    if (news == NEWS_RAISED)
        APPEND(bench->record, bench->count)->id = incident->id;
    ck_assert_int_le(incident->id, (int64_t)bench->count);
    bench->record[incident->id - 1] = *incident;
}

/* Agreement is narrow in every third block of ten epochs. */
static void give_evidence(void *context, uint32_t subject, Epoch epoch, Evidence *evidence)
{
    (void)context;
    double gap = (epoch / 10 + subject) % 3 == 0 ? 1.95 : 0.5;
    *evidence = (Evidence){epoch, .has_values = true, .compared = 1, .values = {gap}};
}

static void on_confirm(void *context, uint32_t subject)
{
    (void)subject;
    ((Bench *)context)->requests++;
}

static void tell(Bench *bench, uint32_t subject, Epoch offset, const char *letters)
{
    for (Epoch epoch = START + offset; *letters; letters++, epoch++)
        incidents_change(bench->incidents,
                         &(Change){subject, epoch, letters[1] || *letters < 'a' ? epoch : EPOCH_NEVER,
                                   .is = verdict_of(*letters)});
}

static void bench_start(Bench *bench, Fleet *fleet)
{
    *bench = (Bench){fleet};
    bench->incidents =
        incidents_new(fleet, 1, &(IncidentHooks){bench, .news = on_news, .confirm = on_confirm});
    for (uint32_t subject = 0; subject < fleet->subject_count; subject++)
        tell(bench, subject, 0, "a");
}

static void bench_end(Bench *bench)
{
    incidents_free(bench->incidents);
    fleet_free(bench->fleet);
    free(bench->record);
}

/* As "kind subject since..until standing; ", in epochs from the start. */
static void assert_record(const Incident *record, size_t count, const char *expected)
{
    char text[4096] = "";
    for (const Incident *incident = record; count > 0 && incident < record + count; incident++) {
        char until[24] = "";
        if (!incident_open(incident))
            snprintf(until, sizeof until, "%d", (int)(incident->until_ms / MINUTE_MS - START));
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s %c %d..%s %s; ",
                 incident_kind_name(incident->kind, false), 'a' + incident->subject,
                 (int)(incident->since_ms / MINUTE_MS - START), until, standing_name(incident->standing));
    }
    ck_assert_str_eq(text, expected);
}

static void expect(Bench *bench, Epoch offset, const char *expected)
{
    incidents_advance(bench->incidents, START + offset);
    assert_record(bench->record, bench->count, expected);
}

static const struct {
    const char *timeline, *incidents;
} episodes[] = {
    {"AADDDDDAAAAAAAAAA", ""},
    {"AADDDDDDAAAAAAAAA", "disagrees a 2..8 cleared; "},
    {"DDDDDDAAAAADAAAAA", "disagrees a 0.. recovering; "},
    {"DDDADDDADDDADDDAD", ""},
    {"DDDSSDDDAAASSAAAA", "disagrees a 0..8 cleared; "},
    {"DDDJJJJJJJDDDAAAA", ""},
    {"DDDDDDSSSSSSSSSSS", "disagrees a 0.. unconfirmed; stale a 6.. ongoing; "},
    {"DDDDDDUUUUUUUUUUu", "disagrees a 0.. unconfirmed; unreachable a 6.. ongoing; "},
    {"DDDDDDJJJJJJJJJJJ", "disagrees a 0.. unconfirmed; "},
    {"IIIIIISSSSSSSSSSS", "invalid a 0.. unconfirmed; stale a 6.. ongoing; "},
    {"SSSSSSJJJJJJJJJJJ", "stale a 0..6 cleared; "},
    {"NNNNNNNNNNNNNNAAA", ""},
    {"NNNNNNNNNNNNNNNNN", "stale a 0.. ongoing; "},
    {"NNNNNNNNASSSSSSSS", "stale a 9.. ongoing; "},
    {"AAUUUUUUUUUUUUUUa", ""},
    {"CCCCCCCAAAAAAAAAA", "unknown a 0..7 cleared; "},
    {"ZZZZZZZZZZZZZZZZZ", "invalid a 0.. ongoing; "},
    {"DDDDDDaaaaaaaaaaa", "disagrees a 0.. recovering; "},
};

START_TEST(hold_times_make_one_incident_of_an_episode)
{
    Bench bench;
    bench_start(&bench, room_of_four());
    tell(&bench, 0, 0, episodes[_i].timeline);
    expect(&bench, 16, episodes[_i].incidents);
    bench_end(&bench);
}

START_TEST(only_confirmed_epochs_clear)
{
    Bench bench;
    bench_start(&bench, room_of_four());
    tell(&bench, 0, 0, "d");
    expect(&bench, 4, "");
    ck_assert_int_eq(incidents_deadline(bench.incidents), START + 5);
    expect(&bench, 5, "disagrees a 0.. ongoing; ");
    tell(&bench, 0, 8, "a");
    expect(&bench, 12, "disagrees a 0.. recovering; ");
    ck_assert_int_eq(bench.requests, 0);
    expect(&bench, 13, "disagrees a 0.. recovering; ");
    expect(&bench, 14, "disagrees a 0.. recovering; ");
    ck_assert_int_eq(bench.requests, 1);
    tell(&bench, 0, 0, "DDDDDDDDAAAAAAa");
    expect(&bench, 14, "disagrees a 0..8 cleared; ");
    bench_end(&bench);
}

static const struct {
    const char *revision, *incidents;
} revisions[] = {
    {"DDAAAAAAAa", "disagrees a 0..2 withdrawn; "},
    {"ddaaaaaaaa", "disagrees a 0.. recovering; "},
    {"ADDDDDDDDd", "disagrees a 1.. ongoing; "},
    {"DUUUUUUUUu", "disagrees a 0.. unconfirmed; unreachable a 1.. ongoing; "},
};

START_TEST(only_a_confirmed_revision_withdraws)
{
    Bench bench;
    bench_start(&bench, room_of_four());
    tell(&bench, 0, 0, "d");
    expect(&bench, 8, "disagrees a 0.. ongoing; ");
    tell(&bench, 0, 0, revisions[_i].revision);
    expect(&bench, 9, revisions[_i].incidents);
    bench_end(&bench);
}

START_TEST(two_that_differ_are_one_dispute)
{
    Bench bench;
    bench_start(&bench, room_of("a: {}, b: {}", "1m", ""));
    tell(&bench, 0, 0, "d");
    expect(&bench, 5, "dispute a 0.. ongoing; "); /* b's report is late, but nobody else backs it */
    tell(&bench, 1, 0, "d");
    expect(&bench, 30, "dispute a 0.. ongoing; ");
    bench.record->evidence =
        (Evidence){.has_values = true, .compared = 1, .values = {4.25}, .low = {9}, .high = {9}};
    char *text = incident_describe(bench.fleet, bench.record, "03:12");
    ck_assert_str_eq(text, "a and b differ since 03:12: 4.25 C against 9.0; the limit is 2.0 C, and no third "
                           "sensor can say which is right");
    free(text);
    bench_end(&bench);
}

START_TEST(a_lone_neighbor_that_others_back_is_enough)
{
    Bench bench;
    bench_start(&bench, room_of("a: {}, b: {}, c: {}", "1m", "neighbors: {lists: {b: [a, c]}}"));
    tell(&bench, 0, 0, "d");
    expect(&bench, 5, "disagrees a 0.. ongoing; ");
    bench_end(&bench);
}

START_TEST(panels_at_night_wake_nobody)
{
    Bench bench;
    bench_start(&bench, room_of_four());
    for (uint32_t subject = 0; subject < 4; subject++)
        tell(&bench, subject, 0, "z");
    expect(&bench, 600, "");
    bench_end(&bench);
}

START_TEST(a_node_is_one_incident)
{
    Bench bench;
    bench_start(&bench, room_of("gw: {sensors: [a, b, c, d, e]}", "1m", ""));
    for (uint32_t subject = 0; subject < 5; subject++)
        tell(&bench, subject, 1, "u");
    expect(&bench, 60, "unreachable a 1.. ongoing; ");
    char *text = incident_describe(bench.fleet, bench.record, "03:12");
    ck_assert_str_eq(text,
                     "node gw is unreachable since 03:12: node is silent; no verdict on a, b, c and 2 more");
    free(text);
    bench_end(&bench);
}

START_TEST(backdated_silence_is_held_from_when_it_is_noticed)
{
    Bench bench;
    bench_start(&bench, room_of_four());
    expect(&bench, 11, "");
    tell(&bench, 0, 1, "u");
    expect(&bench, 15, "");
    expect(&bench, 16, "unreachable a 1.. ongoing; ");
    bench_end(&bench);
}

START_TEST(a_node_that_starts_late_was_not_missed)
{
    Bench bench;
    bench_start(&bench, room_of_four());
    tell(&bench, 0, 0, "UUUUUUUUa");
    expect(&bench, 30, "");
    bench_end(&bench);
}

START_TEST(the_sentence_shows_the_numbers)
{
    Fleet *fleet = room_of("a: {}, b: {}, c: {}, d: {}, e: {}", "1m", "");
    Incident incident = {
        .evidence = {
            .has_values = true, .compared = 4, .values = {-9.4}, .low = {-18.30000076}, .high = {-17.9}}};
    char *text = incident_describe(fleet, &incident, "03:12");
    ck_assert_str_eq(
        text, "a disagrees since 03:12: -9.4 C, neighbors -18.3 to -17.9; 0 of 4 within 2.0 C, 2 needed");
    free(text);
    fleet_free(fleet);
}

START_TEST(an_incident_from_the_future_holds_up_nothing)
{
    Bench bench;
    bench_start(&bench, room_of_four());
    int64_t ahead_ms = 2 * START * MINUTE_MS;
    incidents_restore(bench.incidents, &(Incident){.standing = STANDING_CLEARED, .closed_ms = ahead_ms},
                      START);
    tell(&bench, 0, 1, "d");
    expect(&bench, 6, "disagrees a 1.. ongoing; ");
    bench_end(&bench);
}

enum {
    SPAN = 400,
};

static void restart(Bench *bench, char letters[4][SPAN + 1], Epoch now)
{
    incidents_free(bench->incidents);
    bench->incidents = incidents_new(bench->fleet, (int64_t)bench->count + 1,
                                     &(IncidentHooks){bench, give_evidence, on_news});
    for (size_t i = 0; i < bench->count; i++)
        incidents_restore(bench->incidents, &bench->record[i], START + now);
    for (uint32_t subject = 0; subject < 4; subject++)
        for (Epoch epoch = 0; epoch <= now; epoch++)
            tell(bench, subject, epoch, (char[]){letters[subject][epoch], 0});
}

/* The running coordinator trims its timelines and is restarted; a replay sees them whole. */
START_TEST(running_and_replaying_agree)
{
    Random random = {(uint64_t)_i};
    Bench bench;
    bench_start(&bench, room_of_four());
    char letters[4][SPAN + 1] = {0};
    Timeline whole[4];
    for (uint32_t subject = 0; subject < 4; subject++) {
        timeline_start(&whole[subject], START, &(Verdict){0});
        for (Epoch epoch = 0; epoch < SPAN; epoch++) {
            bool same = epoch > 0 && random_chance(&random, 0.85);
            uint32_t drawn = epoch > 0 ? random_below(&random, 14) : 0;
            letters[subject][epoch] = *(same ? &letters[subject][epoch - 1] : &"AAADDDJISSUCZN"[drawn]);
            Verdict verdict = verdict_of(letters[subject][epoch]);
            timeline_set(&whole[subject], START + epoch, EPOCH_NEVER, &verdict);
        }
    }
    restart(&bench, letters, 0);
    for (Epoch now = 0; now < SPAN; now++) {
        for (uint32_t subject = 0; subject < 4; subject++)
            tell(&bench, subject, now,
                 (char[]){letters[subject][now], (char)(letters[subject][now] | 0x20), 0});
        incidents_advance(bench.incidents, START + now);
        if (now + 1 < SPAN && random_chance(&random, 0.03))
            restart(&bench, letters, now);
    }

    size_t count;
    Incident *replayed = incidents_of_timelines(bench.fleet, whole, START + SPAN - 1,
                                                &(IncidentHooks){.evidence = give_evidence}, &count);
    ck_assert_uint_gt(count, 5);
    ck_assert_uint_eq(bench.count, count);
    for (size_t i = 0; i < count; i++) {
        const Incident *a = &bench.record[i], *b = &replayed[i];
        ck_assert(a->subject == b->subject && a->kind == b->kind && a->standing == b->standing);
        ck_assert(a->since_ms == b->since_ms && a->until_ms == b->until_ms);
    }
    for (uint32_t subject = 0; subject < 4; subject++)
        timeline_free(&whole[subject]);
    free(replayed);
    bench_end(&bench);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, hold_times_make_one_incident_of_an_episode, 0, COUNT_OF(episodes));
    tcase_add_test(tests, only_confirmed_epochs_clear);
    tcase_add_loop_test(tests, only_a_confirmed_revision_withdraws, 0, COUNT_OF(revisions));
    tcase_add_test(tests, two_that_differ_are_one_dispute);
    tcase_add_test(tests, a_lone_neighbor_that_others_back_is_enough);
    tcase_add_test(tests, panels_at_night_wake_nobody);
    tcase_add_test(tests, a_node_is_one_incident);
    tcase_add_test(tests, backdated_silence_is_held_from_when_it_is_noticed);
    tcase_add_test(tests, a_node_that_starts_late_was_not_missed);
    tcase_add_test(tests, the_sentence_shows_the_numbers);
    tcase_add_test(tests, an_incident_from_the_future_holds_up_nothing);
    tcase_add_loop_test(tests, running_and_replaying_agree, 0, 100);
}
