"""Small fast fleets, readings for them, and the verdicts that those readings must get."""
import json
import random
import time
from pathlib import Path
from typing import Any, Iterable, Optional, Sequence

from harness import Cluster, Event, Process, free_port, oddout, wait_for

EPOCH_MS = 50
THRESHOLD = 2

Settings = dict[str, Any]
Row = dict[str, float]


def loopback() -> str:
    return f"127.0.0.1:{free_port()}"


def steady_node(value: float = 20) -> Settings:
    return {"address": loopback(), "generator": {"base": value, "swing": 0, "noise": 0}}


def small_fleet(names: Iterable[str] = "abcd", **settings: object) -> Settings:
    """Each node has one sensor of its own name that reads 20, and needs one similar neighbor."""
    return {"epoch": f"{EPOCH_MS}ms", "heartbeat": 6, "raise_after": "200ms", "clear_after": "200ms",
            "coordinator": {"address": loopback(), "http": loopback(), "store": "off"},
            "nodes": {name: steady_node() for name in names},
            "monitors": {"heat": {"threshold": THRESHOLD, "min_support": 1}}, **settings}


def write(cluster: Cluster, fleet: Settings, name: str = "fleet.yaml") -> Path:
    return cluster.write_fleet(json.dumps(fleet, indent=1), name)


def with_nodes_hidden(fleet: Settings) -> Settings:
    """For a coordinator or an operator that cannot reach the nodes at their own addresses."""
    hidden = {name: {**node, "address": loopback()} for name, node in fleet["nodes"].items()}
    return {**fleet, "nodes": hidden}


def start(cluster: Cluster, fleet: Settings,
          prefix: Sequence[str] = ()) -> tuple[Process, dict[str, Process]]:
    write(cluster, fleet)
    coordinator = cluster.coordinator(prefix=prefix)
    coordinator.wait_event("started")
    return coordinator, {name: cluster.node(name, prefix=prefix) for name in fleet["nodes"]}


def wait_states(cluster: Cluster, prefix: Sequence[str] = (), **wanted: str) -> None:
    wait_for(lambda: wanted.items() <= cluster.states(prefix).items(), f"the states {wanted}")


def wait_agreement(cluster: Cluster, names: Iterable[str] = "abcd", prefix: Sequence[str] = ()) -> None:
    wait_states(cluster, prefix, **dict.fromkeys(names, "agrees"))


def node_status(cluster: Cluster, name: str) -> Event:
    return next((node for node in cluster.status().get("nodes", []) if node["name"] == name), {})


def doctor(fleet: Path, prefix: Sequence[str] = ()) -> Event:
    done = oddout("doctor", fleet, "--json", status=None, prefix=prefix)
    report: Event = json.loads(done.stdout)
    assert done.returncode == (0 if report["healthy"] else 1)
    return report


def problems(fleet: Path, prefix: Sequence[str] = ()) -> dict[tuple[str, str], str]:
    """What the doctor wants fixed, by name and topic."""
    return {(found["name"], found["topic"]): found["text"]
            for found in doctor(fleet, prefix)["findings"] if found["problem"]}


def current_epoch() -> int:
    return int(time.time() * 1000) // EPOCH_MS


def wandering_rows(names: Sequence[str], count: int, seed: int = 1) -> list[Row]:
    """Readings that keep crossing the threshold, in quarters so that ties are exact."""
    generator = random.Random(seed)
    rows = [dict.fromkeys(names, 20.0)]
    while len(rows) < count:
        rows.append({name: min(24, max(16, value + generator.choice([-1, -0.25, 0, 0, 0.25, 1])))
                     for name, value in rows[-1].items()})
    return rows


def write_rows(cluster: Cluster, rows: Sequence[Row]) -> Path:
    lines: list[list[object]] = [["epoch", *rows[0]]]
    lines += ([number, *row.values()] for number, row in enumerate(rows))
    return cluster.write("rows.csv", "".join(",".join(map(str, line)) + "\n" for line in lines))


def true_state(row: Row, name: str, voters: Optional[Iterable[str]] = None, needed: int = 1) -> str:
    others = [row[other] for other in (row if voters is None else voters) if other != name]
    if len(others) < needed:
        return "unjudged"
    return "agrees" if sum(abs(row[name] - value) <= THRESHOLD for value in others) >= needed else "disagrees"


class TracedFleet:
    """A fleet that plays wandering readings by the clock, so a restarted node goes on at the right row."""

    def __init__(self, cluster: Cluster, fleet: Settings, row_count: int = 4000) -> None:
        self.cluster, self.names = cluster, list(fleet["nodes"])
        self.rows = wandering_rows(self.names, row_count)
        self.first_epoch = current_epoch()
        trace = {"file": str(write_rows(cluster, self.rows)), "start": self.first_epoch * EPOCH_MS}
        for node in fleet["nodes"].values():
            del node["generator"]
            node["trace"] = trace

    def wait_judged(self, prefix: Sequence[str] = ()) -> int:
        """Waits until every sensor has a verdict, and gives an epoch in which all nodes run."""
        wait_for(lambda: set(self.cluster.states(prefix).values() or ["unknown"]) <= {"agrees", "disagrees"},
                 "the first verdicts")
        return current_epoch()

    def wait_confirmed(self, more_epochs: int, prefix: Sequence[str] = ()) -> int:
        """Lets some epochs pass, waits until all up to there are confirmed, and gives the last."""
        last = current_epoch() + more_epochs

        def confirmed() -> bool:
            sensors = self.cluster.status(prefix).get("sensors", [])
            return bool(sensors) and all((sensor["confirmed_epoch"] or 0) >= last for sensor in sensors)
        wait_for(confirmed, f"the confirmation of epoch {last}")
        return last

    def logged(self, coordinator: Process, first: int, last: int) -> dict[int, dict[str, str]]:
        """The states in each epoch, as the coordinator's log leaves them."""
        states = {epoch: dict.fromkeys(self.names, "unknown") for epoch in range(first, last + 1)}
        for line in coordinator.events():
            if "first_epoch" in line and "was" in line:
                for epoch in range(max(first, line["first_epoch"] or 0),
                                   min(last, line["last_epoch"] or last) + 1):
                    states[epoch][line["sensor"]] = line["state"]
        return states

    def truth(self, epoch: int, voters: Optional[Iterable[str]] = None) -> dict[str, str]:
        among = list(self.names if voters is None else voters)
        return {name: true_state(self.rows[epoch - self.first_epoch], name, among) for name in among}

    def assert_exact(self, coordinator: Process, first: int, last: int) -> None:
        logged = self.logged(coordinator, first, last)
        assert logged == {epoch: self.truth(epoch) for epoch in logged}
        assert any("disagrees" in states.values() for states in logged.values())
