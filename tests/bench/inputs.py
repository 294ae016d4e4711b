#!/usr/bin/python3
"""What reading a fleet file and taking live readings cost. It takes about a minute."""
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Callable

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from footprint import new_cluster  # noqa: E402
from harness import BUILD, Cluster, Process, oddout, resident_kib, wait_for  # noqa: E402
from harness_feeds import Broker, send  # noqa: E402
from harness_fleet import Settings, loopback, small_fleet, write  # noqa: E402

MESSAGES = 20_000


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_of(process: Process) -> float:
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat")) / 1e9


def fleet_file(count: int) -> None:
    """One sensor a node, each with its 8 nearest."""
    place = random.Random(1).random
    nodes = {f"n{i}": {"position": [place(), place()]} for i in range(count)}
    with new_cluster() as cluster:
        fleet = write(cluster, {"coordinator": {"address": "127.0.0.1:1"}, "gossip": "off", "nodes": nodes,
                                "defaults": {"unit": "C", "generator": {}},
                                "monitors": {"heat": {"threshold": 2, "neighbors": {"nearest": 8}}}})
        before = children_seconds()
        oddout("check", fleet)
        print(f"check, {count} sensors: {(children_seconds() - before) * 1000:.0f} ms of CPU")


def start_node(cluster: Cluster, source: Settings, count: int, epoch: str, **options: object) -> Process:
    sensors = {f"s{i}": {"position": i} for i in range(count)}
    write(cluster, small_fleet(epoch=epoch, heartbeat="off", gossip="off",
                               nodes={"gateway": {"address": loopback(), "sensors": sensors, **source}},
                               monitors={"heat": {"threshold": 2, "neighbors": {"nearest": 2}}}))
    cluster.coordinator()
    node = cluster.spawn("gateway", [BUILD / "oddout-node", cluster.fleet, "gateway", "--json"],
                         stdin=subprocess.PIPE, **options)
    node.wait_event("joined")
    return node


def flood(label: str, count: int, source: Settings, line: Callable[[int], str]) -> None:
    """A bad last line shows in the log when all have been taken."""
    with new_cluster() as cluster:
        broker = Broker(cluster, "allow_anonymous true\nmax_queued_messages 0\n")
        if "mqtt" in source:
            broker.start()
            source = {**source, "mqtt": {**source["mqtt"], "broker": broker.address}}
        log = cluster.write("log.csv", "sensor,value\n")
        node = start_node(cluster, source, count, "1s")
        text = "".join(line(i % count) + "\n" for i in range(MESSAGES)) + "bad\n"
        if "mqtt" in source:
            node.wait_event("subscribed")
        before = seconds_of(node)
        if "mqtt" in source:
            subprocess.run(["mosquitto_pub", "-h", "127.0.0.1", "-p", str(broker.port), "-l", "-t",
                            f"t/s{count - 1}"], input=text.encode(), check=True)
        elif "csv" in source:
            with log.open("a") as file:
                file.write(text)
        else:
            send(node, text)
        node.wait_event("bad_reading")
        print(f"{label}, {count} sensors: {(seconds_of(node) - before) / MESSAGES * 1e6:.1f} us a message")


def quiet(label: str, source: Settings) -> None:
    with new_cluster() as cluster:
        broker = Broker(cluster)
        broker.start()
        if "mqtt" in source:
            source = {"mqtt": {**source["mqtt"], "broker": broker.address}}
        for name in ["s0", "s1"]:
            cluster.write(name, "20\n")
        cluster.write("log.csv", "s0,s1\n")
        counter = cluster.write("counter", "\0" * 8)
        preload = str(cluster.folder / "count.so")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", preload,
                        Path(__file__).with_name("count_allocations.c")], check=True)
        node = start_node(cluster, source, 2, "20ms",
                          env={**os.environ, "LD_PRELOAD": preload, "ALLOCATION_COUNTER": str(counter)})

        def allocations() -> int:
            return int.from_bytes(counter.read_bytes(), sys.byteorder)
        wait_for(allocations)
        time.sleep(2)
        before, seconds = allocations(), seconds_of(node)
        time.sleep(2)
        print(f"quiet {label}, 2 sensors: {(allocations() - before) / 100:g} allocations and "
              f"{(seconds_of(node) - seconds) * 1e4:.0f} us an epoch, {resident_kib(node.pid)} KiB resident")


def main() -> None:
    for count in [1000, 10_000]:
        fleet_file(count)
    for count in [100, 1000]:
        picked = {"match": {"sensor": "{sensor}"}}
        flood("JSON lines", count, {"stdin": True, **picked}, lambda i: f'{{"sensor":"s{i}","value":20.5}}')
        flood("Influx lines", count, {"stdin": True, **picked}, lambda i: f"air,sensor=s{i} value=20.5")
        flood("CSV rows", count, {"csv": "log.csv", **picked}, lambda i: f"s{i},20.5")
        flood("MQTT", count, {"mqtt": {"subscribe": "#", "topic": "t/{sensor}"}}, lambda _: '{"value":20.5}')
    quiet("generator", {"generator": {}})
    quiet("file", {"file": "{sensor}"})
    quiet("CSV", {"csv": "log.csv"})
    quiet("standard input", {"stdin": True, "field": "{sensor}"})
    quiet("MQTT", {"mqtt": {"topic": "{sensor}"}})


if __name__ == "__main__":
    main()
