#!/usr/bin/python3
"""How `oddout replay` grows with epochs and with sensors. It takes about two minutes."""
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from harness import BUILD  # noqa: E402

THRESHOLD, SUPPORT = 2, 3


class Cost(NamedTuple):
    seconds: float
    mebibytes: float
    output: str


def cost_of(*command: object, runs: int = 3) -> Cost:
    """The fastest of a few runs, by the wall clock."""
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, command
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, output))
    return min(costs)


def write_readings(path: Path, sensors: int, epochs: int) -> None:
    """A daily swing, a slow wander of each sensor's own that now and then makes it an outlier, and noise."""
    chance = random.Random(sensors)
    offsets = [chance.gauss(0, 0.7) for _ in range(sensors)]
    with path.open("w") as file:
        print("epoch", *(f"s{i}" for i in range(sensors)), sep=",", file=file)
        for epoch in range(epochs):
            level = 20 + 3 * math.sin(2 * math.pi * epoch / 2880)
            offsets = [0.9997 * offset + 0.06 * (chance.random() - 0.5) for offset in offsets]
            cells = [f"{level + offset + 0.05 * (chance.random() - 0.5):.2f}" for offset in offsets]
            file.write(f"{epoch},{','.join(cells)}\n")


def replay(path: Path, *flags: object, runs: int = 3) -> Cost:
    return cost_of(BUILD / "oddout", "replay", path, "--threshold", THRESHOLD, "--min-support", SUPPORT,
                   "--json", *flags, runs=runs)


def many_epochs(folder: Path) -> None:
    brute_force = folder / "brute_force"
    subprocess.run(["cc", "-O2", "-o", brute_force, Path(__file__).with_name("brute_force.c")], check=True)
    print("| Epochs of 8 sensors | Brute force | `replay` | Ratio | Memory |\n|--:|--:|--:|--:|--:|")
    for epochs in (100_000, 1_000_000):
        write_readings(folder / "long.csv", 8, epochs)
        plain = cost_of(brute_force, folder / "long.csv", THRESHOLD, SUPPORT)
        ours = replay(folder / "long.csv")
        assert json.loads(ours.output)["states"].get("disagrees", 0) == int(plain.output)
        print(f"| {epochs:,} | {plain.seconds:.2f} s | {ours.seconds:.2f} s "
              f"| {ours.seconds / plain.seconds:.1f} | {ours.mebibytes:.0f} MiB |", flush=True)


def many_sensors(folder: Path) -> None:
    """On a circle, so that each has exactly 8 nearest neighbors."""
    print("\n| Sensors, 1,000 epochs | Time | For each sensor | Memory |\n|--:|--:|--:|--:|")
    for sensors in (100, 1_000, 10_000):
        write_readings(folder / "wide.csv", sensors, 1_000)
        angles = [2 * math.pi * i / sensors for i in range(sensors)]
        (folder / "places.txt").write_text(
            "".join(f"s{i} {1e3 * math.cos(a):.6f} {1e3 * math.sin(a):.6f}\n" for i, a in enumerate(angles)))
        ours = replay(folder / "wide.csv", "--positions", folder / "places.txt", "--nearest", 8,
                      runs=1 if sensors > 1_000 else 3)
        print(f"| {sensors:,} | {ours.seconds:.2f} s | {ours.seconds / sensors * 1e3:.2f} ms "
              f"| {ours.mebibytes:.0f} MiB |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        many_epochs(Path(scratch))
        many_sensors(Path(scratch))
