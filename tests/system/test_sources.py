"""Live readings through real daemons, to the states that an operator sees."""
import os
import time
from pathlib import Path

import pytest

from harness import Cluster, children_of, has_ended, wait_for
from harness_feeds import feed_until, incidents, send, send_values, start_gateway
from harness_fleet import wait_agreement, wait_states

BY_NAME = {"stdin": True, "field": "{sensor}"}


def test_three_reset_probes_do_not_accuse_the_fourth(cluster: Cluster) -> None:
    _, node = start_gateway(cluster, {**BY_NAME, "unit": "C", "sensors": list("abcd")})
    send_values(node, a=4.1, b=4.1, c=4.1, d=4.2)
    wait_agreement(cluster)
    send_values(node, a=85.0, b=85.0, c=85.0, d=4.2)
    wait_states(cluster, a="invalid", b="invalid", c="invalid", d="unjudged")
    wait_for(lambda: {(name, "invalid") for name in "abc"} <= incidents(cluster))
    assert ("d", "disagrees") not in incidents(cluster)

    send_values(node, a=84.8, b=84.8, c=84.8, d=84.8)
    send_values(node, a=85.0, b=85.0, c=85.0, d=85.0)
    wait_agreement(cluster)


def test_stuck_sensors_give_no_support_but_zero_may_last(cluster: Cluster) -> None:
    _, node = start_gateway(cluster, {**BY_NAME, "stuck_after": "300ms", "sensors": list("abcdxy")},
                            neighbors={"lists": {"a": list("bcd"), "b": list("cd"), "c": "d", "x": "y"}})
    feed_until(cluster, lambda: send_values(node, a=99.9, b=99.9, c=99.9, d=55 + time.time() % 30, x=0, y=0),
               {"a": "invalid", "b": "invalid", "c": "invalid", "d": "unjudged", "x": "agrees"})


def test_sensors_of_different_pace_are_compared_by_their_held_readings(cluster: Cluster) -> None:
    _, node = start_gateway(cluster, {**BY_NAME, "sensors": {"a": {}, "b": {}, "c": {"max_age": "2h"}}})
    send_values(node, a=20, b=20, c=20)
    wait_agreement(cluster, "abc")
    feed_until(cluster, lambda: send_values(node, a=30), {"a": "disagrees", "b": "agrees", "c": "agrees"})
    wait_for(lambda: ("a", "disagrees") in incidents(cluster))
    assert {found for found in incidents(cluster) if found[1] == "disagrees"} == {("a", "disagrees")}


def test_a_tolerance_grows_with_the_reading(cluster: Cluster) -> None:
    _, node = start_gateway(cluster, {**BY_NAME, "sensors": list("abc")}, threshold=5, tolerance="30%")
    for agreeing in [(1, 3, 4), (300, 340, 380)]:
        send_values(node, **dict(zip("abc", agreeing)))
        wait_agreement(cluster, "abc")
        send_values(node, a=0, b=150, c=160)
        wait_states(cluster, a="disagrees", b="agrees", c="agrees")


@pytest.mark.sanitized
def test_a_bad_line_costs_only_itself(cluster: Cluster) -> None:
    steady = {"generator": {"base": 21.5}}
    _, node = start_gateway(cluster, {"sensors": {"a": {"stdin": True}, "b": steady, "c": steady}},
                            threshold=0.01)
    bad = ["???", "nan", "None", "", "21,5", "1e999", "9" * 200_000, "\x1b[2J"]
    send(node, "\n".join(bad * 5) + "\n")
    node.wait_event("bad_reading")
    wait_states(cluster, a="stale", b="agrees")
    send(node, "21.5\n")
    wait_agreement(cluster, "abc")
    assert len(node.events("bad_reading")) <= 10
    assert node.stop() == 0
    assert node.events("source_totals")[0]["rejected"] == len(bad) * 5
    assert "\x1b" not in node.text()


@pytest.mark.sanitized
def test_hung_sources_delay_neither_the_others_nor_the_exit(cluster: Cluster) -> None:
    for name in "uvwxyz":
        os.mkfifo(cluster.folder / name)
    cluster.write("log.csv", "time,b\n")
    sensors = {"a": {}, "b": {"csv": "log.csv"}, "c": {"command": "echo 20"},
               "d": {"command": "trap '' TERM; sleep 600"}, **{name: {} for name in "uvwxyz"}}
    _, node = start_gateway(cluster, {"file": "{sensor}", "sensors": sensors}, min_support=1)

    def feed(value: int) -> None:
        cluster.write("a", f"{value}\n")
        with (cluster.folder / "log.csv").open("a") as log:
            log.write("0,20\n")
    feed_until(cluster, lambda: feed(20), {"a": "agrees", "b": "agrees", "c": "agrees", "d": "stale"})
    feed_until(cluster, lambda: feed(30), {"a": "disagrees", "z": "stale"})
    assert "mosquitto" not in Path(f"/proc/{node.pid}/maps").read_text()
    assert "libssl" not in Path(f"/proc/{node.pid}/maps").read_text()
    children = children_of(node.pid)
    assert children and node.stop() == 0
    wait_for(lambda: all(map(has_ended, children)), "the commands to end")


def test_a_followed_csv_is_mapped_afresh(cluster: Cluster) -> None:
    log = cluster.write("log.csv", "a,b,c\n")
    start_gateway(cluster, {"csv": "log.csv", "sensors": list("abc")})

    def append() -> None:
        with log.open("a") as file:
            file.write("20,20,30\n")
    feed_until(cluster, append, {"a": "agrees", "c": "disagrees"})
    log.write_text("c,b,a\n20,20,30\n")
    wait_states(cluster, a="disagrees", c="agrees")
    log.rename(log.with_suffix(".1"))
    log.write_text("a,c,b\n20,20,30\n")
    wait_states(cluster, a="agrees", b="disagrees")


def test_a_dead_writer_on_a_fuse_disk_is_no_steady_sensor(cluster: Cluster) -> None:
    disk, mounted = cluster.folder / "disk", cluster.folder / "mounted"
    disk.mkdir()
    mounted.mkdir()
    for name in "abc":
        (disk / name).write_text("20\n")
    os.utime(disk / "a", (1000, 1000))
    bindfs = cluster.spawn("bindfs", ["bindfs", "-f", "--no-allow-other", disk, mounted])
    wait_for(lambda: mounted.is_mount() or not bindfs.running())
    if not bindfs.running():
        pytest.skip("this machine allows no FUSE mounts")
    try:
        sensors = {name: {"file": f"mounted/{name}"} for name in "abc"}
        start_gateway(cluster, {"max_age": "1h", "sensors": sensors})
        wait_states(cluster, a="stale", b="agrees", c="agrees")
    finally:
        bindfs.stop()
