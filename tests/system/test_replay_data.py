"""Real exports, each checked against a plain parse that knows its format."""
import csv
import gzip
import io
from datetime import datetime, timezone

import pytest

from harness import oddout
from harness_replay import refusal, replay


def table(path, delimiter=",", skip=0):
    raw = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return list(csv.reader(io.StringIO(raw.decode("utf-8-sig")), delimiter=delimiter))[skip:]


def check(got, readings):
    """Each epoch with readings of a sensor must hold the last of them. A reading is (sensor, time, value)."""
    def epoch(time):
        seconds = time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp()
        return round(seconds * 1000) // got.summary["epoch_ms"]
    readings = sorted(readings, key=lambda reading: reading[1])
    first = epoch(readings[0][1])
    assert first == epoch(datetime.fromisoformat(got.summary["start"].rstrip("Z")))
    assert got.summary["epochs"] == epoch(readings[-1][1]) - first + 1
    expected = {(name, epoch(time) - first): float(value) for name, time, value in readings}
    assert {name for name, _ in expected} == set(got.readings)
    assert all(got.readings[name][row] == value for (name, row), value in expected.items())


def test_campbell(tmp_path, data):
    (path,) = (data / "exports/campbell").iterdir()
    names, _, _, *rows = table(path, skip=1)
    check(replay(tmp_path, path), [(name, datetime.fromisoformat(row[0]), cell) for row in rows
                                   for name, cell in zip(names, row) if "DiffVolt" in name and cell != "NAN"])


def test_domoticz(tmp_path, data):
    paths = sorted((data / "exports/domoticz").iterdir())
    check(replay(tmp_path, *paths), [(path.stem, datetime.fromisoformat(row[0]), row[2].replace(",", "."))
                                     for path in paths for row in table(path, ";", 1)])


@pytest.mark.parametrize("name, delimiter, title, pattern, flags", [
    ("6265.csv", ",", 1, "%m/%d/%y %I:%M:%S %p", ["--date-format", "mdy"]),
    ("20024354_fahrenheit.csv", ",", 0, "%m.%d.%y %H:%M:%S", ["--date-format", "mdy"]),
    ("20024354_semicolon.txt", ";", 1, "%y.%m.%d %H:%M:%S", []),
])
def test_hobo(tmp_path, data, name, delimiter, title, pattern, flags):
    path = data / "exports/hobo" / name
    header, *rows = table(path, delimiter, title)
    assert not flags or "--date-format mdy" in refusal(path)
    check(replay(tmp_path, path, *flags),
          [(header[2], datetime.strptime(row[1] + header[1][-6:], pattern + "%z"), row[2])
           for row in rows if row[2]])


def test_sensor_community(tmp_path, data):
    paths = sorted((data / "exports/sensor-community").iterdir())
    check(replay(tmp_path, *paths), [(row[0], datetime.fromisoformat(row[5]), row[6])
                                     for path in paths for row in table(path, ";", 1)])


def test_pv_plant_names_the_lagging_inverters(tmp_path, data):
    path = data / "exports/pv-plant.csv.gz"
    readings = [(row[2], datetime.strptime(row[0], "%d-%m-%Y %H:%M"), row[3]) for row in table(path, skip=1)]
    check(replay(tmp_path, path, "--one-node"), readings)
    totals = {}
    for name, _, power in readings:
        totals[name] = totals.get(name, 0) + float(power)
    listed = [line.split()[0] for line in oddout("replay", path, "--one-node").stdout.splitlines()
              if " disagrees since " in line]
    assert set(listed[:2]) == set(sorted(totals, key=totals.get)[:2])


def test_intel_lab_names_mote_18_first(tmp_path, data):
    path, positions = data / "exports/intel-lab.txt.gz", data / "exports/intel-lab-positions.txt"
    check(replay(tmp_path, path, "--positions", positions, "--one-node"),
          [(row[3], datetime.fromisoformat(f"{row[0]} {row[1][:12]}"), row[4])
           for row in table(path, " ") if row[4]])
    listed = [line for line in oddout("replay", path, "--positions", positions).stdout.splitlines()
              if " since " in line]
    assert listed[0].startswith("  18 disagrees since 2004-03-08") and len(listed) < 10
