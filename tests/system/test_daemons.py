"""The daemons as processes: signals, reloads, crashes, and `oddout up`."""
import json
import os
import signal
import socket
import subprocess

import pytest

from harness import BUILD, Cluster, Process, children_of, has_ended, oddout, wait_for
from harness_fleet import (Settings, TracedFleet, current_epoch, doctor, loopback, problems, small_fleet,
                           start, steady_node, wait_agreement, wait_states, write)

ABSENT = ("unreachable", "unknown")


def assert_never_wrong(traced: TracedFleet, logged: dict[int, dict[str, str]]) -> None:
    """A verdict is the true one, or the true one among those who had a vote."""
    for epoch, states in logged.items():
        present = [name for name, state in states.items() if state not in ABSENT]
        for name in present:
            assert states[name] in (traced.truth(epoch)[name], traced.truth(epoch, present)[name]), epoch


def test_kill_stop_and_restart(cluster: Cluster) -> None:
    fleet = small_fleet()
    traced = TracedFleet(cluster, fleet)
    coordinator, nodes = start(cluster, fleet)
    traced.wait_judged()
    first = traced.wait_confirmed(5)

    nodes["a"].send(signal.SIGSTOP)
    wait_states(cluster, a="unreachable")
    nodes["a"].send(signal.SIGCONT)
    coordinator.wait_event("back", party="a")
    before_kill = traced.wait_confirmed(5)
    traced.assert_exact(coordinator, first, before_kill)

    nodes["b"].kill()
    killed = current_epoch() + 1
    wait_states(cluster, b="unreachable")
    restarted = current_epoch()
    cluster.node("b")
    coordinator.wait_event("joined", party="b", count=2)
    healed = traced.wait_confirmed(5)
    last = traced.wait_confirmed(20)

    assert_never_wrong(traced, traced.logged(coordinator, first, last))
    traced.assert_exact(coordinator, first, before_kill)
    for epoch, states in traced.logged(coordinator, killed, restarted).items():
        assert states == {"b": "unreachable", **traced.truth(epoch, "acd")}
    for epoch, states in traced.logged(coordinator, healed, last).items():
        assert states == traced.truth(epoch)


@pytest.mark.sanitized
def test_clean_restarts_one_by_one_lose_no_verdict(cluster: Cluster) -> None:
    fleet = small_fleet()
    traced = TracedFleet(cluster, fleet)
    coordinator, nodes = start(cluster, fleet)
    traced.wait_judged()
    first = last = traced.wait_confirmed(5)
    for name, node in nodes.items():
        assert node.stop() == 0 and not node.events("left_early")
        assert node.events("traffic")[0]["datagrams"] > 0
        nodes[name] = cluster.node(name)
        coordinator.wait_event("joined", party=name, count=2)
        last = traced.wait_confirmed(5)
    for epoch, states in traced.logged(coordinator, first, last).items():
        present = [name for name, state in states.items() if state not in ABSENT]
        assert len(present) >= 3 and traced.truth(epoch, present).items() <= states.items(), epoch
    assert not coordinator.events("silent")
    assert [node.stop() for node in [*nodes.values(), coordinator]] == [0] * 5


def test_a_sleep_beyond_the_history_starts_afresh(cluster: Cluster) -> None:
    coordinator, nodes = start(cluster, small_fleet(history=24))
    wait_agreement(cluster)
    nodes["a"].send(signal.SIGSTOP)
    awake = current_epoch() + 30
    wait_for(lambda: current_epoch() > awake)
    nodes["a"].send(signal.SIGCONT)
    nodes["a"].wait_event("overslept")
    coordinator.wait_event("joined", party="a", count=2)
    wait_agreement(cluster)


@pytest.mark.sanitized
def test_reload(cluster: Cluster) -> None:
    fleet = small_fleet()
    fleet["nodes"]["d"] = steady_node(25)
    coordinator, nodes = start(cluster, fleet)
    wait_states(cluster, a="agrees", d="disagrees")

    nodes["d"].send(signal.SIGHUP)
    nodes["d"].wait_event("unchanged")
    cluster.write_fleet(json.dumps(fleet, indent=1).replace("threshold", "treshold"))
    for daemon in (nodes["d"], coordinator):
        daemon.send(signal.SIGHUP)
        assert "fleet.yaml:" in daemon.wait_event("reload_failed")["message"]
    assert len(nodes["d"].events("started")) == 1

    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        moved = {**fleet["nodes"]["d"], "address": "%s:%d" % taken.getsockname()}
        write(cluster, {**fleet, "nodes": {**fleet["nodes"], "d": moved}})
        nodes["d"].send(signal.SIGHUP)
        assert "in use" in nodes["d"].wait_event("reload_failed", count=2)["message"]
    coordinator.wait_event("joined", party="d", count=2)
    wait_states(cluster, d="disagrees")

    fleet["monitors"]["heat"]["threshold"] = 6
    write(cluster, fleet)
    nodes["d"].send(signal.SIGHUP)
    nodes["a"].wait_event("settings_differ", party="d", monitor="heat")
    wait_states(cluster, a="agrees", d="unknown")
    assert set(problems(cluster.fleet)) == {(name, "settings") for name in ["coordinator", *"abc"]}
    for name in "abc":
        nodes[name].send(signal.SIGHUP)
        nodes[name].wait_event("reloaded")
    coordinator.send(signal.SIGHUP)
    wait_agreement(cluster)
    assert [node.stop() for node in [*nodes.values(), coordinator]] == [0] * 5


def start_up(cluster: Cluster, fleet: Settings) -> Process:
    return cluster.spawn("up", [BUILD / "oddout", "up", write(cluster, fleet), "--json"])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_up_leaves_no_process_behind(cluster: Cluster, ending: signal.Signals) -> None:
    up = start_up(cluster, small_fleet())
    wait_agreement(cluster)
    daemons = children_of(up.pid)
    assert len(daemons) == 5
    up.send(ending)
    status = up.wait()
    if ending == signal.SIGINT:
        assert status == 0 and all(map(has_ended, daemons)) and not up.events("left_early")
    wait_for(lambda: all(map(has_ended, daemons)), "the daemons to end")
    assert {line["source"] for line in up.events("traffic")} == {"coordinator", *"abcd"}
    assert {line["source"] for line in up.events("joined")} == {"coordinator"}


def test_up_follows_a_reload(cluster: Cluster) -> None:
    fleet = small_fleet()
    up = start_up(cluster, fleet)
    wait_agreement(cluster)
    del fleet["nodes"]["a"]
    fleet["nodes"]["e"] = steady_node(30)
    write(cluster, fleet)
    up.send(signal.SIGHUP)
    wanted = {"b": "agrees", "c": "agrees", "d": "agrees", "e": "disagrees"}
    wait_for(lambda: cluster.states() == wanted, "the new fleet")
    assert len(children_of(up.pid)) == 5 and not up.events("left_early")
    assert up.stop() == 0


def test_up_gives_its_input_to_one_node(cluster: Cluster) -> None:
    fleet = small_fleet()
    fleet["nodes"]["d"] = {"address": loopback(), "stdin": True}
    up = cluster.spawn("up", [BUILD / "oddout", "up", write(cluster, fleet)], stdin=subprocess.PIPE,
                       bufsize=0)
    assert up.popen.stdin and up.popen.stdin.write(b"???\n30\n")
    wait_states(cluster, d="disagrees")
    assert doctor(cluster.fleet)["daemons"][-1]["rejected_readings"] == 1
    assert up.stop() == 0
    fleet["nodes"]["c"] = {"address": loopback(), "stdin": True}
    assert "c and d both read" in oddout("up", write(cluster, fleet), status=2).stderr


def test_up_ends_with_its_terminal(cluster: Cluster) -> None:
    window, terminal = os.openpty()
    up = cluster.spawn("up", ["setsid", "--ctty", BUILD / "oddout", "up", write(cluster, small_fleet())],
                       stdin=terminal, stdout=terminal)
    os.close(terminal)
    wait_agreement(cluster)
    daemons = children_of(up.pid)
    os.close(window)
    assert up.wait() == 0 and all(map(has_ended, daemons))


def test_up_ends_if_a_node_cannot_start(cluster: Cluster) -> None:
    fleet = small_fleet()
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        fleet["nodes"]["c"]["address"] = address = "%s:%d" % taken.getsockname()
        up = start_up(cluster, fleet)
        assert up.wait() == 1
    assert f"c cannot listen on UDP {address}: address already in use" in up.text()


def test_a_stalled_reader_of_the_log_stops_nothing(cluster: Cluster) -> None:
    fleet = small_fleet()
    traced = TracedFleet(cluster, fleet)
    write(cluster, fleet)
    coordinator = cluster.coordinator(stdout=subprocess.PIPE, pipesize=4096)
    for name in "abcd":
        cluster.node(name)
    traced.wait_judged()
    traced.wait_confirmed(60)
    coordinator.send(signal.SIGTERM)
    backlog = coordinator.popen.communicate()[0]
    assert len(backlog) > 2 * 4096 and coordinator.wait() == 0


def test_a_node_outlives_the_reader_of_its_log(cluster: Cluster) -> None:
    fleet = small_fleet()
    write(cluster, fleet)
    node = cluster.node("a", stdout=subprocess.PIPE)
    assert node.popen.stdout and b"started" in node.popen.stdout.readline()
    node.popen.stdout.close()
    cluster.coordinator()
    for name in "bcd":
        cluster.node(name)
    wait_agreement(cluster)
    assert node.stop() == 0


@pytest.mark.parametrize("arguments, cause", [
    (["fleet.yaml"], "expected FLEET.yaml NAME"),
    (["fleet.yaml", "z"], "there is no node 'z'"),
    (["fleet.yaml", "a", "--jsno"], "'--jsno' is not a flag"),
    (["fleet.yaml", "a", "--listen", "7410"], "'7410' is not an address"),
    (["missing.yaml", "a"], "missing.yaml"),
])
def test_a_wrong_call_is_explained(cluster: Cluster, arguments: list[str], cause: str) -> None:
    write(cluster, small_fleet())
    node = cluster.spawn("node", [BUILD / "oddout-node", *arguments])
    assert node.wait() == 2 and cause in node.text()


def test_no_key_no_start(cluster: Cluster) -> None:
    write(cluster, small_fleet())
    cluster.key.unlink()
    for daemon in (cluster.node("a"), cluster.coordinator()):
        assert daemon.wait() == 2 and "fleet.key" in daemon.text()
    assert "fleet.key" in oddout("up", cluster.fleet, status=2).stderr
