#!/usr/bin/python3
"""How fast the coordinator stores a burst of reports, and answers with a year of history. About a minute."""
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Callable

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from harness import BUILD, Cluster, Process, free_port, oddout, resident_kib, wait_for  # noqa: E402
from harness_fleet import Settings, loopback, write  # noqa: E402
from harness_operator import fetch, stored  # noqa: E402

DAY_MS = 86_400_000
BURST = "tests/unit/coordinator/coordinator_burst"


def fleet_of(nodes: int, sensors_each: int) -> Settings:
    """A node's sensors are each other's neighbors."""
    port = free_port()
    names = {f"n{node}": [f"s{node}-{number}" for number in range(sensors_each)] for node in range(nodes)}
    return {"epoch": "2s", "heartbeat": 300, "gossip": "off", "defaults": {"generator": {"base": 20}},
            "coordinator": {"address": loopback(), "http": loopback()}, "groups": names,
            "nodes": {name: {"address": f"127.77.{number // 250}.{number % 250 + 1}:{port}",
                             "sensors": sensors}
                      for number, (name, sensors) in enumerate(names.items())},
            "monitors": {"heat": {"threshold": 2}}}


def processor_ms(process: Process) -> float:
    return int(Path(f"/proc/{process.pid}/schedstat").read_text().split()[0]) / 1e6


def burst(cluster: Cluster, nodes: int) -> None:
    write(cluster, fleet_of(nodes, 2))
    coordinator = cluster.coordinator()
    coordinator.wait_event("started")
    crowd = cluster.spawn("nodes", [BUILD / BURST, cluster.fleet])
    wait_for(lambda: crowd.text() or not crowd.running(), "the nodes to join", timeout=150)
    before_ms = processor_ms(coordinator)
    if crowd.wait(150) != 0:
        sys.exit(crowd.text())
    result, memory = crowd.events()[0], resident_kib(coordinator.pid)
    used_ms = processor_ms(coordinator) - before_ms
    coordinator.kill()
    (kept,), = stored(cluster, "SELECT count(DISTINCT sensor) FROM verdicts WHERE state = 'disagrees'")
    if (result["acknowledged"], kept) != (nodes, 2 * nodes):
        sys.exit(f"{result['acknowledged']} of {nodes} nodes had a receipt, and {kept} verdicts were stored")
    print(f"{nodes} nodes report within {result['sent_ms']} ms: all stored and acknowledged after "
          f"{result['stored_ms']} ms; the coordinator took {used_ms:.0f} ms of processor time "
          f"and {memory / 1024:.0f} MiB")


def add_a_year(path: Path) -> None:
    """Each sensor has a short disagreement every day, and an incident every month."""
    first_ms = int(time.time() * 1000) - 365 * DAY_MS
    with closing(sqlite3.connect(path)) as store, store:
        store.executescript(f"""
            DELETE FROM runs;
            CREATE TEMP TABLE days AS WITH RECURSIVE counted(day) AS (
                SELECT 0 UNION ALL SELECT day + 1 FROM counted WHERE day < 364)
                SELECT day, {first_ms} + day * {DAY_MS} AS ms FROM counted;
            INSERT INTO runs SELECT id, ms + 600000 * ended, 2 - ended, 0, day < 364 OR NOT ended
                FROM subjects CROSS JOIN days CROSS JOIN (SELECT 0 AS ended UNION ALL SELECT 1);
            INSERT INTO incidents SELECT NULL, id, 0, sensor, NULL, 'n0', ms, ms + 600000, ms + 900000, 1, ''
                FROM days CROSS JOIN subjects WHERE day % 30 = id % 30;
            UPDATE incidents SET body = json_object('incident', id, 'kind', 'disagrees',
                'standing', 'cleared', 'text', sensor || ' disagrees since 03:12: -9.4, ' ||
                'neighbors -18.3 to -17.9; 0 of 9 within 2.0, 3 needed',
                'monitor', 'heat', 'sensor', sensor, 'node', node, 'since_ms', since_ms, 'until_ms', until_ms,
                'closed_ms', closed_ms);
            UPDATE subjects SET evidence = json_object('time_ms', {first_ms}, 'values', json_array(20.25));
            """)


def get(address: str, path: str) -> None:
    status, body = fetch(f"http://{address}{path}")
    if status != 200:
        sys.exit(f"{path}: {body}")


def report(label: str, action: Callable[[], object], coordinator: Process) -> None:
    times, before = [], processor_ms(coordinator)
    for _ in range(9):
        began = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - began))
    print(f"  {label:32} {statistics.median(times):7.1f} ms; the coordinator's processor time "
          f"{(processor_ms(coordinator) - before) / 9:6.1f} ms")


def year(cluster: Cluster, sensors: int) -> None:
    fleet = fleet_of(sensors // 10, 10)
    write(cluster, fleet)
    maker = cluster.coordinator()
    maker.wait_event("started")
    maker.stop()
    add_a_year(cluster.folder / "oddout.db")
    address, began = fleet["coordinator"]["http"], time.perf_counter()
    coordinator = cluster.coordinator()
    wait_for(lambda: fetch(f"http://{address}/healthz")[0] == 200)
    megabytes = (cluster.folder / "oddout.db").stat().st_size / 1e6
    print(f"{sensors} sensors, a year of history in {megabytes:.0f} MB: "
          f"started in {1000 * (time.perf_counter() - began):.0f} ms")
    time.sleep(3)  # the first changes after a start are no part of a steady answer
    subjects = ",".join(map(str, range(20)))
    strips = f"/api/strips?cells=360&from={int(time.time()) - 30 * 86400}&subjects={subjects}"
    report("oddout status", lambda: oddout("status", cluster.fleet), coordinator)
    report("oddout status --json", lambda: oddout("status", cluster.fleet, "--json"), coordinator)
    report("oddout history --sensor", lambda: oddout("history", cluster.fleet, "--sensor", "s1-1"),
           coordinator)
    report("oddout history --since 7d", lambda: oddout("history", cluster.fleet, "--since", "7d"),
           coordinator)
    report("/api/status", lambda: get(address, "/api/status"), coordinator)
    report("/metrics", lambda: get(address, "/metrics"), coordinator)
    report("a page of strips over 30 days", lambda: get(address, strips), coordinator)


def main() -> None:
    subprocess.run(["ninja", "-C", BUILD, BURST], stdout=subprocess.DEVNULL, check=True)
    for measure, size in (burst, 1000), (burst, 10000), (year, 100), (year, 1000), (year, 10000):
        with tempfile.TemporaryDirectory() as folder:
            cluster = Cluster(Path(folder))
            try:
                measure(cluster, size)
            finally:
                for process in cluster.processes:
                    process.kill()


if __name__ == "__main__":
    main()
