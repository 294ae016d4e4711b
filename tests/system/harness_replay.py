"""Running `oddout replay` and reading back what it wrote."""
import csv
import json
from pathlib import Path
from typing import Any, NamedTuple, Optional

from harness import oddout


class Replayed(NamedTuple):
    summary: dict[str, Any]
    verdicts: list[list[str]]
    readings: dict[str, list[Optional[float]]]


def rows_of(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def replay(folder: Path, *arguments: object, **options: Any) -> Replayed:
    verdicts, readings = folder / "out-verdicts.csv", folder / "out-readings.csv"
    done = oddout("replay", *arguments, "--json", "--verdicts", verdicts, "--readings", readings, **options)
    summary = json.loads(done.stdout)
    columns = list(zip(*rows_of(readings)))[2 if summary["start"] else 1:]
    return Replayed(summary, rows_of(verdicts)[1:],
                    {name: [float(cell) if cell else None for cell in cells] for name, *cells in columns})


def saved(path: Path, text: str) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode("utf-8", "surrogateescape"))
    return path


def refusal(*arguments: object, **options: Any) -> str:
    return oddout("replay", *arguments, status=2, **options).stderr
