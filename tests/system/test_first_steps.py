"""What a new operator does first: faults on purpose, a restart, a second host, a changed password."""
import signal

from harness import BUILD, Cluster, Process, oddout, wait_for
from harness_fleet import (current_epoch, doctor, loopback, small_fleet, start, wait_agreement, wait_states,
                           write)
from harness_network import switched_hosts
from harness_operator import RECORD_ALERTS, Site, alerts, history


def up(cluster: Cluster, *prefix: str) -> Process:
    return cluster.spawn("up", [*prefix, BUILD / "oddout", "up", cluster.fleet])


def let_pass(cluster: Cluster, epochs: int, sensor: str = "a") -> None:
    last = current_epoch() + epochs
    wait_for(lambda: any(found["name"] == sensor and (found["confirmed_epoch"] or 0) >= last
                         for found in cluster.status().get("sensors", [])), f"epoch {last}")


def test_good_sensors_are_not_blamed_when_their_neighbors_are_gone(cluster: Cluster) -> None:
    site = Site(cluster, "abcdef")
    del site.fleet["monitors"]["heat"]["min_support"]
    write(cluster, site.fleet)
    for daemon in (site.node, site.coordinator):
        daemon.send(signal.SIGHUP)
        daemon.wait_event("reloaded")
    for name in "def":
        site.set(name, -127)
    wait_states(cluster, a="agrees", d="invalid", e="invalid", f="invalid")
    site.set("c", 30)
    site.wait_alert(kind="disagrees", sensor="c")
    wait_states(cluster, a="disagrees", b="disagrees")
    let_pass(cluster, 20)
    assert [found["sensor"] for found in history(cluster) if found["kind"] == "disagrees"] == ["c"]

    site.set("a", 10)
    site.wait_alert(kind="disagrees", sensor="a")


def test_a_restart_of_everything_alerts_only_of_the_node_that_stays_away(cluster: Cluster) -> None:
    fleet = small_fleet(raise_after="2s")
    fleet["coordinator"].update(store="oddout.db", alert={"command": RECORD_ALERTS})
    write(cluster, fleet)
    first = up(cluster)
    wait_agreement(cluster)
    assert first.stop() == 0
    assert first.text().count("stopped") == 4 and first.text().count("ends;") == 1
    stopped = current_epoch()
    wait_for(lambda: current_epoch() > stopped + 50, "more than the hold time")

    for name in "abc":
        cluster.node(name).wait_event("started")
    cluster.coordinator()
    wait_for(lambda: alerts(cluster), "an alert")
    let_pass(cluster, 10, "c")  # an epoch that a spent alone stays provisional while d is away
    assert [(found["kind"], found["node"]) for found in history(cluster)] == [("unreachable", "d")]


def test_a_node_that_was_started_first_raises_no_cut_link(cluster: Cluster) -> None:
    fleet = small_fleet(raise_after="2s")
    write(cluster, fleet)
    cluster.node("a").wait_event("silent", party="b")
    alone = current_epoch()
    wait_for(lambda: current_epoch() > alone + 50, "more than the hold time")
    for name in "bcd":
        cluster.node(name).wait_event("started")
    cluster.coordinator()
    wait_agreement(cluster)
    let_pass(cluster, 50)
    assert history(cluster) == []


def test_an_outlier_from_before_the_coordinator_is_logged_as_confirmed(cluster: Cluster) -> None:
    fleet = small_fleet()
    fleet["nodes"]["d"]["generator"]["base"] = 30
    write(cluster, fleet)
    for name in "abcd":
        cluster.node(name).wait_event("started")
    together = current_epoch()
    wait_for(lambda: current_epoch() > together + 15, "two heartbeats")
    cluster.coordinator().wait_event(sensor="d", state="disagrees", confirmed=True)


def test_up_runs_on_each_host_what_belongs_there(cluster: Cluster) -> None:
    house, shed, stranger = switched_hosts(cluster, 3)
    fleet = small_fleet("abc", coordinator={"address": "192.0.2.1", "store": "off"})
    for node, address in zip(fleet["nodes"].values(), ["192.0.2.1", "192.0.2.2", "192.0.2.2:7411"]):
        node["address"] = address
    write(cluster, fleet)
    first, _ = up(cluster, *house.prefix), up(cluster, *shed.prefix)
    wait_agreement(cluster, "abc", house.prefix)
    wait_for(lambda: doctor(cluster.fleet, shed.prefix)["healthy"], "the doctor's approval")
    assert "b is not started here: run it on 192.0.2.2" in first.text()
    assert "is on 192.0.2.1" in oddout("status", cluster.fleet, status=1, prefix=shed.prefix).stderr
    assert "none of the fleet's" in oddout("up", cluster.fleet, status=2, prefix=stranger.prefix).stderr


def test_a_reload_takes_a_new_password_and_token(cluster: Cluster) -> None:
    fleet = small_fleet()
    fleet["coordinator"]["token_file"] = "token"
    del fleet["nodes"]["a"]["generator"]
    fleet["nodes"]["a"]["mqtt"] = {"broker": loopback(), "topic": "a", "username": "a",
                                   "password_file": "password"}
    for name in ("token", "password"):
        cluster.write(name, "the-first-secret-of-two\n")
    coordinator, nodes = start(cluster, fleet)
    nodes["a"].wait_event("started")
    wait_agreement(cluster, "bcd")
    for name, reader, other in [("token", coordinator, nodes["a"]), ("password", nodes["a"], coordinator)]:
        cluster.write(name, "the-second-secret-of-two\n")
        reader.send(signal.SIGHUP)
        other.send(signal.SIGHUP)
        reader.wait_event("reloaded")
        other.wait_event("unchanged")


def test_the_month_leaves_out_the_start(cluster: Cluster) -> None:
    start(cluster, small_fleet(heartbeat=40))
    wait_agreement(cluster)
    wait_for(lambda: not cluster.status()["traffic"]["sent"]["starting"], "two heartbeats")
    traffic = cluster.status()["traffic"]
    months = {way: counts["bytes_a_month"] / counts["bytes"] for way, counts in traffic.items()}
    assert 0 < months["sent"] < 0.8 * months["central"]
