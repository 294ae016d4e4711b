#include "cli/compose/compose_file.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "cli/compose/mounts.h"
#include "common/base/memory.h"
#include "common/io/address.h"
#include "common/io/printable.h"

/* These three are as in deploy/Dockerfile. */
#define USER_ID "7400"
#define KEY_FOLDER "/var/lib/oddout-keys"
#define STORE_FOLDER "/var/lib/oddout"

static const char *party_host(const Fleet *fleet, uint32_t party)
{
    return party == PARTY_COORDINATOR ? fleet->coordinator.address.host : fleet->nodes[party].address.host;
}

static bool host_belongs_to_another(const Fleet *fleet, uint32_t party, const char *host)
{
    for (uint32_t i = 0; i <= fleet->node_count; i++) {
        uint32_t other = i < fleet->node_count ? i : PARTY_COORDINATOR;
        if (other != party && party_host(fleet, other) && strcasecmp(party_host(fleet, other), host) == 0)
            return true;
    }
    return false;
}

bool compose_fits_own_network(const Fleet *fleet)
{
    Origin literal;
    for (uint32_t node = 0; node < fleet->node_count; node++) {
        const HostPort *address = &fleet->nodes[node].address;
        if (address->host &&
            (origin_parse(&literal, address) || host_belongs_to_another(fleet, node, address->host)))
            return false;
    }
    return !origin_parse(&literal, &fleet->coordinator.address);
}

/* A quoted scalar in which Compose finds no variable. */
static void print_text(const char *before, const char *text, const char *after)
{
    char *shown = printable_copy(text);
    yaml_char_t *doubled = memory_new(2 * strlen(shown) + 1, 1), *end = doubled;
    for (const char *at = shown; *at; at++) {
        if (*at == '$')
            *end++ = '$';
        *end++ = (yaml_char_t)*at;
    }
    size_t capacity = 4 * (size_t)(end - doubled) + 8, size = 0;
    unsigned char *quoted = memory_new(capacity, 1);
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, true, true);
    yaml_document_add_scalar(&document, NULL, doubled, -1, YAML_DOUBLE_QUOTED_SCALAR_STYLE);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_string(&emitter, quoted, capacity, &size);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_dump(&emitter, &document);
    yaml_emitter_delete(&emitter);
    printf("%s%.*s%s", before, (int)strcspn((char *)quoted, "\n"), quoted, after);
    free(quoted);
    free(doubled);
    free(shown);
}

static void print_mount(const char *source, const char *target)
{
    print_text("      - {type: bind, read_only: true, source: ", source, "");
    print_text(", target: ", target, "}\n");
}

static void print_preamble(const ComposeJob *job)
{
    puts("# Written by `oddout compose`. Build the image from oddout's checkout:\n"
         "#   docker build --tag oddout --file deploy/Dockerfile .\n"
         "x-common: &common");
    print_text("  image: ", job->image, "\n");
    puts("  read_only: true\n"
         "  cap_drop: [ALL]\n"
         "  security_opt: [\"no-new-privileges:true\"]\n"
         "  logging: {driver: json-file, options: {max-size: 10m, max-file: \"3\"}}\n"
         "x-daemon: &daemon\n"
         "  <<: *common\n"
         "  restart: unless-stopped\n"
         "  init: true\n"
         "  tmpfs: [/tmp]");
    printf("  environment: {ODDOUT_KEY_FILE: \"" KEY_FOLDER "/1%s\"}\n",
           job->key_paths[1] ? ":" KEY_FOLDER "/2" : "");
    if (job->host_network)
        puts("  network_mode: host");
}

static void print_key_service(const ComposeJob *job)
{
    puts("  # A key file is private to its owner, so the daemons' user gets a copy.\n"
         "  keys:\n"
         "    <<: *common\n"
         "    user: root\n"
         "    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER]\n"
         "    network_mode: none\n"
         "    command: [sh, -c, \"rm -f " KEY_FOLDER "/* && install -o " USER_ID " -m 400 /keys/* " KEY_FOLDER
         "\"]\n"
         "    volumes:\n"
         "      - keys:" KEY_FOLDER);
    print_mount(job->key_paths[0], "/keys/1");
    if (job->key_paths[1])
        print_mount(job->key_paths[1], "/keys/2");
}

/* Ends within the list of volumes. */
static void print_daemon(const ComposeJob *job, uint32_t party, const char *name)
{
    print_text("    healthcheck:\n      test: [CMD, oddout, doctor, ", job->fleet_path, "");
    print_text(", --alive, ", name, "]\n      interval: 10s\n");
    if (!job->host_network && party_host(job->fleet, party))
        print_text("    networks: {default: {aliases: [", party_host(job->fleet, party), "]}}\n");
    puts("    volumes:\n      - keys:" KEY_FOLDER ":ro");
    Mounts mounts = mounts_of(job->fleet, job->fleet_path, party);
    for (uint32_t i = 0; i < mounts.count; i++)
        print_mount(mounts.paths[i], mounts.paths[i]);
    mounts_free(&mounts);
}

static void print_coordinator(const ComposeJob *job)
{
    const CoordinatorSettings *settings = &job->fleet->coordinator;
    bool publishes = settings->http.host && !job->host_network;
    puts("  coordinator:\n    <<: *daemon\n    depends_on: {keys: {condition: "
         "service_completed_successfully}}");
    print_text("    command: [oddout-coordinator, ", job->fleet_path, "");
    if (settings->store)
        fputs(", --store, " STORE_FOLDER "/oddout.db", stdout);
    if (publishes)
        printf(", --http, \"0.0.0.0:%u\"", settings->http.port);
    puts("]");
    if (publishes) {
        Origin outside;
        if (origin_parse(&outside, &settings->http))
            printf("    ports: [\"%s:%u\"]\n", origin_text(&outside).text, settings->http.port);
        else
            printf("    ports: [\"127.0.0.1:%u:%u\"]\n", settings->http.port, settings->http.port);
    }
    print_daemon(job, PARTY_COORDINATOR, "coordinator");
    puts("      - store:" STORE_FOLDER);
}

/* The node's name where Compose allows it. A service's name is a host name too, so it must not be
 * another's. Only made-up names have an underscore, which keeps them apart from the others. */
static char *service_name(const Fleet *fleet, uint32_t node)
{
    const char *wanted = fleet->nodes[node].name;
    bool fits = wanted[strspn(wanted, "abcdefghijklmnopqrstuvwxyz0123456789-")] == '\0';
    if (fits && strcmp(wanted, "keys") != 0 && !host_belongs_to_another(fleet, node, wanted))
        return memory_copy_text(wanted);
    char *name = memory_format("node%u_%.40s", node + 1, wanted);
    for (char *at = strchr(name, '_') + 1; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : '-';
    return name;
}

static bool reads_standard_input(const Fleet *fleet, const FleetNode *node)
{
    for (uint32_t i = 0; i < node->input_count; i++)
        if (fleet->inputs[node->inputs[i]].settings.source->kind == SOURCE_STDIN)
            return true;
    return false;
}

static void print_node(const ComposeJob *job, uint32_t index)
{
    const FleetNode *node = &job->fleet->nodes[index];
    char *service = service_name(job->fleet, index);
    print_text("  ", service, ":\n    <<: *daemon\n");
    free(service);
    /* A coordinator on this host is stopped last, so that it stores the nodes' last verdicts. */
    Origin coordinator;
    bool together = !job->host_network || (origin_parse(&coordinator, &job->fleet->coordinator.address) &&
                                           origin_is_loopback(&coordinator));
    printf("    depends_on: {keys: {condition: service_completed_successfully}%s}\n",
           together ? ", coordinator: {condition: service_started}" : "");
    print_text("    command: [oddout-node, ", job->fleet_path, "");
    print_text(", ", node->name, "]\n");
    if (reads_standard_input(job->fleet, node))
        puts("    stdin_open: true");
    print_daemon(job, index, node->name);
}

void compose_print(const ComposeJob *job)
{
    print_preamble(job);
    puts("\nservices:");
    print_key_service(job);
    print_coordinator(job);
    for (uint32_t node = 0; node < job->fleet->node_count; node++)
        print_node(job, node);
    puts("\nvolumes:\n  keys:\n  store:");
}
