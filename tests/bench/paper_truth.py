"""Brute force for the distances, and the two central baselines: sending everything, and a deadband."""
import csv
import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from paper_replay import Setting, run_replay

# A central scheme is charged one reading in oddout's encrypted envelope, and no acknowledgment or heartbeat.
READING_BYTES = 27 + 8

Readings = NDArray[np.float64]  # by epoch and sensor
Verdicts = NDArray[np.bool_]  # by epoch and subject: agrees, or similar


@dataclass(frozen=True)
class Central:
    messages: int
    wrong: int


def read_trace(setting: Setting) -> Readings:
    first = 1 + setting.first_column
    return np.loadtxt(setting.trace, delimiter=",", skiprows=1, usecols=range(first, first + setting.sensors))


def brute_force(setting: Setting, readings: Readings) -> Verdicts:
    """From the first full window on."""
    windows = np.lib.stride_tricks.sliding_window_view(readings, setting.window, axis=0)
    distances = np.linalg.norm(windows[:, :, None] - windows[:, None, :], float(setting.measure[1:]), axis=3)
    similar = distances <= setting.threshold * (1 + 1e-9)
    if setting.support:
        return np.array(similar.sum(axis=2) - 1 >= setting.support)
    ones, others = np.triu_indices(setting.sensors, 1)
    return np.array(similar[:, ones, others])


def deadband(setting: Setting, band: float) -> Central:
    """Each sensor sends a reading that is more than `band` from the last one sent; the server holds that."""
    def hold(sent: float, reading: float) -> float:
        return reading if abs(reading - sent) > band else sent

    readings = read_trace(setting)
    held = np.array([list(itertools.accumulate(series, hold)) for series in readings.T.tolist()]).T
    wrong = brute_force(setting, held) != brute_force(setting, readings)
    return Central(setting.sensors + int((held[1:] != held[:-1]).sum()), int(wrong.sum()))


def global_violations(setting: Setting) -> int:
    """The paper's word for changes of verdict. Every exact mode has the same."""
    verdicts = brute_force(setting, read_trace(setting))
    return int((verdicts[1:] != verdicts[:-1]).sum())


def wrong_verdicts(setting: Setting) -> int:
    """Sensor-epochs of the outlier query in which a replay's final timeline differs from brute force."""
    truth = np.where(brute_force(setting, read_trace(setting)), "agrees", "disagrees")
    given = np.full((len(truth) + setting.window - 1, setting.sensors), "", dtype=object)
    with tempfile.TemporaryDirectory() as folder, setting.trace.open() as trace:
        names = next(csv.reader(trace))[1 + setting.first_column:]
        run_replay(setting, "--verdicts", path := Path(folder) / "verdicts.csv")
        for row in csv.DictReader(path.read_text().splitlines()):
            given[int(row["epoch"]):, names.index(row["sensor"])] = row["state"]
    return int((given[setting.window - 1:] != truth).sum())
