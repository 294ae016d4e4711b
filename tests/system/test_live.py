"""`oddout replay --live`: real daemons over real UDP. ODDOUT_LONG=1 plays whole traces and 200 daemons."""
import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, Cluster, Process, children_of, has_ended, oddout, wait_for
from harness_fleet import THRESHOLD, Row, true_state, wandering_rows, write_rows
from harness_network import Host, lose

LONG = bool(os.environ.get("ODDOUT_LONG"))
INTEL = "--sensors m38,m39,m40,m41,m43 --measure l1 --window 3 --threshold 5".split()
NAMES = list("abcde")
IP_AND_UDP_HEADERS = 28


def read_verdicts(path: Path, row_count: int) -> list[dict[str, str]]:
    with path.open() as file:
        changes = list(csv.DictReader(file))
    states: list[dict[str, str]] = [{} for _ in range(row_count)]
    for change in changes:
        states[int(change["epoch"])][change["sensor"]] = change["state"]
    for epoch in range(1, row_count):
        states[epoch] = {**states[epoch - 1], **states[epoch]}
    return states


def replay_flags(cluster: Cluster, rows: list[Row], needed: int = 1) -> list[object]:
    return ["replay", write_rows(cluster, rows), "--live", "--threshold", THRESHOLD, "--min-support", needed,
            "--verdicts", cluster.folder / "verdicts.csv", "--json"]


def assert_exact(cluster: Cluster, rows: list[Row], needed: int = 1) -> None:
    truth = [{name: true_state(row, name, needed=needed) for name in row} for row in rows]
    assert any("disagrees" in states.values() for states in truth)
    assert read_verdicts(cluster.folder / "verdicts.csv", len(rows)) == truth


@pytest.mark.parametrize("loss", [0, 20])
@pytest.mark.parametrize("query", ["--min-support=2", "--pairs"])
def test_intel_is_exact_and_the_kernel_counts_the_same(cluster: Cluster, data: Path, query: str,
                                                       loss: int) -> None:
    header, *lines = (data / "traces" / "intel-temperature.csv").read_text().splitlines()
    lines = lines if LONG else lines[900:1500]
    trace = cluster.write("intel.csv", "\n".join(
        [header, *(f"{epoch},{line.split(',', 1)[1]}" for epoch, line in enumerate(lines)), ""]))
    verdicts = cluster.folder / "verdicts.csv"
    host = Host(cluster)
    host.firewall(arriving=lose(loss), leaving="meta l4proto udp counter;")
    report = json.loads(oddout("replay", trace, *INTEL, query, "--heartbeat", 60, "--live", "--json",
                               "--verdicts", verdicts, prefix=host.prefix).stdout)
    subprocess.run([sys.executable, data.parent / "tools" / "check-verdicts", trace, verdicts, *INTEL, query],
                   check=True)
    assert "dis" in verdicts.read_text()
    (dropped, _), (datagrams, size) = host.counters()
    assert (report["datagrams"], report["bytes"]) == (datagrams, size - IP_AND_UDP_HEADERS * datagrams)
    assert (dropped > 0) == (loss > 0)
    print(f"{report['messages']} messages, {datagrams} datagrams, {dropped} dropped")


@pytest.mark.parametrize("mode", ["witness", "broadcast"])
def test_real_multicast_is_exact_through_loss(cluster: Cluster, mode: str) -> None:
    rows = wandering_rows(NAMES, 300)
    host = Host(cluster)
    host.firewall(arriving="ip daddr 224.0.0.0/4 " + lose(20) + "ip daddr 127.0.0.0/8 " + lose(20))
    oddout(*replay_flags(cluster, rows), "--mode", mode, "--transport", "multicast", prefix=host.prefix)
    assert_exact(cluster, rows)
    assert all(dropped > 0 for dropped, _ in host.counters())


@pytest.mark.sanitized
@pytest.mark.parametrize("transport", ["unicast", "multicast"])
def test_faults_apply_to_a_live_replay(cluster: Cluster, transport: str) -> None:
    rows = wandering_rows(NAMES, 300, seed=2)
    host = Host(cluster)
    host.firewall(leaving="ip saddr 127.0.0.1 meta l4proto udp counter;")
    report = json.loads(oddout(*replay_flags(cluster, rows), "--transport", transport, "--heartbeat", "off",
                               "--loss", 0.3, "--duplicate", 0.1, "--late", 0.2, prefix=host.prefix).stdout)
    assert_exact(cluster, rows)
    if transport == "unicast":
        assert host.counters()[0][0] / report["datagrams"] == pytest.approx(0.7 * 1.1, abs=0.08)


def start_replay(cluster: Cluster, rows: list[Row]) -> tuple[Process, dict[str, int]]:
    """Gives the replay, and the process ids of its nodes."""
    (cluster.folder / "tmp").mkdir()
    replay = cluster.spawn("replay", [BUILD / "oddout", *replay_flags(cluster, rows)],
                           env={**os.environ, "TMPDIR": str(cluster.folder / "tmp")})

    def nodes() -> dict[str, int]:
        found = {words[2]: pid for pid, words in children_of(replay.pid).items() if words[0] == "oddout-node"}
        return found if len(found) == len(NAMES) else {}
    return replay, wait_for(nodes, "the nodes")


def test_a_killed_node_is_recorded_as_unreachable(cluster: Cluster) -> None:
    rows = wandering_rows(NAMES, 1000)
    replay, nodes = start_replay(cluster, rows)
    status = Path(f"/proc/{nodes['c']}/status")
    wait_for(lambda: int(status.read_text().split("voluntary_ctxt_switches:")[1].split()[0]) > 300,
             "some epochs")
    os.kill(nodes["c"], signal.SIGKILL)
    assert replay.wait() == 0

    verdicts = read_verdicts(cluster.folder / "verdicts.csv", len(rows))
    died = [states["c"] for states in verdicts].index("unreachable")
    last_heard = max(epoch for epoch, states in enumerate(verdicts) if states["c"] != "unreachable")
    assert last_heard < len(rows) - 200
    for epoch, (row, states) in enumerate(zip(rows, verdicts)):
        voters = [name for name in NAMES if name != "c" or epoch < died]
        truth = {"c": "unreachable", **{name: true_state(row, name, voters) for name in voters}}
        # Around its death, some had the node's word for more epochs than others.
        near = died - 120 <= epoch <= last_heard + 120
        for name in NAMES:
            excused = (true_state(row, name), "unknown") if near else ()
            assert states[name] in (truth[name], *excused), epoch
    assert not list((cluster.folder / "tmp").iterdir())


def test_an_interrupted_replay_leaves_nothing_behind(cluster: Cluster) -> None:
    replay, _ = start_replay(cluster, wandering_rows(NAMES, 20000))
    daemons = children_of(replay.pid)
    replay.send(signal.SIGINT)
    assert replay.wait() == 1
    assert all(map(has_ended, daemons)) and not list((cluster.folder / "tmp").iterdir())


@pytest.mark.skipif(not LONG, reason="takes minutes; set ODDOUT_LONG=1")
def test_two_hundred_daemons_through_loss(cluster: Cluster) -> None:
    rows = wandering_rows([f"n{number}" for number in range(200)], 1000)
    names = list(rows[0])
    rings = {name: [names[(at + step) % len(names)] for step in (-4, -3, -2, -1, 1, 2, 3, 4)]
             for at, name in enumerate(names)}
    fleet = cluster.write_fleet(json.dumps({
        "epoch": "1s", "nodes": dict.fromkeys(names, {}),
        "monitors": {"heat": {"threshold": THRESHOLD, "min_support": 2, "neighbors": {"lists": rings}}}}))
    host = Host(cluster)
    host.firewall(arriving=lose(20))
    report = oddout("replay", write_rows(cluster, rows), "--fleet", fleet, "--live", "--json", "--verdicts",
                    cluster.folder / "verdicts.csv", prefix=host.prefix, timeout=600)
    truth = [{name: true_state(row, name, rings[name], needed=2) for name in names} for row in rows]
    assert read_verdicts(cluster.folder / "verdicts.csv", len(rows)) == truth
    print(f"{json.loads(report.stdout)['datagrams']} datagrams, {host.counters()[0][0]} dropped")
