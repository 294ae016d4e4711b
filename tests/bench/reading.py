#!/usr/bin/python3
"""How `oddout replay` and `oddout suggest` grow with the rows of a long export. It takes about a minute."""
import math
import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from scale import cost_of
from harness import BUILD  # on the path that scale sets up

SENSORS = 10


def write_export(path: Path, rows: int) -> None:
    """`time,sensor,value` once a minute, with the days in random order."""
    chance = random.Random(rows)
    minutes = rows // SENSORS
    days = [range(start, min(start + 1440, minutes)) for start in range(0, minutes, 1440)]
    chance.shuffle(days)
    with path.open("w") as file:
        file.write("time,sensor,value\n")
        for minute in (minute for day in days for minute in day):
            time = f"{datetime(2024, 1, 1) + timedelta(minutes=minute):%F %T}"
            level = 20 + 3 * math.sin(2 * math.pi * minute / 1440)
            file.writelines(f"{time},room{n},{level + 0.3 * chance.random():.2f}\n" for n in range(SENSORS))


def main(path: Path) -> None:
    print("| Rows | File | `replay` | Memory | `suggest` | Memory |\n|--:|--:|--:|--:|--:|--:|")
    for rows in (100_000, 1_000_000, 10_000_000):
        write_export(path, rows)
        costs = [cost_of(BUILD / "oddout", command, path, runs=2) for command in ("replay", "suggest")]
        print(f"| {rows:,} | {path.stat().st_size / 2**20:.0f} MiB",
              *(f"| {cost.seconds:.2f} s | {cost.mebibytes:.0f} MiB" for cost in costs), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch) / "export.csv")
