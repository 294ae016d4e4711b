/* How the coordinator listens, stores and alerts. */
#pragma once

#include <stdbool.h>

#include "common/fleet/host_port.h"

enum {
    DEFAULT_HTTP_PORT = 7401,
};

typedef struct {
    char **command; /* the program and its arguments, then NULL; NULL for none */
    char *folder;   /* where it runs */
    int64_t timeout_ms;
} AlertSettings;

typedef struct {
    HostPort broker; /* no host: nothing is published */
    char *topic;     /* the start of every topic */
    char *username, *password_file, *ca_file;
} PublishSettings;

typedef struct {
    HostPort address; /* where nodes report */
    HostPort listen;  /* what it binds, if that differs, as behind a forwarded port */
    char *store;      /* NULL: history is kept in memory, until it stops */
    int64_t retention_ms;
    HostPort http;    /* no host: off */
    char *token_file; /* NULL: the token is derived from the fleet's key */
    AlertSettings alert;
    PublishSettings mqtt;
} CoordinatorSettings;

/* Without a store or HTTP. The fleet file's defaults are in common/config/coordinator_section.c. */
CoordinatorSettings coordinator_settings_default(void);
void coordinator_settings_free(CoordinatorSettings *settings);
