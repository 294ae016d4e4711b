/* Parties and their traffic, as the logs and the commands word them. */
#pragma once

#include "common/config/scalar.h"
#include "common/fleet/fleet.h"
#include "common/io/log.h"
#include "common/wire/party.h"
#include "common/wire/traffic.h"

/* Of a node or PARTY_COORDINATOR. */
const char *party_name(const Fleet *fleet, uint32_t party);
const HostPort *party_address(const Fleet *fleet, uint32_t party);
/* FLEET_NONE if there is none. */
uint32_t party_by_name(const Fleet *fleet, const char *name);

/* The events are joined, silent, back, stopped, wrong_clock, settings_differ and twin, each with `party`. */
void log_party_event(Log *log, const Fleet *fleet, const PartyEvent *event);

/* {messages, datagrams, bytes, received, sent: {KIND: {datagrams, bytes}}, dropped: {KIND: count}} */
json_t *traffic_to_json(const Traffic *traffic);

/* Of a clock: "20 minutes behind", "3.5 seconds ahead". */
ScalarText clock_offset_text(int64_t offset_ms);
