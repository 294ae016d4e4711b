"""The store: crashes, a full disk, other versions, and a changed fleet."""
import glob
import itertools
import os
import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest

from harness import is_sanitized, oddout, wait_for
from harness_fleet import (EPOCH_MS, TracedFleet, current_epoch, small_fleet, start, true_state,
                           wait_agreement, write,
                           write_rows)
from harness_network import Host
from harness_operator import RECORD_ALERTS, Site, alerts, history, stored

HOLD_EPOCHS = 5  # the readings that span the fleet's 200 ms


def stored_fleet():
    fleet = small_fleet("abcde", gossip="off")
    fleet["coordinator"] |= {"store": "oddout.db", "alert": {"command": RECORD_ALERTS}}
    return fleet


def assert_store_exact(cluster, traced, first, last):
    runs = wait_for(lambda: not stored(cluster, f"SELECT 1 FROM verdicts WHERE NOT confirmed AND first_ms "
                                                f"BETWEEN {first * EPOCH_MS} AND {last * EPOCH_MS}")
                    and stored(cluster, "SELECT sensor, first_ms, state FROM verdicts ORDER BY first_ms"))
    for epoch in range(first, last + 1):
        assert {name: state for name, first_ms, state in runs if first_ms <= epoch * EPOCH_MS} == \
            traced.truth(epoch), f"epoch {epoch - first} of {last - first}"
    assert any(state == "disagrees" for _, _, state in runs)


def episodes(names, count, seed):
    """One sensor at a time is 10 too high: for a blip, or for well over the hold time."""
    generator = random.Random(seed)
    rows = []
    while len(rows) < count:
        name = generator.choice(names)
        rows += [{**dict.fromkeys(names, 20.0), name: 30.0}] * generator.choice([1, 2, 8, 12])
        rows += [dict.fromkeys(names, 20.0)] * generator.choice([7, 9])
    return rows


def true_incidents(traced, first, last):
    found = set()
    for name in traced.names:
        states = [true_state(row, name) for row in traced.rows]
        for state, group in itertools.groupby(enumerate(states, traced.first_epoch),
                                              key=lambda pair: pair[1]):
            epochs = [epoch for epoch, _ in group]
            if state == "disagrees" and len(epochs) >= HOLD_EPOCHS and first <= epochs[0] <= last:
                found.add((name, epochs[0] * EPOCH_MS, (epochs[-1] + 1) * EPOCH_MS))
    return found


def test_fifty_kills_lose_nothing_and_repeat_nothing(cluster):
    fleet = stored_fleet()
    traced = TracedFleet(cluster, fleet)
    traced.rows = episodes(traced.names, 4000, seed=7)
    write_rows(cluster, traced.rows)
    coordinator, _ = start(cluster, fleet)
    first = traced.wait_judged()
    moments = random.Random(50)
    for _ in range(50):
        time.sleep(moments.uniform(0, 0.25))
        assert coordinator.running()
        coordinator.kill()
        coordinator = cluster.coordinator()
    last = current_epoch()
    traced.wait_confirmed(25)
    assert_store_exact(cluster, traced, first, last)

    def settled():
        found = [incident for incident in history(cluster) if incident["since_ms"] <= last * EPOCH_MS]
        return all(incident["until_ms"] for incident in found) and found
    incidents = wait_for(settled, "the incidents to close")
    upheld = [(incident["sensor"], incident["since_ms"], incident["until_ms"]) for incident in incidents
              if incident["standing"] == "cleared" and incident["since_ms"] >= first * EPOCH_MS]
    assert len(upheld) >= 2
    assert sorted(upheld) == sorted(true_incidents(traced, first, last))

    wanted = {(incident["incident"], event) for incident in incidents
              for event in ("raised", incident["standing"])}
    wait_for(lambda: wanted <= {(alert["incident"], alert["event"]) for alert in alerts(cluster)},
             "all alerts")
    delivered = {(alert["id"], alert["incident"], alert["event"], alert["sensor"])
                 for alert in alerts(cluster)}
    assert len({alert[0] for alert in delivered}) == len({alert[1:3]
                                                          for alert in delivered}) == len(delivered)


def test_a_full_disk_is_told_and_caught_up_with(cluster):
    host, disk = Host(cluster), cluster.folder / "disk"
    disk.mkdir()
    host.run(f"mount -t tmpfs -o size=6m none '{disk}'")
    fleet = stored_fleet()
    fleet["coordinator"]["store"] = "disk/oddout.db"
    traced = TracedFleet(cluster, fleet)
    coordinator, _ = start(cluster, fleet, host.prefix)
    first = traced.wait_judged(host.prefix)
    host.run(f"cat /dev/zero > '{disk}/filler' 2> /dev/null || true")
    assert "full" in coordinator.wait_event("store_failed")["message"]
    assert "the store cannot be written" in oddout("status", cluster.fleet, prefix=host.prefix).stdout

    def counts():
        traffic = cluster.status(host.prefix)["own_traffic"]
        return traffic["received"], traffic["sent"]["acknowledgment"]["datagrams"]
    heard, receipts = counts()
    wait_for(lambda: counts()[0] > heard + 60, "the nodes' repeats")
    assert counts()[1] == receipts

    host.run(f"rm '{disk}/filler'")
    coordinator.wait_event("store_recovered")
    last = traced.wait_confirmed(5, host.prefix)
    assert coordinator.stop() == 0
    host.run(f"cp '{disk}/oddout.db' '{cluster.folder}'")
    assert_store_exact(cluster, traced, first, last)


@pytest.mark.sanitized
def test_what_could_not_be_stored_comes_again_after_a_crash(cluster):
    site = Site(cluster)
    with closing(sqlite3.connect(cluster.folder / "oddout.db", timeout=60)) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        site.set("b", 30)
        assert "locked" in site.wait_alert(event="store_failed")["text"]
        assert site.request("/healthz")[0] == 503
        assert "oddout_store_writable 0" in site.request("/metrics")[1]
        assert "locked" in site.run("mute", "a", status=1).stderr
        site.coordinator.kill()
    site.restart_coordinator()
    site.wait_alert(event="raised", sensor="b", incident=1)
    assert site.request("/healthz") == (200, "ok\n")


@pytest.mark.parametrize("script, cause", [
    ("PRAGMA user_version = 2", "a newer oddout wrote this store"),
    ("PRAGMA application_id = 5", "not an oddout store"),
])
def test_a_store_that_is_not_ours_is_refused_untouched(cluster, script, cause):
    write(cluster, stored_fleet())
    first = cluster.coordinator()
    first.wait_event("started")
    second = cluster.coordinator("--http", "off", fleet=write(cluster, stored_fleet(), "other.yaml"))
    assert second.wait() == 1 and "another coordinator" in second.text()
    assert first.stop() == 0
    path = cluster.folder / "oddout.db"
    with closing(sqlite3.connect(path)) as store:
        store.execute(script)
    before = path.read_bytes()
    refused = cluster.coordinator()
    assert refused.wait() == 2 and cause in refused.text()
    assert cause in oddout("history", cluster.fleet, status=2).stderr
    assert path.read_bytes() == before


def test_a_reload_keeps_incidents_and_retires_those_of_removed_sensors(cluster):
    site = Site(cluster, "abcde")
    site.set("a", 40)
    site.set("d", 30)
    kept = site.wait_alert(event="raised", sensor="d")["incident"]
    site.wait_alert(event="raised", sensor="a")

    cluster.write_fleet("nodes: [")
    site.coordinator.send(signal.SIGHUP)
    site.coordinator.wait_event("reload_failed")
    del site.fleet["nodes"]["gw"]["sensors"]["a"]
    write(cluster, {**site.fleet, "epoch": "40ms"})
    for daemon in site.node, site.coordinator:
        daemon.send(signal.SIGHUP)
        daemon.wait_event("reloaded")
    site.wait_alert(event="retired", sensor="a")
    wait_for(lambda: cluster.states().get("d") == "disagrees", "d's verdict")
    site.set("d", 20)
    site.wait_alert(event="cleared", incident=kept)
    assert [incident["standing"] for incident in history(cluster, "--sensor", "d")
            if incident["kind"] == "disagrees"] == ["cleared"]


@pytest.mark.parametrize("nodes_too", [False, True])
def test_a_wrong_clock_erases_nothing_and_locks_nothing_out(cluster, nodes_too):
    library = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    if not library or is_sanitized():
        pytest.skip("needs libfaketime, and a build without ASan")
    faked = {**os.environ, "LD_PRELOAD": library[0], "FAKETIME_NO_CACHE": "1", "DONT_FAKE_MONOTONIC": "1",
             "FAKETIME_TIMESTAMP_FILE": str(cluster.write("offset", "+0"))}
    site = Site(cluster, retention="1h")
    site.set("b", 30)
    site.wait_alert(event="raised", sensor="b")
    site.set("b", 20)
    site.wait_alert(event="cleared", sensor="b")
    past = "SELECT * FROM verdicts WHERE state = 'disagrees' AND confirmed AND sensor = 'b'"
    before = stored(cluster, past)
    site.coordinator.kill()
    coordinator = cluster.coordinator(env=faked)
    if nodes_too:
        site.node.stop()
        cluster.node("gw", env=faked)

    for step, offset in enumerate(["+3650d", f"-{int(time.time()) - 10000}", "+0"], 1):
        wait_for(lambda: cluster.status() and cluster.status()["nodes"][0]["reach"] != "awaited", "contact")
        cluster.write("offset", offset)
        coordinator.wait_event("clock_step", step)
        if nodes_too or offset == "+0":
            wait_agreement(cluster)
    site.set("c", 30)
    assert abs(site.wait_alert(event="raised", sensor="c")["since_ms"] / 1000 - time.time()) < 120
    wait_for(lambda: stored(cluster, past.replace("'b'", "'c'")), "c's confirmed verdict")
    assert before and stored(cluster, past) == before
    assert [incident["standing"] for incident in history(cluster, "--sensor", "b")
            if incident["kind"] == "disagrees"] == ["cleared"]


@pytest.mark.parametrize("cleanly", [True, False])
def test_a_fleet_that_was_off_wakes_nobody_when_it_is_back(cluster, cleanly):
    site = Site(cluster)
    site.fleet["raise_after"] = "1s"
    write(cluster, site.fleet)
    site.restart_coordinator()
    wait_agreement(cluster)
    for daemon in site.node, site.coordinator:
        daemon.stop() if cleanly else daemon.kill()
    night_ends = current_epoch() + 25
    wait_for(lambda: current_epoch() > night_ends)
    cluster.node("gw").wait_event("started")
    site.restart_coordinator()
    site.set("b", 30)
    site.wait_alert(event="raised", sensor="b")
    assert [incident["kind"] for incident in history(cluster)] == ["disagrees"]
