"""One setting of the traffic benchmark, and what `oddout replay` makes of it."""
import csv
import functools
import json
import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Callable, Iterable

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from harness import oddout  # noqa: E402

UNICAST_MODES = ("simple", "convex", "autobalance", "convex-autobalance")
PAPER_MODES = (*UNICAST_MODES, "broadcast")
TRANSPORTS = ("unicast", "multicast")

Report = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    trace: Path
    sensors: int
    window: int
    measure: str
    threshold: float
    support: int  # 0 for the pair query
    first_column: int = 0
    mode: str = "witness"
    transport: str = "unicast"
    heartbeat: str = "off"
    loss: float = 0

    def __str__(self) -> str:
        return f"{self.trace.stem}, {self.sensors} × {self.window}, {self.measure} {self.threshold:g}"

    def query(self) -> str:
        return "outliers" if self.support else "pairs"

    def in_mode(self, mode: str) -> "Setting":
        return replace(self, mode=mode, transport="multicast" if mode == "broadcast" else "unicast")

    def by(self, transport: str) -> "Setting":
        return replace(self, transport=transport)


def run_replay(setting: Setting, *more: object) -> Report:
    with setting.trace.open() as file:
        names = next(csv.reader(file))[1 + setting.first_column:][:setting.sensors]
    query = ("--min-support", setting.support) if setting.support else ("--pairs",)
    done = oddout("replay", setting.trace, "--sensors", ",".join(names), "--window", setting.window,
                  "--measure", setting.measure, "--threshold", setting.threshold, *query,
                  "--mode", setting.mode, "--transport", setting.transport, "--heartbeat", setting.heartbeat,
                  "--loss", setting.loss, "--seed", 1, "--json", *more)
    report: Report = json.loads(done.stdout)
    return report


@functools.cache
def replay(setting: Setting) -> Report:
    return run_replay(setting)


def messages(setting: Setting) -> int:
    return int(replay(setting)["messages"])


def contenders(setting: Setting) -> dict[str, Setting]:
    ours = {f"witness, {transport}": setting.by(transport) for transport in TRANSPORTS}
    return {mode: setting.in_mode(mode) for mode in PAPER_MODES} | ours


def replay_ahead(settings: Iterable[Setting]) -> None:
    """Fills the cache, on all processors."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(replay, set(settings)))


def paper_best(counts: Callable[[str], int], transport: str) -> int:
    return counts("broadcast") if transport == "multicast" else min(map(counts, UNICAST_MODES))


def read_baseline(data: Path) -> dict[Setting, dict[str, int]]:
    """The messages of the paper's modes in an independent model."""
    with (data / "paper-baseline.csv").open() as file:
        return {
            Setting(data / "traces" / f"{row['trace']}.csv", int(row["sensors"]), int(row["window"]),
                    row["measure"], float(row["threshold"]), int(row["min_support"])):
            {mode: int(row[mode]) for mode in PAPER_MODES}
            for row in csv.DictReader(file)}


def write_trace(path: Path, rows: list[list[float]]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["epoch", *(f"s{i}" for i in range(len(rows[0])))])
        writer.writerows([epoch, *row] for epoch, row in enumerate(rows))
    return path


def hovering(folder: Path, sensors: int, epochs: int) -> Setting:
    """Two halves a threshold apart that jump about together: no zone lasts, and verdicts keep changing."""
    draw = random.Random(1)
    rows = []
    for _ in range(epochs):
        level = draw.uniform(0, 100)
        rows.append([round(level + i % 2 + draw.uniform(-0.01, 0.01), 4) for i in range(sensors)])
    return Setting(write_trace(folder / "hovering.csv", rows), sensors, 1, "linf", 1, sensors * 3 // 4 - 1)


def message_bound(setting: Setting) -> int:
    """For one epoch without loss. An end announces once, and again only to start watching a link."""
    nodes, neighbors = setting.sensors, setting.sensors - 1
    announcements = neighbors if setting.transport == "unicast" else 1
    return nodes * (announcements + (neighbors if setting.support else 0) + 1)
