"""What real networks do to a fleet, and what `oddout doctor` makes of it."""
import glob
import os
import random
import signal
import socket
import time
from pathlib import Path

import pytest

from harness import Cluster, Process, free_port, is_sanitized, oddout, resident_kib, wait_for, write_key
from harness_fleet import (Settings, TracedFleet, current_epoch, doctor, loopback, node_status, problems,
                           small_fleet, start, wait_agreement, wait_states, with_nodes_hidden, write)
from harness_network import Host, Nat, lose, switched_hosts


def start_behind(cluster: Cluster, nat: Nat, fleet: Settings) -> tuple[Process, dict[str, Process]]:
    """fleet.yaml is the coordinator's view, and inside.yaml that of the nodes."""
    write(cluster, with_nodes_hidden(fleet))
    inside = write(cluster, {**fleet, "coordinator": {**fleet["coordinator"], "address": nat.address}},
                   "inside.yaml")
    coordinator = cluster.coordinator()
    coordinator.wait_event("started")
    return coordinator, {name: cluster.node(name, fleet=inside) for name in fleet["nodes"]}


def nat_before(fleet: Settings, idle_s: float) -> Nat:
    host, port = fleet["coordinator"]["address"].split(":")
    return Nat((host, int(port)), idle_s)


def test_an_alert_passes_a_forgetful_nat_once(cluster: Cluster) -> None:
    fleet = small_fleet(heartbeat=16)
    alerts, reading = cluster.write("alerts", ""), cluster.write("reading", "20\n")
    fleet["coordinator"]["alert"] = {"command": ["sh", "-c", f"grep -o disagrees | head -1 >> '{alerts}'"]}
    fleet["nodes"]["d"] = {"address": loopback(), "file": str(reading)}
    with nat_before(fleet, idle_s=0.2) as nat:
        coordinator, _ = start_behind(cluster, nat, fleet)
        wait_agreement(cluster)
        wait_for(lambda: nat.forgotten >= 8, "the NAT to forget")
        cluster.write("reading", "30\n")
        wait_for(alerts.read_text, "the alert")
        forgotten = nat.forgotten
        wait_for(lambda: nat.forgotten >= forgotten + 4, "the NAT to forget again")
        assert alerts.read_text() == "disagrees\n" and not coordinator.events("silent")

        nat.blocks_replies = True
        wait_for(lambda: node_status(cluster, "d").get("one_way"), "the one-way path")
        assert "one-way" in oddout("status", cluster.fleet, status=None).stdout
        assert "do not come back" in problems(cluster.fleet)["d", "one_way"]
        nat.blocks_replies = False
        wait_for(lambda: not node_status(cluster, "d")["one_way"], "the path to mend")
        assert nat.oversized == 0


def test_a_name_is_looked_up_again(cluster: Cluster) -> None:
    host, hosts = Host(cluster), cluster.write("hosts", "")
    host.replace_file("/etc/hosts", hosts)
    host.replace_file("/etc/nsswitch.conf", cluster.write("nsswitch.conf", "hosts: files\n"))
    fleet = small_fleet("ab")
    fleet["coordinator"]["address"] = "hub.test:7400"
    write(cluster, with_nodes_hidden(fleet))
    node = cluster.node("a", fleet=write(cluster, fleet, "named.yaml"), prefix=host.prefix)

    def meet_at(address: str) -> None:
        coordinator = cluster.coordinator("--listen", f"{address}:7400", prefix=host.prefix)
        coordinator.wait_event("joined", party="a")
        coordinator.kill()

    node.wait_event("unresolved", host="hub.test")
    hosts.write_text("127.0.0.2 hub.test\n")
    meet_at("127.0.0.2")
    hosts.write_text("127.0.0.3 hub.test\n")
    meet_at("127.0.0.3")
    hosts.write_text("")
    assert "keeping 127.0.0.3:7400" in node.wait_event("unresolved", count=2)["message"]
    meet_at("127.0.0.3")


def test_a_clock_from_1970_to_today_and_back_20_minutes(cluster: Cluster) -> None:
    library = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    if not library or is_sanitized():
        pytest.skip("needs libfaketime, and a build without ASan")
    offset = cluster.write("offset", f"-{int(time.time()) - 100}")
    fleet = small_fleet()
    write(cluster, fleet)
    coordinator = cluster.coordinator()
    neighbor, *_ = [cluster.node(name) for name in "abc"]
    node = cluster.node("d", env={**os.environ, "LD_PRELOAD": library[0], "FAKETIME_NO_CACHE": "1",
                                  "FAKETIME_TIMESTAMP_FILE": str(offset), "DONT_FAKE_MONOTONIC": "1"})

    def assert_named(how_far: str) -> None:
        wait_for(lambda: how_far in str(node_status(cluster, "d").get("problems")), "the wrong clock")
        wait_states(cluster, a="agrees", b="agrees", c="agrees", d="unreachable")
        found = problems(cluster.fleet)
        assert list(found) == [("d", "clock")] and how_far in found["d", "clock"]

    assert_named("years behind")
    cluster.write("offset", "+0")
    wait_agreement(cluster)
    cluster.write("offset", "-20m")
    assert_named("20 minutes behind")
    cluster.write("offset", "+0")
    wait_agreement(cluster)

    assert len(node.events("clock_step")) == 3 and not coordinator.events(state="disagrees")
    assert len(coordinator.events("wrong_clock")) == 2 and len(neighbor.events("wrong_clock")) <= 2
    assert len(coordinator.events()) < 70


def test_a_twin_is_named_once_and_a_move_is_accepted(cluster: Cluster) -> None:
    fleet = small_fleet()
    coordinator, nodes = start(cluster, fleet)
    wait_agreement(cluster)
    addresses = {fleet["nodes"]["d"]["address"], second := loopback()}
    twin = cluster.node("d", "--listen", second)
    warning = coordinator.wait_event("twin", party="d")
    assert {warning["address"], warning["twin_address"]} == addresses
    settled = current_epoch() + 50
    wait_for(lambda: current_epoch() > settled)
    wait_agreement(cluster)
    assert len(coordinator.events("twin")) == 1 and len(coordinator.events("joined", party="d")) == 2

    twin.kill()
    nodes["d"].kill()
    cluster.node("d", "--listen", third := loopback())
    coordinator.wait_event("joined", party="d", address=third)
    nodes["a"].wait_event("joined", party="d", address=third)
    wait_agreement(cluster)
    assert len(coordinator.events("twin")) == 1 and not coordinator.events(state="disagrees")


def test_a_node_that_missed_a_change_of_keys(cluster: Cluster) -> None:
    write_key(cluster.folder / "new.key")
    fleet = small_fleet()
    forgotten = write(cluster, fleet, "forgotten.yaml")
    write(cluster, {**fleet, "key": ["new.key", "fleet.key"]})
    coordinator = cluster.coordinator()
    nodes = [cluster.node(name) for name in "abc"]
    cluster.node("d", fleet=forgotten)
    wait_agreement(cluster)
    assert [name for name in "abcd" if node_status(cluster, name)["on_old_key"]] == ["d"]
    assert list(problems(cluster.fleet)) == [("d", "key")]

    write(cluster, {**fleet, "key": "new.key"})
    for daemon in [*nodes, coordinator]:
        daemon.send(signal.SIGHUP)
        daemon.wait_event("reloaded")

    def given_up() -> bool:
        state = cluster.states().get("d")
        assert state != "agrees"
        return state == "unreachable"
    wait_for(given_up, "d to be given up")
    wait_agreement(cluster, "abc")
    coordinator.wait_event("foreign_key", party="d")
    assert "this key" in problems(cluster.fleet)["d", "reach"]


@pytest.mark.parametrize("form, group", [("192.0.2.{}:7400", "239.1.2.3:7402"),
                                         ("[2001:db8::{}]:7400", "[ff12::dd]:7402")], ids=["IPv4", "IPv6"])
def test_hosts_that_partly_multicast_are_exact_through_loss(cluster: Cluster, form: str, group: str) -> None:
    fleet = small_fleet()
    traced = TracedFleet(cluster, fleet)
    *hosts, hub = switched_hosts(cluster, 5)
    fleet["coordinator"]["address"] = form.format(5)
    for number, node in enumerate(fleet["nodes"].values(), 1):
        node.update(address=form.format(number), multicast=group if number < 4 else "off")
    write(cluster, fleet)
    coordinator = cluster.coordinator(prefix=hub.prefix)
    for name, host in zip("abcd", hosts):
        host.firewall(arriving="udp dport 7402 counter;" + lose(20))
        cluster.node(name, prefix=host.prefix)
    first = traced.wait_judged(hub.prefix)
    traced.assert_exact(coordinator, first, traced.wait_confirmed(50, hub.prefix))
    assert [host.counters()[0][0] > 0 for host in hosts] == [True, True, True, False]


def test_doctor_names_a_cut_link_and_a_missing_daemon(cluster: Cluster) -> None:
    host, fleet = Host(cluster), small_fleet()
    ports = {name: node["address"].split(":")[1] for name, node in fleet["nodes"].items()}
    host.firewall(arriving=f"udp sport {ports['a']} udp dport {ports['b']} drop;")
    _, nodes = start(cluster, fleet, host.prefix)
    wait_for(lambda: set(problems(cluster.fleet, host.prefix)) == {("a", "link"), ("b", "link")}, "the cut")
    assert "hears nothing from a" in problems(cluster.fleet, host.prefix)["b", "link"]
    host.firewall()
    wait_for(lambda: doctor(cluster.fleet, host.prefix)["healthy"], "the link to mend")
    assert "Nothing to fix" in oddout("doctor", cluster.fleet, prefix=host.prefix).stdout
    oddout("doctor", cluster.fleet, "--alive", "c", prefix=host.prefix)

    nodes["c"].kill()
    assert "FIX  c: nothing listens" in oddout("doctor", cluster.fleet, status=1, prefix=host.prefix).stdout
    oddout("doctor", cluster.fleet, "--alive", "c", status=1, prefix=host.prefix)
    oddout("doctor", cluster.fleet, "--alive", "z", status=2, prefix=host.prefix)


def test_a_loopback_node_reports_to_an_ipv6_coordinator(cluster: Cluster) -> None:
    host, fleet = Host(cluster), small_fleet()
    fleet["coordinator"]["address"] = f"[::1]:{free_port()}"
    start(cluster, fleet, host.prefix)
    wait_agreement(cluster, prefix=host.prefix)


def test_doctor_fetches_each_nodes_picture(cluster: Cluster) -> None:
    start(cluster, small_fleet(gossip={"every": "2s"}))
    wait_for(lambda: all(daemon.get("picture", {}).get("mean") == [20]
                         for daemon in doctor(cluster.fleet)["daemons"][1:]), "the pictures")


def junk_from(recorded: bytes, generator: random.Random) -> list[bytes]:
    """The recording itself, and forged, cut, padded and random datagrams."""
    forged = bytearray(recorded)
    forged[generator.randrange(len(forged))] ^= 1 << generator.randrange(8)
    return [recorded, bytes(forged), recorded[:generator.randrange(len(recorded))], recorded + bytes(2000),
            generator.randbytes(generator.randrange(1300))]


def dropped(fleet: Path, name: str) -> dict[str, int]:
    daemon = next(daemon for daemon in doctor(fleet)["daemons"] if daemon["name"] == name)
    return dict(daemon["traffic"]["dropped"])


@pytest.mark.sanitized
def test_a_flood_of_junk_and_recordings_changes_nothing(cluster: Cluster) -> None:
    fleet, generator = small_fleet(), random.Random(1)
    traced = TracedFleet(cluster, fleet)
    inside = cluster.folder / "inside.yaml"
    with nat_before(fleet, idle_s=600) as nat, socket.socket(type=socket.SOCK_DGRAM) as sender:
        sender.bind(("127.0.0.1", 0))
        coordinator, nodes = start_behind(cluster, nat, fleet)
        traced.wait_judged()
        oddout("doctor", inside, "--alive", "coordinator")
        ports = [int(party["address"].split(":")[1]) for party in [fleet["coordinator"], fleet["nodes"]["a"]]]
        recordings = [(to, datagram) for to, datagram in nat.passed if to[1] in ports]
        assert {0x10, 0x13, 0x14, 0x16} <= {datagram[0] for _, datagram in recordings}  # hellos to queries
        first = traced.wait_confirmed(2)
        daemons = [coordinator, nodes["a"]]
        memory, node_lines = [resident_kib(daemon.pid) for daemon in daemons], len(nodes["a"].events())

        for number in range(10000):
            to, recorded = recordings[number % len(recordings)]
            for datagram in junk_from(recorded, generator):
                sender.sendto(datagram, to)
        traced.assert_exact(coordinator, first, traced.wait_confirmed(40))

        with pytest.raises(BlockingIOError):
            sender.recv(2000, socket.MSG_DONTWAIT)
        for name in ("coordinator", "a"):
            counts = dropped(inside, name)
            assert min(counts["malformed"], counts["forged"], counts["replayed"]) > 100, counts
        # A flood that outruns the node also costs it real datagrams, which it may mention.
        said = [line for line in nodes["a"].events()[node_lines:] if line["event"] not in ("silent", "back")]
        assert len(said) <= 5 and len(coordinator.events("joined")) == 4
        assert len(coordinator.events(level="warning", event="foreign_key")) <= 5
        if not is_sanitized():
            assert all(resident_kib(daemon.pid) - before < 1024 for daemon, before in zip(daemons, memory))
