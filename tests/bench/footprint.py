#!/usr/bin/python3
"""What a node costs its host, and how soon a verdict is in the log. It takes about two minutes."""
import contextlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from harness import Cluster, free_port, resident_kib  # noqa: E402
from harness_fleet import loopback, small_fleet, start, wait_agreement, write, write_rows  # noqa: E402
from harness_network import Host  # noqa: E402

NINE = "abcdefghi"
COLLECTD = """
Hostname "bench"
Interval 1
BaseDir "{folder}"
LoadPlugin load
LoadPlugin network
<Plugin network>
  Server "127.0.0.1" "{port}"
</Plugin>
"""


@contextlib.contextmanager
def new_cluster() -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(Path(folder))
        try:
            yield cluster
        finally:
            for process in cluster.processes:
                process.kill()


def memory_text(pid: int) -> str:
    own = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Anonymous:")[1].split()[0]
    peak = Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]
    return f"{resident_kib(pid)} KiB resident, {own} KiB of it not shared code; peak {peak} KiB"


def measure_memory(cluster: Cluster) -> None:
    """Short epochs fill the history, so this is the size at which a node stays."""
    fleet = small_fleet(NINE, epoch="4ms", heartbeat=60)
    for node in fleet["nodes"].values():
        node["generator"].update(noise=0.3, swing=2, period="10s")
    fleet["nodes"]["a"] = {"address": loopback(), "file": str(cluster.write("reading", "20.5\n"))}
    del fleet["monitors"]["heat"]["min_support"]
    _, nodes = start(cluster, fleet)
    program = shutil.which("collectd", path="/usr/sbin")
    settings = cluster.write("collectd.conf", COLLECTD.format(folder=cluster.folder, port=free_port()))
    collectd = cluster.spawn("collectd", [program, "-f", "-C", settings]) if program else None
    time.sleep(30)
    print("node with 8 neighbors that reads a file:", memory_text(nodes["a"].pid))
    print("the same with generated readings:", memory_text(nodes["b"].pid))
    print("collectd with one reading:",
          memory_text(collectd.pid) if collectd else "skipped; install collectd-core")


def wake_ups(pid: int) -> int:
    return sum(int(count) for status in Path(f"/proc/{pid}/task").glob("*/status")
               for count in re.findall(r"^voluntary_ctxt_switches:\s*(\d+)", status.read_text(), re.M))


def measure_quiet_epochs(cluster: Cluster, epoch_ms: int = 50, epochs: int = 200) -> None:
    library, counter = cluster.folder / "count.so", cluster.write("allocations", "\0" * 8)
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("count_allocations.c")],
                   check=True)
    host = Host(cluster)
    host.firewall(leaving="meta l4proto udp counter;")
    write(cluster, small_fleet(NINE, epoch=f"{epoch_ms}ms", heartbeat=20000, history=80000))
    cluster.coordinator(prefix=host.prefix)
    for name in NINE[1:]:
        cluster.node(name, prefix=host.prefix)
    node = cluster.node("a", prefix=[*host.prefix, "env", f"LD_PRELOAD={library}"],
                        env={**os.environ, "ALLOCATION_COUNTER": str(counter)})
    wait_agreement(cluster, NINE, host.prefix)
    time.sleep(3)

    def counts() -> list[float]:
        datagrams = host.counters()[0][0]
        return [time.time() * 1000 // epoch_ms, wake_ups(node.pid),
                int.from_bytes(counter.read_bytes(), sys.byteorder), datagrams]

    before = counts()
    assert before[2] > 0, "allocations are not being counted"
    time.sleep(epochs * epoch_ms / 1000)
    passed, woke, allocated, sent = (after - earlier for earlier, after in zip(before, counts()))
    print(f"{passed:.0f} quiet epochs: {woke} wake-ups, {allocated} allocations, {sent} datagrams")


def measure_latency(cluster: Cluster, epoch_ms: int, changes: int) -> None:
    """In each epoch one sensor leaves the others, or comes back. The store is on disk."""
    names, first = NINE[:8], int(time.time() * 1000 + 3000) // epoch_ms
    rows = [{name: 30.0 if row % 2 and name == names[row // 2 % 8] else 20.0 for name in names}
            for row in range(changes + 10)]
    fleet = small_fleet(names, epoch=f"{epoch_ms}ms", heartbeat=60, raise_after="1h")
    del fleet["coordinator"]["store"], fleet["monitors"]["heat"]["min_support"]
    trace = {"file": str(write_rows(cluster, rows)), "start": first * epoch_ms}
    fleet["nodes"] = {name: {"address": loopback(), "trace": trace} for name in names}
    write(cluster, fleet)
    log = cluster.coordinator(stdout=subprocess.PIPE).popen.stdout
    assert log
    for name in names:
        cluster.node(name)
    delays_ms: dict[int, float] = {}
    while len(delays_ms) < changes:
        line, now_ms = json.loads(log.readline()), time.time() * 1000
        if {line.get("state"), line.get("was")} == {"agrees", "disagrees"}:
            delays_ms.setdefault(line["first_epoch"], now_ms - line["first_epoch"] * epoch_ms)
    percentiles = statistics.quantiles(delays_ms.values(), n=100, method="inclusive")
    print(f"start of a {epoch_ms} ms epoch to the log line, {changes} changes:",
          f"median {percentiles[49]:.0f} ms, 99th percentile {percentiles[98]:.0f} ms")


def main() -> None:
    with new_cluster() as cluster:
        measure_memory(cluster)
    with new_cluster() as cluster:
        measure_quiet_epochs(cluster)
    for epoch_ms, changes in ((200, 200), (2000, 20)):
        with new_cluster() as cluster:
            measure_latency(cluster, epoch_ms, changes)


if __name__ == "__main__":
    main()
