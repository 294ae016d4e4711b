"""Gossip between real daemons, its settings, and what it costs in a replay."""
import json

import pytest

from gossip_cases import outlier_weight, replay_costs
from harness import oddout, wait_for
from harness_fleet import doctor, loopback, small_fleet, start, write

ROOMS = {room: [room + digit for digit in "1234"] for room in ("north", "east", "south", "west", "loft")}
SENSORS = sum(ROOMS.values(), [])


def set_readings(cluster, rest, **others):
    """One file for all, so that they change at one moment. `others` are rooms or sensors."""
    readings = {name: others.get(name, others.get(name[:-1], rest)) + number % 7 / 10
                for number, name in enumerate(SENSORS)}
    cluster.write("air.json", json.dumps(readings))


def unusual(picture):
    return [sensor["name"] for sensor in picture["unusual"]]


@pytest.mark.sanitized
def test_twenty_daemons_name_a_regional_event(cluster):
    set_readings(cluster, 20)
    nodes = {name: {"address": loopback(), "file": "air.json", "field": name} for name in SENSORS}
    fleet = small_fleet(epoch="200ms", groups=ROOMS, nodes=nodes, gossip={"spacing": "1s", "every": "1h"})
    coordinator, _ = start(cluster, fleet)
    calm = coordinator.wait_event("picture", sensors_judged=20)
    assert calm["mean"] == pytest.approx([20.285], abs=0.1) and unusual(calm) == []

    set_readings(cluster, 20, south=32)
    finding = coordinator.wait_event("finding", kind="regional_event", members=ROOMS["south"])
    assert "regional event: south1, south2, south3 and south4 agree" in finding["message"]
    wait_for(lambda: cluster.states() == dict.fromkeys(SENSORS, "agrees"), "agreement")
    picture = json.loads(oddout("status", cluster.fleet, "--survey", "--json").stdout)["gossip"]
    assert picture["generation"] > finding["generation"] and unusual(picture) == ROOMS["south"]
    assert picture["mean"] == pytest.approx([20.29], abs=0.1)
    assert [quantile["values"][0] > 30 for quantile in picture["quantiles"]] == [False] * 4 + [True]

    set_readings(cluster, 20, south=32, loft2=-5)
    coordinator.wait_event("finding", kind="isolated", members=["loft2"])

    coordinator.kill()
    set_readings(cluster, 25)

    def all_know():
        pictures = [daemon["picture"] for daemon in doctor(cluster.fleet)["daemons"] if daemon.get("picture")]
        return sum(abs(p["mean"][0] - 25.285) < 0.1 and not outlier_weight(p) for p in pictures) == 20
    wait_for(all_know, "a new picture at every node, without the coordinator")


@pytest.mark.parametrize("sensors", [5, 8])
def test_adds_at_most_3_percent_on_the_intel_trace(data, sensors):
    assert all(0 < share <= 0.03 for share in replay_costs(data, sensors))


@pytest.mark.parametrize("settings, status, message", [
    ({}, 0, "gossip\n  enabled: true\n  monitor: heat"),
    ("off", 0, "gossip\n  enabled: false"),
    ({"partners": "neighbors", "every": "1h"}, 0, "partners: neighbors"),
    ({"clusters": 101}, 2, "101 clusters cannot be sent in 1 dimension: the most is 100"),
    ({"position": True}, 2, "sensor 'a' has no position"),
    ({"monitor": "cold"}, 2, "no monitor named 'cold'")])
def test_settings(cluster, settings, status, message):
    done = oddout("check", write(cluster, small_fleet(gossip=settings)), status=status)
    assert message in done.stdout + done.stderr
